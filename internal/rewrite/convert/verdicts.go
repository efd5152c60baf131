package convert

import (
	"cmp"
	"maps"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
)

// Verdicts is the second phase: which lookups of a graph convert, and why each of the others is kept.
type Verdicts struct {
	index *index
	// problems holds the reason of each reach that is kept.
	problems map[*reach]*graph.Problem
	// inexact marks the reaches whose values may change type where no use can tell.
	inexact map[*reach]bool
}

// judge gives each reach its verdict, and each site that has no bridge its form.
func judge(x *index) *Verdicts {
	tracer := usage.New(x.graph)
	parallel.Each(x.sites, func(s *site) { x.trace(tracer, s) })
	v := &Verdicts{index: x, problems: map[*reach]*graph.Problem{}, inexact: map[*reach]bool{}}
	for _, s := range x.sites {
		v.judgeSite(s)
	}
	return v
}

func (v *Verdicts) judgeSite(s *site) {
	ofSite := cmp.Or(s.edited, v.index.siteProblem(s), v.index.encryptionProblem(s), v.index.readerProblem(s))
	for _, r := range s.reaches {
		if !r.Converted {
			v.problems[r] = v.index.reasonToKeep(r, ofSite)
		}
	}
	// Types are common to the reaches that convert, so they are judged last.
	if !s.bridged {
		v.chooseForm(s)
	}
	for _, r := range s.reaches {
		if v.wanted(r) {
			v.problems[r] = v.typeProblem(r)
		}
	}
}

// reasonToKeep lists the reasons that depend on no other verdict, the one to report first. ofSite is the reason that
// holds for every unit of the block, or nil.
func (x *index) reasonToKeep(r *reach, ofSite *graph.Problem) *graph.Problem {
	// These keep even a block that nothing reads.
	if problem := cmp.Or(configured(r), unreadable(r), legacy(r.member), x.refusal(r)); problem != nil {
		return problem
	}
	if r.member.used {
		return cmp.Or(r.Problem, x.lookupProblem(r), ofSite, x.silentProblem(r), x.unitProblem(r),
			x.doubtProblem(r), x.switchProblem(r))
	}
	if r.member.site.used() {
		// This module needs no value, and the block's fate is up to those that do.
		return nil
	}
	// The block is only to be removed, which the new version of a pinned module may have done already.
	if problem := x.repointProblem(r); problem != nil || x.dropped(r) {
		return problem
	}
	return ofSite
}

// clone gives verdicts in which more lookups can be kept.
func (v *Verdicts) clone() *Verdicts {
	return &Verdicts{index: v.index, problems: maps.Clone(v.problems), inexact: v.inexact}
}

// wanted reports whether a reach is to be converted in some run, this one or a later.
func (v *Verdicts) wanted(r *reach) bool {
	return r.Unit.Role == graph.Terragrunt && v.problems[r] == nil && !r.Converted && r.member.used
}

func (v *Verdicts) convertsNow(r *reach) bool { return v.wanted(r) && v.index.reachInScope(r) }

// trace follows a site's values. It also parses what the verdicts and the names will need, which are made one at a
// time.
func (x *index) trace(tracer *usage.Analyser, s *site) {
	for _, m := range s.members {
		m.usage = tracer.Of(m.module, m.block, m.bridge)
	}
	for _, r := range s.reaches {
		for in := r.Instance; in != nil; in = in.Parent {
			in.Module.Variables()
		}
		for _, lookup := range r.Lookups {
			if lookup.Producer != nil && lookup.Producer.Inspected() {
				lookup.Producer.Module.Outputs()
			}
		}
	}
}
