package convert

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/repoint"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// RemoteCall is a call to a pinned module that needs that module's new version.
type RemoteCall struct {
	// File and Call name the module block. Target is the directory that it calls.
	File, Call, Target string
}

func remoteCallOf(call *module.Call) (RemoteCall, bool) {
	text, _ := syntax.Literal(call.Expr("source"))
	return RemoteCall{call.Decls[0].File.Path, call.Name, call.Dir}, source.Mounted(call.Dir) && !source.IsLocal(text)
}

func (x *index) callProblem(call *module.Call) *graph.Problem {
	first := call.Decls[0]
	own, ok := first.Block.Body.Attributes["source"]
	if first.File.Origin != module.Own || !ok || own.Expr != call.Expr("source") {
		return graph.Problemf(PinnedSource,
			"The source of the call at %s is generated or overridden, so it cannot be pointed at a converted "+
				"version. Write it in the call itself.", position(call.Range()))
	}
	return x.cannotEdit(first.File)
}

// remoteCalls lists the calls that gain an argument, the moving ones, and those between the copies that lead to a
// lookup in scope.
func (s *selection) remoteCalls() []RemoteCall {
	var found []RemoteCall
	add := func(call *module.Call) {
		if remote, isRemote := remoteCallOf(call); isRemote {
			found = union(found, []RemoteCall{remote})
		}
	}
	for _, arg := range s.newArguments() {
		add(arg.to.call)
	}
	for _, r := range s.index.reaches {
		for in := r.Instance; s.verdicts.served(r) && in.Parent != nil; in = in.Parent {
			if source.Mounted(in.Parent.Module.Dir) || s.moving[refSourceOf(r)] {
				add(in.Call)
			}
		}
	}
	return found
}

// eachMovedCall visits this repository's calls that move to a new version.
func (x *index) eachMovedCall(calls []RemoteCall, visit func(graph.CallSite, RemoteCall)) {
	for _, remote := range calls {
		if source.Mounted(remote.File) || !x.hasNext(remote.Target) {
			continue
		}
		for _, dir := range []string{remote.Target, x.inNext(remote.Target).Dir} {
			for _, caller := range x.graph.Callers[dir] {
				if caller.Call.Name == remote.Call && caller.Call.Decls[0].File.Path == remote.File {
					visit(caller, remote)
				}
			}
		}
	}
}

// repointCalls reports whether it moved a call, and names each in code.
func (s *selection) repointCalls(d *draft.Draft, calls []RemoteCall, code compare.Code) (moved bool) {
	s.index.eachMovedCall(calls, func(caller graph.CallSite, remote RemoteCall) {
		s.index.eachCallBlock(d, caller.Module.Dir, caller.Call, func(doc *edit.Doc, block *hclsyntax.Block) {
			repoint.Call(doc, block, s.index.options.Refs.Next[source.MountOf(remote.Target)].Ref)
		})
		code.Add(caller.Module.Dir, compare.Argument(caller.Call.Name, "source"))
		moved = true
	})
	return moved
}

// requireForCalls makes required the variables that feed what a new version requires, as contraction does within
// one repository.
func (c *contraction) requireForCalls(calls []RemoteCall) {
	seen := map[variableName]bool{}
	c.index.eachMovedCall(calls, func(caller graph.CallSite, remote RemoteCall) {
		called := c.index.graph.Loader.Load(caller.Call.Dir)
		for _, argument := range syntax.Attributes(caller.Call.Decls[0].Block.Body) {
			declared := called.Variables()[argument.Name]
			if declared == nil || declared.Attr("default") != nil {
				continue
			}
			// The new version has lost its bridge. The old one has that still, or does not have the variable yet.
			old := c.index.graph.Loader.Load(remote.Target)
			if c.index.isOurs(called, argument.Name) || c.index.isOurs(old, argument.Name) ||
				old.Variables()[argument.Name] == nil {
				c.require(variableName{caller.Call.Dir, argument.Name}, seen, nil, false)
			}
		}
	})
}
