package convert

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/repoint"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Refs says what may happen to the copies of pinned modules. Each key is the root of a copy.
type Refs struct {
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

// refSource is the one source in this repository that decides which version of a pinned module a reach gets: its
// unit's, or else that of the first call that leaves the repository.
type refSource struct {
	unit *graph.Unit
	call RemoteCall
	// mount is the copy that the source names. It is "" for a reach that never leaves the repository.
	mount string
}

// entry gives the outermost instance of a pinned module above a reach, or nil.
func entry(r *reach) (outermost *module.Instance) {
	for in := r.Instance; in != nil && source.Mounted(in.Module.Dir); in = in.Parent {
		outermost = in
	}
	return outermost
}

func refSourceOf(r *reach) refSource {
	switch in := entry(r); {
	case in == nil:
		return refSource{}
	case in.Parent == nil:
		return unitSource(r.Unit)
	default:
		call, _ := remoteCallOf(in.Call)
		return refSource{call: call, mount: source.MountOf(call.Target)}
	}
}

func unitSource(u *graph.Unit) refSource {
	return refSource{unit: u, mount: source.MountOf(u.ModuleDir())}
}

func (x *index) hasNext(name string) bool {
	return x.options.Refs.Next[source.MountOf(name)].Ref != ""
}

// inNext loads a pinned module as its new version has it.
func (x *index) inNext(dir string) *module.Module {
	mount := source.MountOf(dir)
	return x.graph.Loader.Load(x.graph.Tree.Join(x.options.Refs.Next[mount].Dir, tree.Rel(mount, dir)))
}

// dropped reports whether the new version of a reach's module has lost its block.
func (x *index) dropped(r *reach) bool {
	return x.hasNext(r.Block.Range().Filename) && x.inNext(r.Instance.Module.Dir).Lookup(r.Block.Name) == nil
}

// repointProblem says why a reach in a pinned module cannot be moved to that module's new version.
func (x *index) repointProblem(r *reach) *graph.Problem {
	from := refSourceOf(r)
	if from.mount == "" || r.Unit.Role != graph.Terragrunt {
		return nil
	}
	files := r.member.files
	if i := slices.IndexFunc(files, func(file *module.File) bool { return !source.Mounted(file.Path) }); i >= 0 {
		if !r.member.site.used() {
			return nil
		}
		return graph.Problemf(PinnedSource,
			"%s declares or reads the block, but the module that it joins is pinned, and no one commit can "+
				"change both. Move that code into the module, or convert this lookup by hand.", files[i].Path)
	}
	if _, frozen := x.options.Refs.Frozen[from.mount]; frozen && !x.hasNext(from.mount) {
		if r.member.site.used() {
			// A bridge that is there already needs no other version.
			return nil
		}
		return x.cannotWrite(r.Block.Range().Filename)
	}
	text := r.Unit.Source.Text
	if from.unit == nil {
		text, _ = syntax.Literal(entry(r).Call.Expr("source"))
	}
	if x.options.Refs.Next[from.mount].Untagged && source.Parse(text).Shallow() {
		return graph.Problemf(PinnedSource,
			"The source sets depth, and a shallow clone cannot name a commit. Give --module-tag a new name.")
	}
	if from.unit != nil {
		return cmp.Or(x.cannotWrite(r.Unit.Own.File.Path), sourceProblem(r.Unit))
	}
	return cmp.Or(x.callProblem(entry(r).Call), x.lostBridgeProblem(r))
}

// stuckSources gives, for each source that cannot move, a reach below it that needs a block which the new version
// lacks.
func (v *Verdicts) stuckSources() map[refSource]*reach {
	stuck := map[refSource]*reach{}
	for _, r := range v.index.reaches {
		needsBlock := !r.Converted && (r.Keep != nil || r.member.used && !v.convertsNow(r))
		if r.Unit.Role != graph.Caller && needsBlock && v.index.dropped(r) && v.index.hasNext(refSourceOf(r).mount) {
			stuck[refSourceOf(r)] = cmp.Or(stuck[refSourceOf(r)], r)
		}
	}
	return stuck
}

// served reports whether this run answers for a reach in a pinned module.
func (v *Verdicts) served(r *reach) bool {
	return r.Unit.Role == graph.Terragrunt && v.problems[r] == nil && source.Mounted(r.Block.Range().Filename) &&
		v.index.reachInScope(r)
}

// movingSources marks the sources that move to a new version: to be wired, or just to lose a block.
func (v *Verdicts) movingSources() map[refSource]bool {
	moving, stuck := map[refSource]bool{}, v.stuckSources()
	for _, r := range v.index.reaches {
		from := refSourceOf(r)
		if v.served(r) && v.index.hasNext(from.mount) && stuck[from] == nil && (v.wanted(r) || v.index.dropped(r)) {
			moving[from] = true
		}
	}
	return moving
}

// frozenBridge explains a bridge that no unit needs, in a version that cannot change.
func (x *index) frozenBridge(s *site) diag.List {
	where := s.members[0].block.Range()
	if !source.Mounted(where.Filename) || !x.canContract(s, func(*reach) bool { return false }) {
		return nil
	}
	return diag.List{diag.Warnf("bridge-stays", "A bridge stays in a pinned module",
		"No unit on this version needs the block. "+
			"To release one without it, run convert with a new name for --module-tag.").With(diag.Note).At(where)}
}

// sourceProblem says why a unit cannot be given another ref.
func sourceProblem(u *graph.Unit) *graph.Problem {
	switch {
	case u.Own.File.JSON || u.Source.In.File.JSON:
		return jsonProblem("The source in " + u.Source.In.File.Path)
	case !repoint.Possible(u):
		return graph.Problemf(PinnedSource,
			"The source at %s is computed in a way that this unit alone cannot be given another ref. "+
				"Write the source out in the unit.", position(u.Source.Expr.Range()))
	}
	return nil
}

// repointUnits moves the units to the new versions of their modules.
func (s *selection) repointUnits(d *draft.Draft) diag.List {
	changes := map[*graph.Unit]repoint.Change{}
	for from := range s.moving {
		if from.unit != nil {
			changes[from.unit] = repoint.Change{Mount: from.mount, Ref: s.index.options.Refs.Next[from.mount].Ref}
		}
	}
	return repoint.Units(d, changes, s.index.mayEdit)
}
