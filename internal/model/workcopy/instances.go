package workcopy

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// eachInstance visits a root and the modules that it calls by a path. A count that is 0 today may not be tomorrow,
// so a call with no instance is followed all the same, once.
func eachInstance(root *module.Instance, visit func(*module.Instance)) {
	supposed := map[*module.Call]bool{}
	var walk func(in *module.Instance)
	walk = func(in *module.Instance) {
		visit(in)
		for _, call := range in.Module.Calls {
			if call.Dir == "" || !callsByPath(call) {
				continue
			}
			children := in.Children(call).Instances
			if len(children) == 0 && !supposed[call] {
				supposed[call] = true
				child := in.Run.Root(in.Run.Loader.Load(call.Dir))
				child.Parent, child.Call = in, call
				children = []*module.Instance{child}
			}
			for _, child := range children {
				walk(child)
			}
		}
	}
	walk(root)
}

func callsByPath(call *module.Call) bool {
	text, _ := syntax.Literal(call.Expr("source"))
	return source.IsLocal(text)
}

// instancesOf lists the instances of a top-level block. One that has none today gets one whose key is unknown.
func instancesOf(in *module.Instance, block *hclsyntax.Block) []module.Each {
	// A local may be named count.
	if block.Type == "locals" {
		return []module.Each{{}}
	}
	item := &module.Item{Decls: []module.Decl{{Block: block}}}
	instances, _ := in.Expand(item.Repetition())
	if len(instances) == 0 {
		return []module.Each{{}}
	}
	return slices.Clip(instances)
}
