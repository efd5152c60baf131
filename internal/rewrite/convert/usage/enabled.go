package usage

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// switchedModules marks the modules at or below a call that OpenTofu may switch off:
//
//	module "nat" {
//	  lifecycle { enabled = var.private }
//	}
func switchedModules(g *graph.Graph) map[string]bool {
	switched := map[string]bool{}
	var mark func(dir string)
	mark = func(dir string) {
		if dir == "" || switched[dir] {
			return
		}
		switched[dir] = true
		for _, call := range g.Loader.Load(dir).Calls {
			mark(call.Dir)
		}
	}
	for dir, callers := range g.Callers {
		if slices.ContainsFunc(callers, func(caller graph.CallSite) bool { return caller.Call.Switched() }) {
			mark(dir)
		}
	}
	return switched
}

// switchedOff reports whether lifecycle's enabled guards a part of a block. The condition itself is always evaluated.
func switchedOff(block *hclsyntax.Block, expr hclsyntax.Expression) bool {
	enabled := module.Enabled(block)
	return enabled != nil && !enabled.SrcRange.ContainsOffset(expr.Range().Start.Byte)
}
