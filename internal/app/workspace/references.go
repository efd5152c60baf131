package workspace

import (
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/mv"
	"github.com/tfrewire/tfrewire/internal/rewrite/references"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
)

// PlanRelocation plans a relocation of g, and with fixReferences has code owners and CI files follow it.
func PlanRelocation(g *graph.Graph, options relocate.Options, fixReferences bool) (relocate.Result, error) {
	result, err := relocate.Plan(g, options)
	if err != nil {
		return result, err
	}
	request := references.Request{Plan: result.Plan, Mentions: result.Mentions, Dir: result.Environment}
	followed, err := follow(g, request, fixReferences)
	result.Plan, result.Mentions, result.FixedReferences = followed.Plan, followed.Mentions, followed.Fixed
	result.Diagnostics = append(result.Diagnostics, followed.Diagnostics...)
	return result, err
}

// planMove is PlanRelocation for the move of one directory.
func planMove(g *graph.Graph, fixReferences bool, options mv.Options) (mv.Result, error) {
	result, err := mv.Plan(g, options)
	if err != nil {
		return result, err
	}
	request := references.Request{Plan: result.Plan, Mentions: result.Mentions, Dir: result.To, From: result.From}
	followed, err := follow(g, request, fixReferences)
	result.Plan, result.Mentions, result.FixedReferences = followed.Plan, followed.Mentions, followed.Fixed
	result.Diagnostics = append(result.Diagnostics, followed.Diagnostics...)
	return result, err
}

func follow(g *graph.Graph, request references.Request, fix bool) (references.Result, error) {
	if fix {
		return references.Fix(g, request)
	}
	return references.Offer(request), nil
}
