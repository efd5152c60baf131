package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// sourceProblem says why a unit cannot be given a source of its own that differs only in its ref.
func (a *Analysis) sourceProblem(u *graph.Unit) *graph.Problem {
	if u.Own.File.JSON || u.Source.In.File.JSON {
		return jsonProblem("The source in " + u.Source.In.File.Path)
	}
	if _, written := writtenRef(u.Own.File, u.Source.Expr); u.Source.In == u.Own && written {
		return nil
	}
	const probe = "next"
	if budget := mostLocals; expands(u.Source.In, u.Source.Expr, &budget) {
		expr, err := syntax.ParseExpression(u.Own.File.Path, []byte(respell(u.Source, probe)))
		if err == nil && eval.Text(u.Own.Eval(expr)) == withRef(u.Source.Text, probe) {
			return nil
		}
	}
	return graph.Problemf(graph.PinnedSource, "The source at %s is computed in a way that this unit alone cannot be given another ref. Write the source out in the unit.", position(u.Source.Expr.Range()))
}

// sources is how the units of a run come by their sources.
type sources struct {
	// shown marks the files whose locals another file can read, and held the files that set the source of a unit
	// that does not move, or of units that move to different versions.
	shown, held map[string]bool
	// doubted says that some unit cannot be read, and so may take its source from any include.
	doubted bool
}

func (s *selection) surveySources() sources {
	found, versions := sources{shown: map[string]bool{}, held: map[string]bool{}}, map[string]string{}
	for _, u := range s.graph.Units {
		found.doubted = found.doubted || u.Broken != nil
		for _, read := range u.ReadConfigs() {
			found.shown[read.File.Path] = true
		}
		for _, include := range u.Own.Includes {
			found.shown[include.Config.File.Path] = found.shown[include.Config.File.Path] || exposed(include)
		}
		if p := unitPin(u); u.Source.In != nil {
			file := u.Source.In.File.Path
			found.held[file] = found.held[file] || !s.moving[p] || versions[file] != "" && versions[file] != p.mount
			versions[file] = p.mount
		}
	}
	return found
}

// soleRef finds the text to change, where that moves the unit and no other that should stay.
func (s *selection) soleRef(u *graph.Unit, known sources) (hcl.Range, bool) {
	in := u.Source.In
	if in != u.Own && (known.doubted || known.held[in.File.Path] || s.cannotWrite(in.File.Path) != nil) {
		return hcl.Range{}, false
	}
	if where, ok := writtenRef(in.File, u.Source.Expr); ok {
		return where, true
	}
	where, ok := refInLocal(in, u.Source.Expr)
	return where, ok && !known.shown[in.File.Path]
}

// repointUnits moves the units to the new versions of their modules.
func (s *selection) repointUnits() (notes diag.List, err error) {
	if len(s.moving) == 0 {
		return nil, nil
	}
	known, edited := s.surveySources(), map[string]string{}
	for _, u := range s.graph.Units {
		p := unitPin(u)
		if !s.moving[p] {
			continue
		}
		ref := s.options.Pins.Next[p.mount].Ref
		if where, ok := s.soleRef(u, known); ok {
			s.files.File(u.Source.In.File.Path).Replace(where, escaped(ref))
			edited[u.Source.In.File.Path] = ref
			continue
		}
		setSource(s.files.File(u.Own.File.Path), u, respell(u.Source, ref))
		notes = append(notes, diag.Warnf("own-ref", "A unit now names its own ref",
			"Its ref came from a value that others may share, and changing that would have moved them too. Go back to it once it names %s or later.", ref).
			With(diag.Note).In(u.Own.File.Path, 0))
	}
	for _, u := range s.graph.Units {
		s.rejoin(u, edited)
	}
	return notes, s.files.Flush()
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

// rejoin drops the source that an earlier run gave a unit, now that its include says the same.
func (s *selection) rejoin(u *graph.Unit, edited map[string]string) {
	if u.Source.In != u.Own || s.moving[unitPin(u)] || u.Excluded || s.cannotWrite(u.Own.File.Path) != nil {
		return
	}
	inherited, ok := inheritedSource(u)
	if !ok || edited[inherited.In.File.Path] == "" || respell(inherited, edited[inherited.In.File.Path]) != u.Own.File.Text(u.Source.Expr.Range()) {
		return
	}
	doc := s.files.File(u.Own.File.Path)
	block := doc.Blocks("terraform")[0]
	if len(block.Body.Attributes) == 1 && len(block.Body.Blocks) == 0 {
		doc.Remove(block.Range())
	} else {
		doc.Remove(block.Body.Attributes["source"].SrcRange)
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

// checkSources requires that just the moving units get another source, and that it is the new version.
func checkSources(s *selection, after *graph.Graph) error {
	for _, u := range s.graph.Units {
		want := u.Source.Text
		if p := unitPin(u); s.moving[p] {
			want = withRef(want, s.options.Pins.Next[p.mount].Ref)
		}
		if now := after.Unit(u.Dir); now != nil && now.Source.Text != want {
			return failed("The source of %s would not be %s", u.Dir, want)
		}
	}
	return nil
}
