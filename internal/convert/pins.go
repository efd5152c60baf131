package convert

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Pins says what may happen to the copies of pinned modules. Each key is the root of a copy.
type Pins struct {
	// Frozen holds the copies that must not change, each with the end of a sentence that says why and what to do.
	Frozen map[string]string
	// Releasing marks the copies whose new versions are being planned.
	Releasing map[string]bool
	// Next gives the new version of a copy, which the converted units move to.
	Next map[string]Version
}

// Version is a converted version of a pinned repository.
type Version struct {
	// Ref names it, and Dir is the root of its copy.
	Ref, Dir string
	// Untagged says that Ref is a commit's hash.
	Untagged bool
}

// pin is the one source in this repository that decides which version of a pinned module a reach gets: its unit's,
// or else that of the first call that leaves the repository.
type pin struct {
	unit *graph.Unit
	call Crossing
	// mount is the copy that the source names. It is "" for a reach that never leaves the repository.
	mount string
}

// entry gives the outermost instance of a pinned module above a reach, or nil.
func entry(r *reach) (outermost *module.Instance) {
	for in := r.Instance; in != nil && graph.Pinned(in.Module.Dir); in = in.Parent {
		outermost = in
	}
	return outermost
}

func pinOf(r *reach) pin {
	switch in := entry(r); {
	case in == nil:
		return pin{}
	case in.Parent == nil:
		return unitPin(r.Unit)
	default:
		call, _ := crossingOf(in.Call)
		return pin{call: call, mount: graph.MountOf(call.Target)}
	}
}

func unitPin(u *graph.Unit) pin { return pin{unit: u, mount: graph.MountOf(u.ModuleDir())} }

func (a *Analysis) hasNext(name string) bool {
	return a.options.Pins.Next[graph.MountOf(name)].Ref != ""
}

// inNext loads a pinned module as its new version has it.
func (a *Analysis) inNext(dir string) *module.Module {
	mount := graph.MountOf(dir)
	return a.graph.Loader.Load(a.graph.Tree.Join(a.options.Pins.Next[mount].Dir, tree.Rel(mount, dir)))
}

// dropped reports whether the new version of a reach's module has lost its block.
func (a *Analysis) dropped(r *reach) bool {
	return a.hasNext(r.Block.Range().Filename) && a.inNext(r.Instance.Module.Dir).Lookup(r.Block.Name) == nil
}

// repointProblem says why a reach in a pinned module cannot be moved to that module's new version.
func (a *Analysis) repointProblem(r *reach) *graph.Problem {
	p := pinOf(r)
	if p.mount == "" || r.Unit.Role != graph.Terragrunt {
		return nil
	}
	files := r.member.files
	if i := slices.IndexFunc(files, func(file *module.File) bool { return !graph.Pinned(file.Path) }); i >= 0 {
		if !r.member.site.used() {
			return nil
		}
		return graph.Problemf(graph.PinnedSource, "%s declares or reads the block, but the module that it joins is pinned, and no one commit can change both. Move that code into the module, or convert this lookup by hand.", files[i].Path)
	}
	if _, frozen := a.options.Pins.Frozen[p.mount]; frozen && !a.hasNext(p.mount) {
		if r.member.site.used() {
			// A bridge that is there already needs no other version.
			return nil
		}
		return a.cannotWrite(r.Block.Range().Filename)
	}
	source := r.Unit.Source.Text
	if p.unit == nil {
		source, _ = syntax.Literal(entry(r).Call.Expr("source"))
	}
	if a.options.Pins.Next[p.mount].Untagged && shallow.MatchString(source) {
		return graph.Problemf(graph.PinnedSource, "The source sets depth, and a shallow clone cannot name a commit. Give --module-tag a new name.")
	}
	if p.unit != nil {
		return cmp.Or(a.cannotWrite(r.Unit.Own.File.Path), a.sourceProblem(r.Unit))
	}
	return a.callProblem(entry(r).Call)
}

// stuckPins gives, for each source that cannot move, a reach below it that needs a block which the new version lacks.
func (a *Analysis) stuckPins() map[pin]*reach {
	stuck := map[pin]*reach{}
	for _, r := range a.reaches {
		needsBlock := !r.Converted && (r.Keep != nil || r.member.used && !a.convertsNow(r))
		if r.Unit.Role != graph.Caller && needsBlock && a.dropped(r) && a.hasNext(pinOf(r).mount) {
			stuck[pinOf(r)] = cmp.Or(stuck[pinOf(r)], r)
		}
	}
	return stuck
}

// checkPins keeps the lookups that share a source with one that the new version would break.
func (l *layout) checkPins() {
	stuck := l.stuckPins()
	for _, r := range l.reaches {
		if other := stuck[pinOf(r)]; other != nil && l.reachInScope(r) {
			l.keep([]*reach{r}, graph.Problemf(graph.PinnedSource, "The version %s has lost %s, which %s still needs. Convert that lookup in the same run, or give --module-tag a new name.",
				l.options.Pins.Next[pinOf(other).mount].Ref, other.Address(), other.Unit.Dir))
		}
	}
}

// served reports whether this run answers for a reach in a pinned module.
func (a *Analysis) served(r *reach) bool {
	return r.Unit.Role == graph.Terragrunt && r.problem == nil && graph.Pinned(r.Block.Range().Filename) && a.reachInScope(r)
}

// movingPins marks the sources that move to a new version: to be wired, or just to lose a block.
func (a *Analysis) movingPins() map[pin]bool {
	moving, stuck := map[pin]bool{}, a.stuckPins()
	for _, r := range a.reaches {
		if p := pinOf(r); a.served(r) && a.hasNext(p.mount) && stuck[p] == nil && (r.wanted() || a.dropped(r)) {
			moving[p] = true
		}
	}
	return moving
}

// pinnedBridge explains a bridge that no unit needs, in a version that cannot change.
func (a *Analysis) pinnedBridge(s *site) diag.List {
	where := s.members[0].block.Range()
	if !graph.Pinned(where.Filename) || !a.canContract(s, func(*reach) bool { return false }) {
		return nil
	}
	return diag.List{diag.Warnf("bridge-stays", "A bridge stays in a pinned module",
		"No unit on this version needs the block. To release one without it, run convert with a new name for --module-tag.").With(diag.Note).At(where)}
}
