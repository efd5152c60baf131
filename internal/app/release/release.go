package release

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/repoint"
)

const repointTitle = "Call the converted versions of pinned modules"

// titles replace those of the plan's steps, which count the blocks and modules of all the repositories together.
var titles = map[plan.Kind]string{
	plan.Bridge:   "Bridge the remote state blocks",
	plan.Thread:   "Thread the variables through the modules",
	plan.Wire:     "Wire the dependencies of the units",
	plan.Contract: "Remove the remote state blocks",
}

// builder turns the mounts' share of one plan into a release each.
type builder struct {
	*converter
	result *convert.Result
	// tagged is the version of each clone that gets the tag, since only one can.
	tagged map[*clones.Clone]*clones.Mount
	done   map[clones.Version]bool
	built  []*deliver.Release
	// mounted are the files that make the units' pass see each old version bridged, and each new one whole.
	mounted []tree.Change
}

func (c *converter) buildAll(ctx context.Context, result *convert.Result, claims map[string]int) error {
	b := &builder{
		converter: c,
		result:    result,
		tagged:    map[*clones.Clone]*clones.Mount{},
		done:      map[clones.Version]bool{},
	}
	mounts := c.view.Mounts()
	slices.SortStableFunc(mounts, func(x, y *clones.Mount) int { return cmp.Compare(claims[y.Dir()], claims[x.Dir()]) })
	for _, mount := range mounts {
		tagIsFree := !c.tagUsed[mount.Clone] && b.tagged[mount.Clone] == nil
		changes := claims[mount.Dir()] > 0 || len(b.stepsOf(mount).Steps) > 0
		if tagIsFree && changes {
			b.tagged[mount.Clone] = mount
		}
	}
	for _, mount := range mounts {
		if err := b.build(ctx, mount); err != nil {
			return err
		}
	}
	return c.view.Update(ctx, b.mounted)
}

// stepsOf gives a mount's part of each step, at its paths in the tree.
func (b *builder) stepsOf(mount *clones.Mount) plan.Plan {
	var own plan.Plan
	for _, step := range b.result.Plan.Steps {
		changes := slices.DeleteFunc(slices.Clone(step.Changes), func(change tree.Change) bool {
			return source.MountOf(change.Path) != mount.Dir()
		})
		own.Add(step.Kind, cmp.Or(titles[step.Kind], step.Title), step.Body, changes)
	}
	return own
}

// build makes a version's release, after those of the versions that it calls.
func (b *builder) build(ctx context.Context, mount *clones.Mount) error {
	if b.done[mount.Version] || b.frozen(mount.Dir()) {
		return nil
	}
	b.done[mount.Version] = true

	own := b.stepsOf(mount)
	bridged := b.view.Graph.Tree
	for _, step := range own.Steps {
		if step.Kind != plan.Contract {
			bridged = bridged.With(step.Changes)
		}
	}
	repointed, err := b.repoint(ctx, mount)
	if err != nil {
		return err
	}
	own.Add(plan.Repoint, repointTitle, "Only their new versions are free of the remote state.", repointed)
	if own.Empty() {
		return nil
	}

	options := b.release
	options.Base = mount.Commit
	options.Beside = b.built
	if b.tagged[mount.Clone] != mount {
		options.Tag = ""
	}
	release, err := deliver.BuildRelease(ctx, mount.Clone.Clone, inClone(own, mount), options)
	if err != nil {
		return err
	}
	b.built = append(b.built, release)

	next := clones.Version{Clone: mount.Clone, Ref: cmp.Or(options.Tag, release.Tip)}
	b.options.Refs.Next[mount.Dir()] = convert.Version{Ref: next.Ref, Dir: next.Dir(), Untagged: options.Tag == ""}
	b.versions = append(b.versions, newVersion{
		dir:     next.Dir(),
		release: release,
		removed: b.removedFrom(mount),
		notes:   b.notesOn(mount, options.Tag),
	})
	converted := b.result.After.Tree.With(repointed)
	b.mounted = append(b.mounted, b.view.Mount(mount.Version, mount.Commit, filesOf(bridged, mount))...)
	b.mounted = append(b.mounted, b.view.Mount(next, release.Tip, filesOf(converted, mount))...)
	return nil
}

func (b *builder) removedFrom(mount *clones.Mount) (removed int) {
	for dir, m := range b.view.Graph.Modules {
		if after := b.result.After.Modules[dir]; after != nil && source.MountOf(dir) == mount.Dir() {
			removed += len(m.Lookups) - len(after.Lookups)
		}
	}
	return removed
}

// notesOn gives what planning had to say about a mount's code, and explains a release that lacks the tag.
func (b *builder) notesOn(mount *clones.Mount, tag string) diag.List {
	notes := slices.DeleteFunc(slices.Clone(b.result.Diagnostics), func(note diag.Diagnostic) bool {
		return source.MountOf(note.File) != mount.Dir()
	})
	if tag != b.release.Tag {
		notes = append(notes, diag.Warnf("several-refs", "The tag names another version",
			"Several refs of %s are pinned, and the tag %s can follow only one. "+
				"The conversion of %s is named by its commit. "+
				"To tag it, convert its units in a run of their own, with another --module-tag.",
			mount.Clone.Dir, b.release.Tag, mount.Ref))
	}
	return notes
}

// repoint moves a version's calls into other repositories to the new versions of what they call.
func (b *builder) repoint(ctx context.Context, mount *clones.Mount) ([]tree.Change, error) {
	session := edit.NewSession(b.result.After.Tree, b.view.Graph.Syntax)
	for _, call := range b.result.RemoteCalls {
		if source.MountOf(call.File) != mount.Dir() {
			continue
		}
		called := b.view.MountAt(call.Target)
		if err := b.build(ctx, called); err != nil {
			return nil, err
		}
		next := b.options.Refs.Next[called.Dir()]
		doc := session.File(call.File)
		for _, block := range doc.Blocks("module", call.Call) {
			attr := block.Body.Attributes["source"]
			switch {
			case next.Ref != "":
				repoint.Call(doc, block, next.Ref)
			case called.Version == mount.Version && attr != nil && len(b.stepsOf(mount).Steps) > 0:
				// The module calls its own repository, at its own ref. A commit cannot name itself, and a path
				// means the same: "git::https://example.com/modules.git//net?ref=v1" becomes "../net".
				doc.Replace(attr.Expr.Range(), spell.Quote(localSource(path.Dir(call.File), call.Target)))
			}
		}
	}
	return session.Changes()
}

func localSource(from, to string) string {
	way := tree.Rel(from, to)
	if source.IsLocal(way) {
		return way
	}
	return "./" + way
}

func inClone(own plan.Plan, mount *clones.Mount) plan.Plan {
	var moved plan.Plan
	for _, step := range own.Steps {
		changes := slices.Clone(step.Changes)
		for i := range changes {
			changes[i].Path = tree.Rel(mount.Dir(), changes[i].Path)
		}
		moved.Add(step.Kind, step.Title, step.Body, changes)
	}
	return moved
}

// filesOf gives a mount's files, by their paths in the clone.
func filesOf(files *tree.Tree, mount *clones.Mount) []tree.Change {
	var all []tree.Change
	for _, name := range files.Files(mount.Dir()) {
		file := tree.Change{Path: tree.Rel(mount.Dir(), name)}
		if files.Lstat(name) == tree.Link {
			file.Link = files.Readlink(name)
		} else {
			file.Data, _ = files.Read(name)
		}
		all = append(all, file)
	}
	return all
}
