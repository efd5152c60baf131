package pinned

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

const repointTitle = "Call the converted versions of pinned modules"

// builder turns the copies' share of one plan into a release each.
type builder struct {
	*converter
	result *convert.Result
	// tagged is the version of each clone that gets the tag, since only one can.
	tagged map[*clone]*mount
	done   map[*mount]bool
	// views are the changes that make the units' pass see each old version bridged, and each new one whole.
	views []tree.Change
}

func (c *converter) buildAll(result *convert.Result, work map[string]int) error {
	b := &builder{converter: c, result: result, tagged: map[*clone]*mount{}, done: map[*mount]bool{}}
	mounts := c.all()
	slices.SortStableFunc(mounts, func(x, y *mount) int { return cmp.Compare(work[y.dir()], work[x.dir()]) })
	for _, found := range mounts {
		reused := c.options.Pins.Refs[found.dir()] != ""
		if reused || b.tagged[found.clone] == nil && len(b.stepsOf(found).Steps) > 0 {
			b.tagged[found.clone] = found
		}
	}
	for _, found := range mounts {
		if err := b.build(found); err != nil {
			return err
		}
	}
	c.removed = result.Totals.RemovedPinned
	return c.reload(b.views)
}

// stepsOf gives a copy's part of each step, at its paths in the tree.
func (b *builder) stepsOf(found *mount) plan.Plan {
	var own plan.Plan
	for _, step := range b.result.Plan.Steps {
		own.Add(step.Title, step.Body, slices.DeleteFunc(slices.Clone(step.Changes), func(change tree.Change) bool { return graph.MountOf(change.Path) != found.dir() }))
	}
	return own
}

// build makes a version's release, after those of the versions that it calls.
func (b *builder) build(found *mount) error {
	own := b.stepsOf(found)
	if b.done[found] || own.Empty() {
		return nil
	}
	b.done[found] = true
	bridged := b.graph.Tree
	for _, step := range own.Steps {
		if !strings.HasPrefix(step.Title, convert.ContractTitle) {
			bridged = bridged.With(step.Changes)
		}
	}
	repointed, err := b.repoint(found)
	if err != nil {
		return err
	}
	own.Add(repointTitle, "The calls pass variables that only the new versions declare.", repointed)
	options := b.release
	if options.Base, options.Beside = found.commit, b.built; b.tagged[found.clone] != found {
		options.Tag = ""
	}
	release, err := found.clone.Build(b.ctx, inClone(own, found), options)
	if err != nil {
		return err
	}
	next := version{found.clone, cmp.Or(options.Tag, release.Tip)}
	b.built, b.options.Pins.Refs[found.dir()] = append(b.built, release), next.ref
	b.views = append(b.views, b.register(found.version, found.commit, filesOf(bridged, found))...)
	b.views = append(b.views, b.register(next, release.Tip, filesOf(b.result.After.Tree.With(repointed), found))...)
	return nil
}

// repoint moves a version's calls into other repositories to their new versions.
func (b *builder) repoint(found *mount) ([]tree.Change, error) {
	session := edit.NewSession(b.result.After.Tree, b.graph.Syntax)
	for _, crossing := range b.result.Crossings {
		if graph.MountOf(crossing.File) != found.dir() {
			continue
		}
		for _, called := range b.all() {
			if called.dir() == crossing.Mount {
				if err := b.build(called); err != nil {
					return nil, err
				}
			}
		}
		doc := session.File(crossing.File)
		for _, block := range syntax.Blocks(doc.Body(), "module", crossing.Call) {
			if ref := b.options.Pins.Refs[crossing.Mount]; ref != "" {
				convert.SetRef(doc, block, ref)
			}
		}
	}
	return session.Step()
}

func inClone(own plan.Plan, found *mount) plan.Plan {
	var moved plan.Plan
	for _, step := range own.Steps {
		changes := slices.Clone(step.Changes)
		for i := range changes {
			changes[i].Path = tree.Rel(found.dir(), changes[i].Path)
		}
		moved.Add(step.Title, step.Body, changes)
	}
	return moved
}

// filesOf gives a copy's files, by their paths in the clone.
func filesOf(files *tree.Tree, found *mount) []tree.Change {
	var all []tree.Change
	for _, name := range files.Files(found.dir()) {
		file := tree.Change{Path: tree.Rel(found.dir(), name)}
		if files.Lstat(name) == tree.Link {
			file.Link = files.Readlink(name)
		} else {
			file.Data, _ = files.Read(name)
		}
		all = append(all, file)
	}
	return all
}
