package wireregion

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// stateStrays reports whether a unit's copy would look for the unit's own bucket in another region. A bucket for each
// region is a choice, and is left alone:
//
//	config = { bucket = "states-${local.region}", region = local.region }
func (p probe) stateStrays(m member) bool {
	twin := p.twin(m)
	if twin == nil || twin.RemoteState == nil || m.RemoteState == nil {
		return false
	}
	config := twin.RemoteState.Config
	return knownText(eval.Field(config, "region")) == p.region(m.home) &&
		eval.Field(config, "bucket").RawEquals(eval.Field(m.RemoteState.Config, "bucket"))
}

// stateRegion gives the expression of a unit's remote_state that says the bucket's region, or nil.
func stateRegion(u *graph.Unit) hclsyntax.Expression {
	for _, block := range u.RemoteState.In.File.Blocks("remote_state") {
		config := block.Body.Attributes["config"]
		if config == nil {
			continue
		}
		if entry := syntax.Entry(partWith(u.RemoteState.In, config.Expr, "region"), "region"); entry != nil {
			return entry.ValueExpr
		}
	}
	return nil
}

// stateNeed has the state's region stop following a region.hcl that the root reads already. It takes the default of
// that read, or else what it is today. The proof tells which of them suits every unit.
func (s *survey) stateNeed(m member) *need {
	n := &need{member: m, keepsState: true}
	in, expr := m.RemoteState.In, stateRegion(m.Unit)
	if expr == nil || in.File.JSON || !emit.MayEdit(s.graph, s.resolved(in.File.Path)) {
		return n
	}
	read := syntax.Bare(expr)
	if name, isLocal := syntax.NameUnder("local", read); isLocal && in.File.Local(name) != nil {
		read = in.File.Local(name).Expr
	}
	var values []string
	if call, isCall := read.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "try" && len(call.Args) == 2 {
		values = append(values, in.File.Text(call.Args[1].Range()))
	}
	if today := knownText(evalIn(in, expr)); today != "" {
		values = append(values, spell.Quote(today))
	}
	for _, value := range values {
		n.ways = append(n.ways, way{{
			kind: fixed, file: s.resolved(in.File.Path), start: expr.Range().Start.Byte, end: expr.Range().End.Byte,
			old: value,
		}})
	}
	return n
}
