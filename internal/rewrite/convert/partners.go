package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
)

// partnerAt gives the block of a member's module that stands in another branch of one of its choices, or nil.
func (x *index) partnerAt(m *member, branch hclsyntax.Expression) *member {
	for _, s := range x.sites {
		for _, other := range s.members {
			if other.module == m.module && slices.ContainsFunc(other.usage.Choices, func(choice usage.Choice) bool {
				return choice.Own == branch
			}) {
				return other
			}
		}
	}
	return nil
}

// choiceProblem finds a choice between a whole instance and something else, whose type has all of a block's attributes.
func (x *index) choiceProblem(m *member) *graph.Problem {
	for _, choice := range m.usage.Choices {
		for _, branch := range choice.Others {
			if x.partnerAt(m, branch) == nil {
				return graph.Problemf(UnsupportedUse,
					"%s chooses between the whole block and something that is no lookup of this module. "+
						"Choose between their .outputs there.", position(choice.Own.Range()))
			}
		}
	}
	return nil
}

// checkPartners keeps a lookup that is chosen against one that is kept: a block and a variable have no common type.
func (l *layout) checkPartners() {
	for _, r := range l.index.reaches {
		// A layout of former blocks has judged none, so it knows no uses of those that are still there.
		if r.member.usage == nil {
			continue
		}
		for _, choice := range r.member.usage.Choices {
			for _, branch := range choice.Others {
				l.checkPartner(r, branch)
			}
		}
	}
}

func (l *layout) checkPartner(r *reach, branch hclsyntax.Expression) {
	partner := l.index.partnerAt(r.member, branch)
	if partner == nil {
		return
	}
	other := l.index.reachAt[reachKey{r.Instance, partner.block.Name}]
	if other != nil && l.verdicts.problems[other] != nil {
		l.keep([]*reach{r}, graph.Problemf(SiblingKept,
			"%s chooses between this block and %s, which is kept, and the two must have one type. "+
				"Settle that one, or choose between their .outputs there.", position(branch.Range()), other.Address()))
	}
}
