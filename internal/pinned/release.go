package pinned

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/tree"
)

const repointTitle = "Call the converted versions of pinned modules"

// uncounted finds the count in a step's title, which is that of all the repositories together.
var uncounted = regexp.MustCompile(`^(\D*)\d+ (.*?)s?$`)

// builder turns the copies' share of one plan into a release each.
type builder struct {
	*converter
	result *convert.Result
	// tagged is the version of each clone that gets the tag, since only one can.
	tagged map[*clone]*mount
	done   map[version]bool
	built  []*git.Release
	// views are the changes that make the units' pass see each old version bridged, and each new one whole.
	views []tree.Change
}

func (c *converter) buildAll(result *convert.Result, work map[string]int) error {
	b := &builder{converter: c, result: result, tagged: map[*clone]*mount{}, done: map[version]bool{}}
	mounts := c.all()
	slices.SortStableFunc(mounts, func(x, y *mount) int { return cmp.Compare(work[y.dir()], work[x.dir()]) })
	for _, found := range mounts {
		if !c.spent[found.clone] && b.tagged[found.clone] == nil && (work[found.dir()] > 0 || len(b.stepsOf(found).Steps) > 0) {
			b.tagged[found.clone] = found
		}
	}
	for _, found := range mounts {
		if err := b.build(found); err != nil {
			return err
		}
	}
	return c.reload(b.views)
}

// stepsOf gives a copy's part of each step, at its paths in the tree.
func (b *builder) stepsOf(found *mount) plan.Plan {
	var own plan.Plan
	for _, step := range b.result.Plan.Steps {
		own.Add(uncounted.ReplaceAllString(step.Title, "${1}the ${2}s"), step.Body,
			slices.DeleteFunc(slices.Clone(step.Changes), func(change tree.Change) bool { return graph.MountOf(change.Path) != found.dir() }))
	}
	return own
}

// build makes a version's release, after those of the versions that it calls.
func (b *builder) build(found *mount) error {
	if b.done[found.version] || b.options.Pins.Frozen[found.dir()] != "" {
		return nil
	}
	b.done[found.version] = true
	own, bridged := b.stepsOf(found), b.graph.Tree
	for _, step := range own.Steps {
		if !strings.HasPrefix(step.Title, convert.ContractTitle) {
			bridged = bridged.With(step.Changes)
		}
	}
	repointed, err := b.repoint(found)
	if own.Add(repointTitle, "Only their new versions are free of the remote state.", repointed); err != nil || own.Empty() {
		return err
	}
	options := b.release
	if options.Base, options.Beside = found.commit, b.built; b.tagged[found.clone] != found {
		options.Tag = ""
	}
	release, err := found.clone.Build(b.ctx, inClone(own, found), options)
	if err != nil {
		return err
	}
	next := version{found.clone, cmp.Or(options.Tag, release.Tip)}
	b.options.Pins.Next[found.dir()] = convert.Version{Ref: next.ref, Dir: next.dir(), Untagged: options.Tag == ""}
	b.built, b.made = append(b.built, release), append(b.made, made{next.dir(), release, b.removedFrom(found), b.notesOn(found, options.Tag)})
	b.views = append(b.views, b.register(found.version, found.commit, filesOf(bridged, found))...)
	b.views = append(b.views, b.register(next, release.Tip, filesOf(b.result.After.Tree.With(repointed), found))...)
	return nil
}

func (b *builder) removedFrom(found *mount) (removed int) {
	for dir, m := range b.graph.Modules {
		if after := b.result.After.Modules[dir]; after != nil && graph.MountOf(dir) == found.dir() {
			removed += len(m.Lookups) - len(after.Lookups)
		}
	}
	return removed
}

// notesOn gives what planning had to say about a copy's code, and explains a release that lacks the tag.
func (b *builder) notesOn(found *mount, tag string) diag.List {
	notes := slices.DeleteFunc(slices.Clone(b.result.Diagnostics), func(note diag.Diagnostic) bool { return graph.MountOf(note.File) != found.dir() })
	if tag != b.release.Tag {
		notes = append(notes, diag.Warnf("several-refs", "The tag names another version",
			"Several refs of %s are pinned, and the tag %s can follow only one. The conversion of %s is named by its commit. To tag it, convert its units in a run of their own, with another --module-tag.",
			found.clone.Dir, b.release.Tag, found.ref))
	}
	return notes
}

// repoint moves a version's pinned calls to the new versions of what they call.
func (b *builder) repoint(found *mount) ([]tree.Change, error) {
	session := edit.NewSession(b.result.After.Tree, b.graph.Syntax)
	for _, crossing := range b.result.Crossings {
		if graph.MountOf(crossing.File) != found.dir() {
			continue
		}
		called := b.at(crossing.Target)
		if err := b.build(called); err != nil {
			return nil, err
		}
		doc := session.File(crossing.File)
		for _, block := range doc.Blocks("module", crossing.Call) {
			source := block.Body.Attributes["source"]
			if next := b.options.Pins.Next[called.dir()]; next.Ref != "" {
				convert.SetRef(doc, block, next.Ref)
			} else if called.version == found.version && source != nil && len(b.stepsOf(found).Steps) > 0 {
				// A commit cannot name itself, and a path means the same.
				doc.Replace(source.Expr.Range(), edit.Quote(localSource(path.Dir(crossing.File), crossing.Target)))
			}
		}
	}
	return session.Step()
}

func localSource(from, to string) string {
	source := tree.Rel(from, to)
	if module.IsLocalSource(source) {
		return source
	}
	return "./" + source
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
