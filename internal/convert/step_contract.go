package convert

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// finished lists the sites whose blocks nothing needs: every unit has left the bridge, or nothing reads them.
func (a *Analysis) finished() []*site {
	return slices.DeleteFunc(slices.Clone(a.sites), func(s *site) bool { return !a.isFinished(s) })
}

func (a *Analysis) isFinished(s *site) bool {
	if a.readBridge(s) != nil {
		return false
	}
	needless := s.bridged && a.canContract(s, func(*reach) bool { return false }) ||
		!s.bridged && !s.used() && slices.ContainsFunc(s.reaches, a.reachInScope) && !slices.ContainsFunc(s.reaches, func(r *reach) bool {
			return r.Keep != nil || unreadable(r) != nil || a.refusal(r) != nil || a.reachInScope(r) && a.repointProblem(r) != nil
		})
	return needless && !slices.ContainsFunc(s.members, func(m *member) bool {
		return m.module.Broken != nil || legacy(m) != nil || blockProblem(m) != nil || a.filesProblem(m) != nil
	})
}

// contract removes the sites' blocks, and has their modules read the variables directly.
func (a *Analysis) contract(sites []*site) error {
	inlined := map[*slot]bool{}
	for _, s := range sites {
		for _, read := range s.slots {
			inlined[read] = s.standsForVariable(read)
		}
	}
	for _, phase := range []func(){
		// A rollout removes unused blocks first, and what is left above a comment decides whether that goes.
		func() {
			a.removeBlocks(slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s.bridged }))
		},
		func() {
			a.removeBlocks(sites)
			a.collapseLocals(sites, inlined)
		},
		func() { a.removeDependsOn(sites) },
		func() { a.inlineLocals(sites, inlined) },
		func() { a.settleVariables(sites) },
		func() { a.removeEmptyGenerates(sites) },
		func() { a.removeEmptyShared(sites) },
	} {
		phase()
		if err := a.files.Flush(); err != nil {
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
			return (len(chain.Steps) == 0 || chain.Steps[0].Kind != syntax.Select) && (len(chain.Steps) > 0 || !isArgumentOf("length", chain))
		})
	})
}

// eachDoc visits the code of the sites that is still there.
func (a *Analysis) eachDoc(sites []*site, visit func(*site, siteDoc)) {
	for _, s := range sites {
		for _, doc := range a.files.docs(s) {
			// A file that is linked to, or is a module's last, must stay even when it is empty.
			doc.DropIfEmpty = doc.file.Origin != module.Generated && !a.linked[doc.Path] && (doc.file.Origin == module.Overlaid || a.hasOtherFile(doc.Path))
			visit(s, doc)
		}
	}
}

func (a *Analysis) hasOtherFile(name string) bool {
	return slices.ContainsFunc(a.files.Tree().List(path.Dir(name)), func(entry tree.Entry) bool {
		return module.IsCode(entry.Name) && entry.Name != path.Base(name)
	})
}

func (a *Analysis) removeBlocks(sites []*site) {
	a.eachDoc(sites, func(s *site, doc siteDoc) {
		for _, block := range syntax.Blocks(doc.Body(), "data", module.RemoteState, s.name) {
			doc.DropEmptySections = true
			doc.Remove(block.Range())
		}
	})
}

func (a *Analysis) removeDependsOn(sites []*site) {
	type list struct {
		doc  *edit.Doc
		attr *hclsyntax.Attribute
	}
	var lists []list
	gone := map[hclsyntax.Expression]bool{}
	a.eachDoc(sites, func(s *site, doc siteDoc) {
		if !doc.MayMention("depends_on") {
			return
		}
		for _, ref := range doc.RefsTo("data", module.RemoteState, s.name) {
			if attr := ref.Attribute(); attr.Name == "depends_on" {
				gone[ref.Chain(3).Expr], lists = true, union(lists, []list{{doc.Doc, attr}})
			}
		}
	})
	for _, l := range lists {
		removeFromList(l.doc, l.attr.Expr, l.attr.SrcRange, func(element hclsyntax.Expression) bool { return gone[element] })
	}
}

// collapseLocals leaves each local its variable's side, or removes it where the variable can take its place.
func (a *Analysis) collapseLocals(sites []*site, inlined map[*slot]bool) {
	removed := map[*hclsyntax.Block]int{}
	a.eachDoc(sites, func(s *site, doc siteDoc) {
		for _, block := range syntax.Blocks(doc.Body(), "locals") {
			for _, read := range s.slots {
				attr, ok := block.Body.Attributes[read.Local]
				if !ok || !slices.ContainsFunc(syntax.RefsIn(attr.Expr), func(ref *syntax.Ref) bool { return ref.Is("data", module.RemoteState, s.name) }) {
					continue
				}
				if !inlined[read] {
					doc.Replace(attr.Expr.Range(), string(edit.Format([]byte(s.form.FromVariable(read.Slot)))))
					continue
				}
				if doc.Remove(attr.SrcRange); removed[block]+1 == len(block.Body.Attributes) {
					doc.Remove(block.Range())
				}
				removed[block]++
			}
		}
	})
}

func (a *Analysis) inlineLocals(sites []*site, inlined map[*slot]bool) {
	a.eachDoc(sites, func(s *site, doc siteDoc) {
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
