package repoint

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Change is a unit's new ref.
type Change struct {
	// Mount is the copy of the repository that its source names today.
	Mount, Ref string
}

// Possible reports whether a unit can be given a source of its own that differs only in its ref.
func Possible(u *graph.Unit) bool {
	_, written := writtenRef(u.Own.File, u.Source.Expr)
	if written && u.Source.In == u.Own {
		return true
	}
	budget := mostLocals
	if !expands(u.Source.In, u.Source.Expr, &budget) {
		return false
	}
	const probe = "next"
	expr, err := syntax.ParseExpression(u.Own.File.Path, []byte(respell(u.Source, probe)))
	return err == nil && eval.Text(u.Own.Eval(expr)) == source.WithRef(u.Source.Text, probe)
}

// Units gives units their new refs, and notes those that now have a source of their own.
func Units(d *draft.Draft, changes map[*graph.Unit]Change, mayEdit func(name string) bool) diag.List {
	if len(changes) == 0 {
		return nil
	}
	var notes diag.List
	units := d.Graph().Units
	shared := findSharing(units, changes, mayEdit)
	edited := map[string]string{}
	for _, u := range units {
		change, changing := changes[u]
		if !changing {
			continue
		}
		if where, ok := shared.soleRef(u); ok {
			d.File(u.Source.In.File.Path).Replace(where, escaped(change.Ref))
			edited[u.Source.In.File.Path] = change.Ref
			continue
		}
		setSource(d.File(u.Own.File.Path), u, respell(u.Source, change.Ref))
		notes = append(notes, diag.Warnf("own-ref", "A unit now names its own ref",
			"Its ref came from a value that others may share, and changing that would have moved them too. "+
				"Go back to it once it names %s or later.", change.Ref).With(diag.Note).In(u.Own.File.Path, 0))
	}
	for _, u := range units {
		_, changing := changes[u]
		if !changing && u.Source.In == u.Own && !u.Excluded && mayEdit(u.Own.File.Path) {
			dropOwnSource(d, u, edited)
		}
	}
	return notes
}

// sharing is who else would notice the change of a file.
type sharing struct {
	// localsRead marks the files whose locals another file can read.
	localsRead map[string]bool
	// mustStay marks those that may not be edited, or that set the source of a unit that keeps its ref, or of units
	// that go to different ones.
	mustStay map[string]bool
	// unreadable says that some unit cannot be read, and so may take its source from any include.
	unreadable bool
}

func findSharing(units []*graph.Unit, changes map[*graph.Unit]Change, mayEdit func(string) bool) sharing {
	found := sharing{localsRead: map[string]bool{}, mustStay: map[string]bool{}}
	mounts := map[string]string{}
	for _, u := range units {
		found.unreadable = found.unreadable || u.Broken != nil
		for _, read := range u.ReadConfigs() {
			found.localsRead[read.File.Path] = true
		}
		for _, include := range u.Own.Includes {
			if exposed(include) {
				found.localsRead[include.Config.File.Path] = true
			}
		}
		if u.Source.In == nil {
			continue
		}
		file := u.Source.In.File.Path
		change, changing := changes[u]
		if !changing || !mayEdit(file) || mounts[file] != "" && mounts[file] != change.Mount {
			found.mustStay[file] = true
		}
		mounts[file] = change.Mount
	}
	return found
}

// soleRef finds the text to change, where that moves the unit and no other that should stay.
func (s sharing) soleRef(u *graph.Unit) (hcl.Range, bool) {
	in := u.Source.In
	if in != u.Own && (s.unreadable || s.mustStay[in.File.Path]) {
		return hcl.Range{}, false
	}
	if where, ok := writtenRef(in.File, u.Source.Expr); ok {
		return where, true
	}
	where, ok := refInLocal(in, u.Source.Expr)
	return where, ok && !s.localsRead[in.File.Path]
}

// dropOwnSource drops the source that an earlier run gave a unit, now that its include says the same. edited gives
// the new ref of each file.
func dropOwnSource(d *draft.Draft, u *graph.Unit, edited map[string]string) {
	inherited, ok := inheritedSource(u)
	if !ok {
		return
	}
	ref := edited[inherited.In.File.Path]
	if ref == "" || respell(inherited, ref) != u.Own.File.Text(u.Source.Expr.Range()) {
		return
	}
	doc := d.File(u.Own.File.Path)
	block := doc.Blocks("terraform")[0]
	if len(block.Body.Attributes) == 1 && len(block.Body.Blocks) == 0 {
		doc.Remove(block.Range())
	} else {
		doc.Remove(block.Body.Attributes["source"].SrcRange)
	}
}

func setSource(doc *edit.Doc, u *graph.Unit, source string) {
	switch blocks, includes := doc.Blocks("terraform"), doc.Blocks("include"); {
	case u.Source.In == u.Own:
		doc.Replace(u.Source.Expr.Range(), source)
	case len(blocks) == 0:
		doc.InsertAfter(includes[len(includes)-1].Range(), "terraform {\nsource = "+source+"\n}")
	case blocks[0].Body.Attributes["source"] != nil:
		doc.Replace(blocks[0].Body.Attributes["source"].Expr.Range(), source)
	default:
		doc.Prepend(blocks[0], "source = "+source)
	}
}

// inheritedSource gives the source that a unit would have without its own.
func inheritedSource(u *graph.Unit) (unit.Setting, bool) {
	for _, layer := range slices.Backward(u.Own.Layers()) {
		for _, block := range layer.File.Blocks("terraform") {
			if source, ok := block.Body.Attributes["source"]; ok && layer != u.Own {
				return unit.Setting{Text: eval.Text(layer.Eval(source.Expr)), In: layer, Expr: source.Expr}, true
			}
		}
	}
	return unit.Setting{}, false
}
