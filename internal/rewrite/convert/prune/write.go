package prune

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/tftest"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// write makes the edits, and says what they may change.
func (s *search) write(d *draft.Draft) (compare.Expect, error) {
	expect := compare.Expect{Code: compare.Code{}}
	for _, dead := range slices.SortedFunc(maps.Keys(s.dead), Declaration.compare) {
		expect.Code.Add(dead.Dir, compare.Name(dead.Address))
		if dead.kind() == "var" && !slices.Contains(expect.Pruned, dead.name()) {
			expect.Pruned = append(expect.Pruned, dead.name())
		}
	}
	s.removeDeclarations(d)
	s.removeReminders(d, expect.Pruned)
	for _, file := range s.tests {
		if len(file.Runs) > 0 && emit.MayEdit(s.graph, file.Path) {
			s.removeTestVariables(d.File(file.Path), file, expect.Pruned)
			expect.Files = append(expect.Files, file.Path)
		}
	}
	return expect, s.removeSettings(d, expect.Pruned)
}

func (s *search) removeDeclarations(d *draft.Draft) {
	locals := map[string][]string{}
	for dead := range s.dead {
		for _, p := range s.placesOf(dead) {
			doc := d.File(p.file.Path)
			doc.DropIfEmpty = !s.modules.Linked(doc.Path) && (p.file.Origin == module.Overlaid || s.hasOtherCode(doc.Path))
			doc.DropEmptySections = true
			if dead.kind() == "local" {
				locals[doc.Path] = append(locals[doc.Path], dead.name())
			} else {
				doc.Remove(p.where)
			}
		}
	}
	for file, names := range locals {
		doc := d.File(file)
		removeFromBlocks(doc, syntax.Blocks(doc.Body(), "locals"), names)
	}
}

// removeReminders removes the comments that tie a unit's lists to a variable that it loses.
func (s *search) removeReminders(d *draft.Draft, names []string) {
	for _, u := range s.graph.Units {
		for _, name := range names {
			if s.loses(u, name) && emit.MayEdit(s.graph, u.Own.File.Path) {
				emit.RemoveReminders(d.File(u.Own.File.Path), name)
			}
		}
	}
}

func (s *search) hasOtherCode(name string) bool {
	return slices.ContainsFunc(s.graph.Tree.List(path.Dir(name)), func(entry tree.Entry) bool {
		return syntax.IsTerraform(entry.Name) && entry.Name != path.Base(name)
	})
}

// removeTestVariables removes what a test sets for dead variables only.
func (s *search) removeTestVariables(doc *edit.Doc, file *tftest.File, names []string) {
	unreadBy := func(runs ...tftest.Run) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			loses := func(run tftest.Run) bool { return s.dead[variable(run.Dir, name)] }
			needs := func(run tftest.Run) bool {
				return run.Dir == "" || s.graph.Loader.Load(run.Dir).Variables()[name] != nil && !loses(run)
			}
			return !slices.ContainsFunc(runs, loses) || slices.ContainsFunc(runs, needs)
		})
	}
	removeFromBlocks(doc, syntax.Blocks(file.Body(), "variables"), unreadBy(file.Runs...))
	for _, run := range file.Runs {
		removeFromBlocks(doc, syntax.Blocks(run.Block.Body, "variables"), unreadBy(run))
	}
}

// removeFromBlocks removes the named attributes, and each block that held nothing else.
func removeFromBlocks(doc *edit.Doc, blocks []*hclsyntax.Block, names []string) {
	for _, block := range blocks {
		staying := slices.DeleteFunc(syntax.Attributes(block.Body), func(attr *hclsyntax.Attribute) bool {
			return slices.Contains(names, attr.Name)
		})
		if len(staying) == 0 && len(block.Body.Attributes) > 0 {
			doc.Remove(block.Range())
		} else {
			removeAttributes(doc, block.Body, names)
		}
	}
}

func removeAttributes(doc *edit.Doc, body *hclsyntax.Body, names []string) {
	for _, attr := range syntax.Attributes(body) {
		if slices.Contains(names, attr.Name) {
			doc.Remove(attr.SrcRange)
		}
	}
}
