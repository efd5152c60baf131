package region

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// configured gives the environment's block in the config, which is empty where there is none.
func (l *layout) configured(g *graph.Graph) config.Environment {
	for _, environment := range g.Options.Config.Environments {
		if dir, _ := g.Environment(environment.Name); dir == l.environment {
			return environment
		}
	}
	return config.Environment{}
}

// listInConfig adds the region to those of the environment's block, if that lists any.
func listInConfig(d *draft.Draft, l *layout) {
	g := d.Graph()
	environment, name := l.configured(g), g.Options.ConfigPath()
	if len(environment.Regions) == 0 || slices.Contains(environment.Regions, l.to) || !emit.MayEdit(g, name) {
		return
	}
	doc := d.File(name)
	for _, block := range doc.Blocks("environment", environment.Name) {
		attr := block.Body.Attributes["regions"]
		if attr == nil {
			continue
		}
		if list, isList := attr.Expr.(*hclsyntax.TupleConsExpr); isList {
			doc.Wrap(list.Exprs[len(list.Exprs)-1].Range(), "", ", "+spell.Quote(l.to))
		}
	}
}
