package convert

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// contraction removes what the units, once wired, no longer need.
type contraction struct {
	// index is that of the repository with its units wired.
	index *index
	draft *draft.Draft
	// settled holds the variables that the edits so far have made required, or removed.
	settled compare.Code
	notes   diag.List
}

func newContraction(wired *index, d *draft.Draft) *contraction {
	return &contraction{index: wired, draft: d, settled: compare.Code{}}
}

// finished lists the sites whose blocks nothing needs: every unit has left the bridge, or nothing reads them.
func (x *index) finished() []*site {
	if x.options.KeepBridges {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(x.sites), func(s *site) bool { return !x.isFinished(s) })
}

func (x *index) isFinished(s *site) bool {
	if s.edited != nil || !x.isNeedless(s) || x.unseenReader(s) != nil {
		return false
	}
	return !slices.ContainsFunc(s.members, func(m *member) bool {
		return m.module.Broken != nil || legacy(m) != nil || blockProblem(m) != nil || x.filesProblem(m) != nil
	})
}

func (x *index) isNeedless(s *site) bool {
	if s.bridged {
		return x.canContract(s, func(*reach) bool { return false })
	}
	if s.used() || !slices.ContainsFunc(s.reaches, x.reachInScope) {
		return false
	}
	return !slices.ContainsFunc(s.reaches, func(r *reach) bool {
		kept := r.Keep != nil || unreadable(r) != nil || x.refusal(r) != nil
		return kept || x.reachInScope(r) && x.repointProblem(r) != nil
	})
}

// contract removes the sites' blocks, and has their modules read the variables directly.
func (c *contraction) contract(sites []*site) error {
	inlined := map[*slot]bool{}
	for _, s := range sites {
		for _, read := range s.slots {
			inlined[read] = s.standsForVariable(read)
		}
	}
	for _, pass := range []func(){
		// Unused blocks go first, as they do when environments are converted one at a time. A banner comment goes with
		// the last block below it, so another order could leave another file.
		func() {
			c.removeBlocks(slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s.bridged }))
		},
		func() {
			c.removeBlocks(sites)
			c.collapseLocals(sites, inlined)
		},
		func() { c.removeDependsOn(sites) },
		func() { c.inlineLocals(sites, inlined) },
		func() { c.settleVariables(sites) },
		func() { c.removeEmptyGenerates(sites) },
		func() { c.removeEmptyShared(sites) },
	} {
		pass()
		if err := c.draft.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// standsForVariable reports whether every use of a slot's local would mean the same with the variable itself.
func (s *site) standsForVariable(read *slot) bool {
	if !s.form.Copies() || s.form.Repeat == module.Single || read.kind == cty.DynamicPseudoType {
		return s.form.Copies()
	}
	return !slices.ContainsFunc(s.members, func(m *member) bool {
		return slices.ContainsFunc(m.module.Uses("local", read.Local), func(use module.Use) bool {
			chain := use.Chain(2)
			// The local is a tuple and the variable a list. local.x[0] and length(local.x) cannot tell.
			if len(chain.Steps) == 0 {
				return !ignoresCollectionType(chain)
			}
			return chain.Steps[0].Kind != syntax.Select
		})
	})
}

// eachDoc visits the code of the sites that is still there.
func (c *contraction) eachDoc(sites []*site, visit func(*site, siteDoc)) {
	for _, s := range sites {
		for _, doc := range s.docs(c.draft) {
			// A file that is linked to, or is a module's last, must stay even when it is empty.
			doc.DropIfEmpty = doc.file.Origin != module.Generated && !c.index.modules.Linked(doc.Path) &&
				(doc.file.Origin == module.Overlaid || c.hasOtherFile(doc.Path))
			visit(s, doc)
		}
	}
}

func (c *contraction) hasOtherFile(name string) bool {
	return slices.ContainsFunc(c.draft.Tree().List(path.Dir(name)), func(entry tree.Entry) bool {
		return syntax.IsTerraform(entry.Name) && entry.Name != path.Base(name)
	})
}

func (c *contraction) removeBlocks(sites []*site) {
	c.eachDoc(sites, func(s *site, doc siteDoc) {
		for _, block := range syntax.Blocks(doc.Body(), "data", module.RemoteState, s.name) {
			doc.DropEmptySections = true
			doc.Remove(block.Range())
		}
	})
}

func (c *contraction) removeDependsOn(sites []*site) {
	type list struct {
		doc  *edit.Doc
		attr *hclsyntax.Attribute
	}
	var lists []list
	gone := map[hclsyntax.Expression]bool{}
	c.eachDoc(sites, func(s *site, doc siteDoc) {
		if !doc.MayMention("depends_on") {
			return
		}
		for _, ref := range doc.RefsTo("data", module.RemoteState, s.name) {
			if attr := ref.Attribute(); attr.Name == "depends_on" {
				gone[ref.Chain(3).Expr] = true
				lists = union(lists, []list{{doc.Doc, attr}})
			}
		}
	})
	for _, l := range lists {
		removeFromList(l.doc, l.attr.Expr, l.attr.SrcRange, func(element hclsyntax.Expression) bool {
			return gone[element]
		})
	}
}

// collapseLocals leaves each local its variable's side, or removes it where the variable can take its place.
func (c *contraction) collapseLocals(sites []*site, inlined map[*slot]bool) {
	removed := map[*hclsyntax.Block]int{}
	c.eachDoc(sites, func(s *site, doc siteDoc) {
		for _, block := range syntax.Blocks(doc.Body(), "locals") {
			s.explainLocals(doc.Doc, block, inlined)
			for _, read := range s.slots {
				attr, ok := block.Body.Attributes[read.Local]
				if !ok || !s.isReadIn(attr.Expr) {
					continue
				}
				// vpc = try(data..., merge(defaults, var.vpc)) becomes vpc = merge(defaults, var.vpc).
				if !inlined[read] {
					doc.Replace(attr.Expr.Range(), s.fromVariable(read.Slot))
					continue
				}
				doc.Remove(attr.SrcRange)
				removed[block]++
				// A locals block that held only the bridge's values goes with the last of them.
				if removed[block] == len(block.Body.Attributes) {
					doc.Remove(block.Range())
				}
			}
		}
	})
}

func (c *contraction) inlineLocals(sites []*site, inlined map[*slot]bool) {
	c.eachDoc(sites, func(s *site, doc siteDoc) {
		for _, read := range s.slots {
			for _, ref := range doc.RefsTo("local", read.Local) {
				if inlined[read] {
					uncapture(doc.Doc, ref)
					doc.Replace(ref.Head(2), "var."+read.Variable)
				}
			}
		}
	})
}

// canContract reports whether nothing will need a site's block, given the reaches that are about to leave it.
func (x *index) canContract(s *site, leaves func(*reach) bool) bool {
	if !slices.ContainsFunc(s.reaches, x.reachInScope) || x.unseenCaller(s) != nil || x.dormantBelowCall(s) != nil {
		return false
	}
	if x.publicModule(s.homes()...) != "" || x.partlyAdopted(s) != "" {
		return false
	}
	return !slices.ContainsFunc(s.reaches, func(r *reach) bool {
		return !r.Converted && (r.Keep != nil || r.member.used && !leaves(r))
	})
}
