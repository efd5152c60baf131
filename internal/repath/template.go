package repath

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
)

func (f *file) isTemplate(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		return true
	}
	return false
}

var (
	keyNames = `(` + strings.Join(KeySettings, "|") + `)`
	// beforeKey matches generated code, or an argument of init, up to a place inside a state key.
	beforeKey = regexp.MustCompile(`(\b(backend\s+\\?"[^\n]*|cloud\s*)\{([^{}]|\{[^{}]*\}|\bworkspaces\s*\{)*[\s{]` + keyNames +
		`\s*=\s*(\\?"[^"\n]*)?|^"(-+backend-config[= ])?` + keyNames + `=\S*)$`)
	interpolation = regexp.MustCompile(`\$\{[^{}]*\}`)
)

// inKey reports whether a part of a template lies inside a state key.
func (f *file) inKey(template, part hclsyntax.Expression, r role) bool {
	start := f.Src[template.Range().Start.Byte:part.Range().Start.Byte]
	code := strings.TrimSuffix(strings.TrimRight(interpolation.ReplaceAllString(string(start), "x"), " ~"), "${")
	return r.pin || beforeKey.MatchString(code) && (r.base == commandDir || !beforeKey.MatchString(strings.Fields(code)[0]) || strings.Contains(code, "backend-config"))
}

// fixTemplate keeps the interpolations that must not change, and respells the paths in the text between them.
func (f *file) fixTemplate(expr hclsyntax.Expression, inner patches, r role, viewers []viewer) patches {
	parts := operands(expr)
	kept, usual := map[int]patches{}, map[int]patches{}
	for i, part := range parts {
		own := slices.DeleteFunc(slices.Clone(inner), func(p patch) bool { return !within(part.Range(), p) })
		if _, literal := part.(*hclsyntax.LiteralValueExpr); literal {
			continue
		}
		operand := r.as(exact)
		if operand.pin = f.inKey(expr, part, r); f.inTemplate(part) {
			operand = r
		}
		if f.holds(part, own, operand, viewers) {
			continue
		}
		kept[i] = f.fix(part, operand, viewers)
		if !f.startsPath(part, viewers) || (operand.pin || r.stay && !f.isOwn() || f.isDirname(part)) && !f.climbsAfter(parts, i) {
			usual[i] = kept[i]
		}
	}
	for _, chosen := range []map[int]patches{usual, kept, {}} {
		if changes := f.respelled(expr, overlay(inner, parts, chosen), r, viewers); changes != nil {
			return f.withoutNeedless(expr, inner, changes, chosen, r, viewers)
		}
	}
	return nil
}

func within(where hcl.Range, p patch) bool {
	return p.Start >= where.Start.Byte && p.End <= where.End.Byte
}

// overlay puts the chosen parts' patches in the place of those that they had.
func overlay(changes patches, parts []hclsyntax.Expression, chosen map[int]patches) patches {
	changes = slices.Clone(changes)
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		changes = append(slices.DeleteFunc(changes, func(p patch) bool { return within(parts[i].Range(), p) }), chosen[i]...)
	}
	return changes
}

// withoutNeedless lets each interpolation change after all where the whole still holds.
func (f *file) withoutNeedless(expr hclsyntax.Expression, inner, changes patches, chosen map[int]patches, r role, viewers []viewer) patches {
	parts := operands(expr)
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		own := slices.DeleteFunc(slices.Clone(inner), func(p patch) bool { return !within(parts[i].Range(), p) })
		if fewer := overlay(changes, parts, map[int]patches{i: own}); len(fewer) > 0 && f.holds(expr, fewer, r, viewers) {
			changes = fewer
		}
	}
	return changes
}

// startsPath reports whether an interpolation gives a directory that the rest of a path starts from.
func (f *file) startsPath(part hclsyntax.Expression, viewers []viewer) bool {
	return slices.ContainsFunc(viewers, func(v viewer) bool {
		was := eval.Text(v.before(part))
		return strings.HasPrefix(was, f.move.root()) || isRelative(was)
	})
}

func (f *file) isDirname(part hclsyntax.Expression) bool {
	call, ok := part.(*hclsyntax.FunctionCallExpr)
	return ok && call.Name == "dirname"
}

func (f *file) climbsAfter(parts []hclsyntax.Expression, i int) bool {
	return i+1 < len(parts) && strings.HasPrefix(f.Text(parts[i+1].Range()), "/..")
}

// respelled adds to changes the edits of a template's text that make it hold, or gives nil.
func (f *file) respelled(expr hclsyntax.Expression, changes patches, r role, viewers []viewer) patches {
	failing := f.failing(expr, changes, r, viewers)
	if len(failing) == 0 {
		return changes
	}
	if r.kind == exact {
		return nil
	}
	if f.isHeredoc(expr) || f.inTemplate(expr) {
		return f.respelledInPlace(expr, changes, r, viewers, failing)
	}
	return f.choose(expr, changes, r, viewers, f.spellings)
}

// spellings offers one viewer's spellings of a path: from where it started, and then from directories that do not move.
func (f *file) spellings(expr hclsyntax.Expression, changes patches, r role, v viewer) []patches {
	offers := []patches{slices.Concat(changes, f.textEdits(expr, changes, r, v))}
	if r.relative {
		return offers
	}
	for _, anchor := range f.anchors(v) {
		if anchored := f.anchored(expr, changes, r, v, anchor); anchored != nil {
			offers = append(offers, anchored)
		}
	}
	return append(offers, f.searched(expr, r, v))
}

// respelledInPlace edits the paths inside a heredoc, with a choice at each where the viewers disagree.
func (f *file) respelledInPlace(expr hclsyntax.Expression, changes patches, r role, viewers, failing []viewer) patches {
	wanted := map[edit.Edit]map[*view]string{}
	var spans []edit.Edit
	for _, v := range failing {
		for _, change := range f.textEdits(expr, changes, r, v) {
			span := edit.Edit{Start: change.Start, End: change.End}
			if wanted[span] == nil {
				wanted[span], spans = map[*view]string{}, append(spans, span)
			}
			wanted[span][v.view] = change.Text
		}
	}
	for _, span := range spans {
		own := wanted[span]
		texts := distinct(slices.Collect(maps.Values(own)))
		if span.Text = texts[0]; len(texts) > 1 || len(own) < len(f.viewers) {
			for v, text := range own {
				own[v] = `"` + text + `"`
			}
			span.Text = "${" + f.byUnit(own, `"`+string(f.Src[span.Start:span.End])+`"`) + "}"
		}
		changes = append(slices.Clone(changes), patch{Edit: span})
	}
	if len(spans) == 0 || !f.holds(expr, changes, r, viewers) {
		return nil
	}
	return changes
}

// pieces gives the text of each part of a template before and after. A literal stands as its source.
func (f *file) pieces(expr hclsyntax.Expression, changes patches, v viewer) (was, now []string) {
	for _, part := range operands(expr) {
		if _, literal := part.(*hclsyntax.LiteralValueExpr); literal {
			was, now = append(was, f.Text(part.Range())), append(now, f.Text(part.Range()))
			continue
		}
		own := slices.DeleteFunc(slices.Clone(changes), func(p patch) bool { return !within(part.Range(), p) })
		repaired, ok := f.patched(part, own)
		if !ok {
			repaired = part
		}
		was, now = append(was, eval.Text(v.before(part))), append(now, eval.Text(v.after(repaired)))
	}
	return was, now
}

// textEdits gives the edits of a template's literal text that set its paths right for one viewer.
func (f *file) textEdits(expr hclsyntax.Expression, changes patches, r role, v viewer) patches {
	c := v.matcher(r)
	was, now := f.pieces(expr, changes, v)
	var edits patches
	for i, part := range operands(expr) {
		if _, literal := part.(*hclsyntax.LiteralValueExpr); !literal {
			continue
		}
		runs := word.FindAllStringIndex(was[i], -1)
		if c.whole {
			runs = [][]int{{0, len(was[i])}}
		}
		for _, run := range slices.Backward(runs) {
			old := c.around(strings.Join(was[:i], "")+was[i][:run[0]], was[i][run[0]:run[1]], was[i][run[1]:]+strings.Join(was[i+1:], ""))
			current := c.around(strings.Join(now[:i], "")+now[i][:run[0]], old.middle, now[i][run[1]:]+strings.Join(now[i+1:], ""))
			if middle, ok := c.respell(old.String(), current); ok {
				start := part.Range().Start.Byte
				edits = append(edits, patch{Edit: edit.Edit{Start: start + run[0], End: start + run[1], Text: middle}})
				now[i] = now[i][:run[0]] + middle + now[i][run[1]:]
			}
		}
	}
	return edits
}
