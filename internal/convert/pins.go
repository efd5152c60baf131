package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// Pins says what may happen to the copies of pinned modules. Each key is the root of a copy.
type Pins struct {
	// Frozen holds the copies that must not change, each with the end of a sentence that says why and what to do.
	Frozen map[string]string
	// Releasing marks the copies whose new versions are being planned.
	Releasing map[string]bool
	// Refs gives the new version of a copy, which the units that are converted move to.
	Refs map[string]string
}

var refParameter = regexp.MustCompile(`[?&]ref=([^&"]*)`)

func hasRef(source string) bool { return refParameter.MatchString(source) }

// refRange finds the ref of a source expression: in its own text, or in a local that nothing else uses.
func refRange(file *syntax.File, source hclsyntax.Expression) (hcl.Range, bool) {
	where := source.Range()
	match := refParameter.FindSubmatchIndex(where.SliceBytes(file.Src))
	if match != nil {
		where.Start.Byte, where.End.Byte = where.Start.Byte+match[2], where.Start.Byte+match[3]
		if !strings.ContainsAny(file.Text(where), "${%") {
			return where, len(refParameter.FindAll(source.Range().SliceBytes(file.Src), 2)) == 1
		}
	}
	for _, ref := range syntax.RefsIn(source) {
		whole := match == nil && syntax.Bare(source) == ref.Expr
		if !ref.Is("local") || len(file.RefsTo("local", ref.Name(1))) > 1 || !whole && file.Text(where) != "${"+file.Text(ref.Expr.SrcRange)+"}" {
			continue
		}
		for _, block := range file.Blocks("locals") {
			if attr, ok := block.Body.Attributes[ref.Name(1)]; ok && whole {
				return refRange(file, attr.Expr)
			} else if _, literal := syntax.Literal(exprOf(attr)); literal && len(ref.Expr.Traversal) == 2 {
				where = attr.Expr.Range()
				where.Start.Byte, where.End.Byte = where.Start.Byte+1, where.End.Byte-1
				return where, file.Src[where.End.Byte] == '"'
			}
		}
	}
	return where, false
}

func exprOf(attr *hclsyntax.Attribute) hclsyntax.Expression {
	if attr == nil {
		return nil
	}
	return attr.Expr
}

// repointProblem says why a unit that runs a pinned module cannot be moved to its new version.
func (a *Analysis) repointProblem(r *reach) *graph.Problem {
	u := r.Unit
	mount := graph.MountOf(u.ModuleDir())
	if own := graph.MountOf(r.Instance.Module.Dir); own != mount && !r.member.used {
		return graph.Problemf(graph.PinnedSource, "The block is never read, but it is in a pinned module that another module calls. Remove it there by hand.")
	}
	_, frozen := a.options.Pins.Frozen[mount]
	if mount == "" || u.Role != graph.Terragrunt || frozen && a.options.Pins.Refs[mount] == "" {
		return nil
	}
	if u.Source.In != u.Own {
		return graph.Problemf(graph.PinnedSource, "The source is set in %s, where a new ref would move other units too. Set terraform.source in the unit.", u.Source.In.File.Path)
	}
	if _, ok := refRange(u.Own.File, u.Source.Expr); !ok {
		return graph.Problemf(graph.PinnedSource, "The ref at %s is missing, computed, or shared, so this unit alone cannot move to a new one. Write ?ref= out in the unit's source.", position(u.Source.Expr.Range()))
	}
	return a.cannotWrite(u.Own.File.Path)
}

// repointsForUnused reports whether a unit moves to a module's new version just to lose blocks that it never read.
func (a *Analysis) repointsForUnused(u *graph.Unit) bool {
	return a.options.Pins.Refs[graph.MountOf(u.ModuleDir())] != "" && slices.ContainsFunc(u.Reaches, func(reached *graph.Reach) bool {
		r := a.reachAt[reachKey{reached.Instance, reached.Block.Name}]
		return !r.member.site.used() && r.problem == nil && a.reachInScope(r)
	})
}

func (w *wiring) repoint(doc *edit.Doc) {
	if ref := w.options.Pins.Refs[graph.MountOf(w.unit.ModuleDir())]; ref != "" {
		for _, block := range syntax.Blocks(doc.Body(), "terraform") {
			SetRef(doc, block, ref)
		}
	}
}

// SetRef points the source of a module or terraform block at another ref.
func SetRef(doc *edit.Doc, block *hclsyntax.Block, ref string) {
	if source, ok := block.Body.Attributes["source"]; ok {
		if where, ok := refRange(doc.File, source.Expr); ok {
			quoted := edit.Quote(ref)
			doc.Replace(where, quoted[1:len(quoted)-1])
		}
	}
}
