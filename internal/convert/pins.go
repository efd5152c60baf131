package convert

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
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

// Crossing is a call to a pinned module that needs that module's new version.
type Crossing struct {
	// File and Call name the module block. Target is the directory that it calls.
	File, Call, Target string
}

// pin is the one source in this repository that decides which version of a pinned module a reach gets: its unit's,
// or else that of the first call that leaves the repository.
type pin struct {
	unit *graph.Unit
	call Crossing
	// mount is the copy that the source names. It is "" for a reach that never leaves the repository.
	mount string
}

func crossingOf(call *module.Call) (Crossing, bool) {
	source, _ := syntax.Literal(call.Expr("source"))
	return Crossing{call.Decls[0].File.Path, call.Name, call.Dir}, graph.Pinned(call.Dir) && !module.IsLocalSource(source)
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

func (a *Analysis) callProblem(call *module.Call) *graph.Problem {
	first := call.Decls[0]
	if own, ok := first.Block.Body.Attributes["source"]; first.File.Origin != module.Own || !ok || own.Expr != call.Expr("source") {
		return graph.Problemf(graph.PinnedSource, "The source of the call at %s is generated or overridden, so it cannot be pointed at a converted version. Write it in the call itself.", position(call.Range()))
	}
	return a.cannotEdit(first.File)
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

// crossings lists the calls that gain an argument, the moving ones, and those between the copies that lead to a lookup in scope.
func (s *selection) crossings() []Crossing {
	var found []Crossing
	add := func(call *module.Call) {
		if crossing, crosses := crossingOf(call); crosses {
			found = union(found, []Crossing{crossing})
		}
	}
	for _, arg := range s.newArguments() {
		add(arg.call)
	}
	for _, r := range s.reaches {
		for in := r.Instance; s.served(r) && in.Parent != nil; in = in.Parent {
			if graph.Pinned(in.Parent.Module.Dir) || s.moving[pinOf(r)] {
				add(in.Call)
			}
		}
	}
	return found
}

// eachMovedCall visits this repository's calls that move to a new version.
func (r *Result) eachMovedCall(a *Analysis, visit func(graph.CallSite, Crossing)) {
	for _, crossing := range r.Crossings {
		if graph.Pinned(crossing.File) || !a.hasNext(crossing.Target) {
			continue
		}
		for _, dir := range []string{crossing.Target, a.inNext(crossing.Target).Dir} {
			for _, site := range a.graph.Callers[dir] {
				if site.Call.Name == crossing.Call && site.Call.Decls[0].File.Path == crossing.File {
					visit(site, crossing)
				}
			}
		}
	}
}

// repointCalls reports whether it moved a call.
func (r *Result) repointCalls(s *selection) (moved bool) {
	r.eachMovedCall(s.Analysis, func(site graph.CallSite, crossing Crossing) {
		s.eachCallBlock(site.Module.Dir, site.Call, func(doc *edit.Doc, block *hclsyntax.Block) {
			SetRef(doc, block, s.options.Pins.Next[graph.MountOf(crossing.Target)].Ref)
		})
		moved = true
	})
	return moved
}

// requireForPins makes required the variables that feed what a new version requires, as contraction does within one repository.
func (r *Result) requireForPins(a *Analysis) error {
	seen := map[variable]bool{}
	r.eachMovedCall(a, func(site graph.CallSite, _ Crossing) {
		for _, argument := range syntax.Attributes(site.Call.Decls[0].Block.Body) {
			declared := a.graph.Loader.Load(site.Call.Dir).Variables()[argument.Name]
			if declared != nil && declared.Attr("default") == nil && bridge.Described(declared.Decls[0].Block) {
				a.require(variable{site.Call.Dir, argument.Name}, seen, nil, false)
			}
		}
	})
	return r.step(a, "Require the variables of pinned modules", "The new versions have no remote state to fall back on.", nil)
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

// checkSources requires that just the moving units get another source, and that it is the new version.
func checkSources(s *selection, after *graph.Graph) error {
	for _, u := range s.graph.Units {
		want := u.Source.Text
		if p := unitPin(u); s.moving[p] {
			want = withRef(want, s.options.Pins.Next[p.mount].Ref)
		}
		if now := after.Unit(u.Dir); now != nil && now.Source.Text != want {
			return failed("The source of %s would not be %s", u.Dir, want)
		}
	}
	return nil
}
