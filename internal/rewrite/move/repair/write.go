package repair

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

const (
	noteIgnored      = "# Git ignores this file, so a checkout may still have it at the path from before the move."
	noteKept         = "# Keeps the value from before the move."
	noteKeptInRegion = "# Keeps the value from before the move into a region."
)

// NoteKept is the comment above a repair that keeps a value for good.
func NoteKept(m *paths.Move) string {
	if m.Hint != nil {
		return noteKeptInRegion
	}
	return noteKept
}

// write makes the edits of a file's repairs, with their notes and the pins that they read.
func write(session *edit.Session, f *file, found repairs) {
	tables, renamer := f.tablesInUse(found)
	for attr, changes := range found {
		noted := map[int]bool{}
		for _, change := range changes {
			doc := session.File(f.Path)
			written := f.inlined(change)
			where := hcl.Range{Start: hcl.Pos{Byte: written.Start}, End: hcl.Pos{Byte: written.End}}
			doc.Replace(where, renamer.Replace(written.Text))
			if at, ok := notePlace(f.Src, attr, change); ok && !noted[at] {
				noted[at] = true
				doc.AddAbove(at, change.note)
			}
			if change.undoes {
				removeNote(doc, attr, change, noted)
			}
		}
	}
	if dropped := f.tables.droppedPins(); len(tables) > 0 || len(dropped) > 0 {
		emit.ChangePins(session.File(f.Path), dropped, tables)
	}
}

// notePlace finds the innermost attribute or entry around a patch that starts a line, and has no such note yet.
func notePlace(src []byte, attr *hclsyntax.Attribute, change patch) (int, bool) {
	if change.note == "" {
		return 0, false
	}
	for _, at := range slices.Backward(entriesAround(attr, change)) {
		above := bytes.TrimRight(src[:at], " \t")
		if len(above) == 0 || above[len(above)-1] == '\n' {
			_, isKept := noteAbove(src, at)
			isNoted := bytes.HasSuffix(bytes.TrimSpace(above), []byte(change.note))
			return at, !isNoted && (!isKept || change.note == noteIgnored)
		}
	}
	return 0, false
}

// noteAbove finds the note of a permanent repair on the line above a place. Its range runs up to that place.
func noteAbove(src []byte, at int) (hcl.Range, bool) {
	above := bytes.TrimRight(src[:at], " \t\r\n")
	for _, note := range []string{noteKept, noteKeptInRegion} {
		if bytes.HasSuffix(above, []byte(note)) {
			return hcl.Range{Start: hcl.Pos{Byte: len(above) - len(note)}, End: hcl.Pos{Byte: at}}, true
		}
	}
	return hcl.Range{}, false
}

// removeNote takes away the note of a repair that is undone. A note that someone has reworded is theirs, and stays.
func removeNote(doc *edit.Doc, attr *hclsyntax.Attribute, change patch, noted map[int]bool) {
	for _, at := range slices.Backward(entriesAround(attr, change)) {
		if where, found := noteAbove(doc.Src, at); found && !noted[at] {
			noted[at] = true
			doc.Replace(where, "")
			return
		}
	}
}

// entriesAround gives the starts of the attribute and of each object's entry that holds a patch, outermost first.
// It stops at a template, in which a comment would be text.
func entriesAround(attr *hclsyntax.Attribute, change patch) []int {
	starts := []int{attr.SrcRange.Start.Byte}
	for expr := attr.Expr; !isTemplate(expr); {
		inner := operands(expr)
		if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range object.Items {
				inner = append(inner, item.ValueExpr)
				if change.within(item.ValueExpr.Range()) {
					starts = append(starts, item.KeyExpr.Range().Start.Byte)
				}
			}
		}
		i := slices.IndexFunc(inner, func(e hclsyntax.Expression) bool { return change.within(e.Range()) })
		if i < 0 {
			break
		}
		expr = inner[i]
	}
	return starts
}
