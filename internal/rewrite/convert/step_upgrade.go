package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
)

// upgrade rewrites the bridges of version 1 that the run leaves in place. wired is the index from before contraction.
func (s *steps) upgrade(wired *index) error {
	if !slices.ContainsFunc(wired.sites, (*site).outdated) {
		return nil
	}
	x := newIndex(s.draft.Graph(), wired.options)
	tracer, code, upgraded := usage.New(x.graph), compare.Code{}, 0
	changes := len(s.draft.Plan().Steps) > 0
	for _, site := range x.sites {
		if !site.outdated() || !x.answersFor(site, changes) || !x.mayUpgrade(site) {
			continue
		}
		x.trace(tracer, site)
		if warnings := x.whyOutdated(site); len(warnings) > 0 {
			s.notes = append(s.notes, warnings...)
			continue
		}
		for _, doc := range site.docs(s.draft) {
			site.upgradeIn(doc)
		}
		site.nameIn(code)
		upgraded++
	}
	return s.record(plan.Upgrade, "Upgrade "+words.Count(upgraded, "bridge")+" to version "+bridge.Version,
		"Version 1 could give null to a unit that still reads the remote state,\n"+
			"where its producer had lost an output. That is an error again.",
		compare.Expect{Code: code})
}

func (s *site) outdated() bool {
	return s.edited == nil && slices.ContainsFunc(s.members, func(m *member) bool {
		return m.bridge != nil && (m.bridge.Outdated || len(m.bridge.Silent) > 0)
	})
}

// answersFor reports whether a bridge is this run's to upgrade. changes says that the run has other commits. A rerun
// for an environment that is finished has none, and stays a run that changes nothing.
func (x *index) answersFor(s *site, changes bool) bool {
	return x.options.Scope.HasFile(s.members[0].block.Range().Filename) ||
		slices.ContainsFunc(s.reaches, func(r *reach) bool { return x.reachInScope(r) && (changes || !r.Converted) })
}

// mayUpgrade reports whether all of a bridge's code can be edited. A pinned module gets no new version for this alone.
func (x *index) mayUpgrade(s *site) bool {
	if slices.ContainsFunc(s.reaches, func(r *reach) bool { return x.refusal(r) != nil }) {
		return false
	}
	return !slices.ContainsFunc(s.members, func(m *member) bool {
		return m.module.Broken != nil || source.Mounted(m.module.Dir) || x.filesProblem(m) != nil
	})
}

// whyOutdated warns of a unit that version 2 could break.
func (x *index) whyOutdated(s *site) diag.List {
	for _, r := range s.reaches {
		if r.Converted || r.member.bridge == nil {
			continue
		}
		for _, silent := range r.member.bridge.Silent {
			if x.reliesOnNull(r, silent.Output) {
				return diag.List{diag.Warnf("old-bridge", "A bridge stays at version 1",
					"%s may get null from local.%s for want of the output %q, and version 2 would make that an error. "+
						"Have its producer always set the output, and run again.",
					r.Unit.Dir, silent.Local, silent.Output).At(r.Block.Range())}
			}
		}
	}
	return nil
}

func (s *site) upgradeIn(doc siteDoc) {
	if block := declares(doc.File, s.name); block != nil {
		s.upgradeMarker(doc, block)
	}
	var silent []bridge.Slot
	for _, m := range s.members {
		silent = union(silent, m.bridge.Silent)
	}
	for _, block := range syntax.Blocks(doc.Body(), "locals") {
		for _, read := range silent {
			if attr := block.Body.Attributes[read.Local]; attr != nil && s.isReadIn(attr.Expr) {
				doc.Replace(attr.Expr.Range(), s.either(read))
			}
		}
	}
}

// upgradeMarker keeps whatever follows the version, and puts back a marker that was deleted.
func (s *site) upgradeMarker(doc siteDoc, block *hclsyntax.Block) {
	if where, found := bridge.VersionIn(doc.Src, block); found {
		doc.Replace(where, bridge.Version)
	} else if gate := repetitionOf(block); gate != nil {
		doc.AddAbove(gate.SrcRange.Start.Byte, bridge.Marker)
	}
}

func (s *site) isReadIn(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(syntax.RefsIn(expr), func(ref *syntax.Ref) bool {
		return ref.Is("data", module.RemoteState, s.name)
	})
}
