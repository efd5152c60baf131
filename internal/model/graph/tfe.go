package graph

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// reachTFE gives the workspaces whose outputs a block reads:
//
//	data "tfe_outputs" "vpc" {
//	  organization = "acme"
//	  workspace    = "vpc-${var.stage}"
//	}
func (g *Graph) reachTFE(u *Unit, in *module.Instance, block *module.Item) *Reach {
	r := &Reach{Unit: u, Instance: in, Block: block}
	r.Used = len(in.Module.Uses("data", module.TFEOutputs, block.Name)) > 0
	r.Keep = g.Options.Config.KeepFor(r.Site(), u.Dir)
	instances, err := in.Expand(r.Repetition())
	if err != nil {
		r.Problem = Problemf(Limit, "The block cannot be expanded: %v. Split it, or keep it.", err)
	}
	for _, each := range instances {
		r.Lookups = append(r.Lookups, &Lookup{Reach: r, Each: each, Location: g.locateTFE(r, each)})
	}
	return r
}

// locateTFE gives the location that a cloud block would have for the same workspace.
func (g *Graph) locateTFE(r *Reach, each module.Each) backend.Location {
	text := func(name string) string { return eval.Text(r.Instance.Eval(r.Block.Expr(name), each)) }
	env, provider := r.Unit.BackendEnvironment(), tfeProvider(r.Instance, providerAlias(r.Block))
	fromProvider := func(name string) string { return eval.Text(eval.Field(provider, name)) }
	organization := cmp.Or(text("organization"), fromProvider("organization"), env["TFE_ORGANIZATION"],
		eval.Unknown(eval.Origin{Kind: eval.BackendEnvVariable, Name: "TFE_ORGANIZATION"}).AsString())
	settings := cty.ObjectVal(map[string]cty.Value{
		"hostname":     cty.StringVal(cmp.Or(fromProvider("hostname"), env["TFE_HOSTNAME"])),
		"organization": cty.StringVal(organization),
		"workspaces":   cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(text("workspace"))}),
	})
	location, _ := backend.Locate(g.Tree, backend.Config{Type: "remote", Settings: settings, Dir: r.Unit.Dir})
	return location
}

// providerAlias gives the "other" of provider = tfe.other, or "".
func providerAlias(block *module.Item) string {
	if expr := block.Expr("provider"); expr != nil {
		alias, _ := syntax.NameUnder("tfe", expr)
		return alias
	}
	return ""
}

// tfeProvider gives the settings of the nearest provider block, in a module or above it.
func tfeProvider(in *module.Instance, alias string) cty.Value {
	for ; in != nil; in = in.Parent {
		for _, file := range in.Module.Files {
			for _, block := range file.Blocks("provider", "tfe") {
				if !file.Shadowed && syntax.LiteralAttribute(block.Body, "alias") == alias {
					return in.Body(block.Body)
				}
			}
		}
	}
	return cty.EmptyObjectVal
}
