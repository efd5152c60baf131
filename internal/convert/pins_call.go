package convert

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// Crossing is a call to a pinned module that needs that module's new version.
type Crossing struct {
	// File and Call name the module block. Target is the directory that it calls.
	File, Call, Target string
}

func crossingOf(call *module.Call) (Crossing, bool) {
	source, _ := syntax.Literal(call.Expr("source"))
	return Crossing{call.Decls[0].File.Path, call.Name, call.Dir}, graph.Pinned(call.Dir) && !module.IsLocalSource(source)
}

func (a *Analysis) callProblem(call *module.Call) *graph.Problem {
	first := call.Decls[0]
	if own, ok := first.Block.Body.Attributes["source"]; first.File.Origin != module.Own || !ok || own.Expr != call.Expr("source") {
		return graph.Problemf(graph.PinnedSource, "The source of the call at %s is generated or overridden, so it cannot be pointed at a converted version. Write it in the call itself.", position(call.Range()))
	}
	return a.cannotEdit(first.File)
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
