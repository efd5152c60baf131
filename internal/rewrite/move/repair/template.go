package repair

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// template is a quoted string or a heredoc that does not meet its goal.
type template struct {
	goal  goal
	expr  hclsyntax.Expression
	parts []hclsyntax.Expression
}

func newTemplate(g goal, expr hclsyntax.Expression) template {
	return template{goal: g, expr: expr, parts: operands(expr)}
}

// byPart holds patches by the index of the part that they edit.
type byPart map[int]patches

// fix keeps the interpolations that must not change, and respells the paths in the text between them.
func (t template) fix(inner patches) patches {
	f := t.goal.file
	all, usual := byPart{}, byPart{}
	for i, part := range t.parts {
		if isLiteral(part) {
			continue
		}
		operand := t.goal.as(paths.Exact)
		operand.role.pin = t.inKey(part)
		if f.inTemplate(part) {
			operand = t.goal
		}
		if operand.holds(part, inner.inside(part.Range())) {
			continue
		}
		all[i] = operand.fix(part)
		// In "${get_terragrunt_dir()}/../vpc", the directory had better change, and the text after it too.
		mustStay := operand.role.pin || t.goal.role.Stay && !f.isOwn() || isCallOf("dirname", part)
		if !startsPath(part, t.goal.viewers) || mustStay && !t.climbsAfter(i) {
			usual[i] = all[i]
		}
	}
	for _, chosen := range []byPart{usual, all, {}} {
		changes := inner
		for _, i := range slices.Sorted(maps.Keys(chosen)) {
			changes = changes.replaced(t.parts[i].Range(), chosen[i])
		}
		if respelled := t.respelled(changes); respelled != nil {
			return t.withoutNeedless(inner, respelled, chosen)
		}
	}
	return nil
}

var (
	keyNames = `(` + strings.Join(paths.KeySettings, "|") + `)`
	// beforeKey matches generated code, or an argument of init, up to a place inside a state key.
	beforeKey = regexp.MustCompile(`(\b(backend\s+\\?"[^\n]*|cloud\s*)\{([^{}]|\{[^{}]*\}|\bworkspaces\s*\{)*[\s{]` +
		keyNames + `\s*=\s*(\\?"[^"\n]*)?|^"(-+backend-config[= ])?` + keyNames + `=\S*)$`)
	interpolation = regexp.MustCompile(`\$\{[^{}]*\}`)
)

// inKey reports whether a part lies inside a state key:
//
//	contents  = "terraform { backend \"s3\" { key = \"${path_relative_to_include()}\" } }"
//	arguments = ["-backend-config=key=${path_relative_to_include()}"]
func (t template) inKey(part hclsyntax.Expression) bool {
	if t.goal.role.pin {
		return true
	}
	start := string(t.goal.file.Src[t.expr.Range().Start.Byte:part.Range().Start.Byte])
	start = interpolation.ReplaceAllString(start, "x")
	start = strings.TrimSuffix(strings.TrimRight(start, " ~"), "${")
	if !beforeKey.MatchString(start) {
		return false
	}
	// Outside a command, "name=${local.name}" is only text.
	bare := beforeKey.MatchString(strings.Fields(start)[0]) && !strings.Contains(start, "backend-config")
	return !bare || t.goal.role.Base == paths.CommandDir
}

func (t template) climbsAfter(i int) bool {
	return i+1 < len(t.parts) && strings.HasPrefix(t.goal.file.Text(t.parts[i+1].Range()), "/..")
}

// withoutNeedless lets each interpolation change after all where the whole still holds.
func (t template) withoutNeedless(inner, changes patches, chosen byPart) patches {
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		where := t.parts[i].Range()
		fewer := changes.replaced(where, inner.inside(where))
		if len(fewer) > 0 && t.goal.holds(t.expr, fewer) {
			changes = fewer
		}
	}
	return changes
}

// respelled adds to changes the edits of the text that make the template hold, or gives nil.
func (t template) respelled(changes patches) patches {
	failing := t.goal.failing(t.expr, changes)
	switch f := t.goal.file; {
	case len(failing) == 0:
		return changes
	case t.goal.role.Kind == paths.Exact:
		return nil
	case f.isHeredoc(t.expr) || f.inTemplate(t.expr):
		return t.respelledInPlace(changes, failing)
	}
	return choose(t.goal, t.expr, changes, failure.spellings)
}

// respelledInPlace edits the paths inside a heredoc, with a choice at each where the viewers disagree.
func (t template) respelledInPlace(changes patches, failing []viewer) patches {
	f := t.goal.file
	wanted := map[edit.Edit]map[*view]string{}
	var spans []edit.Edit
	for _, v := range failing {
		for _, change := range (failure{f, t.expr, changes, t.goal.role, v}).textEdits() {
			span := edit.Edit{Start: change.Start, End: change.End}
			if wanted[span] == nil {
				wanted[span] = map[*view]string{}
				spans = append(spans, span)
			}
			wanted[span][v.view] = change.Text
		}
	}
	for _, span := range spans {
		own := wanted[span]
		texts := distinct(slices.Collect(maps.Values(own)))
		span.Text = texts[0]
		if len(texts) > 1 || len(own) < len(f.viewers) {
			for v, text := range own {
				own[v] = `"` + text + `"`
			}
			span.Text = "${" + byUnit(f, own, `"`+string(f.Src[span.Start:span.End])+`"`) + "}"
		}
		changes = append(slices.Clone(changes), patch{Edit: span})
	}
	if len(spans) == 0 || !t.goal.holds(t.expr, changes) {
		return nil
	}
	return changes
}
