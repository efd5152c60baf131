package repath

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
)

// byDirectory matches the conditions that byUnit writes.
var byDirectory = regexp.MustCompile(`^(can\(regex\("[^"]*", |contains\(\[[^\]]*\], )(path_relative_to_include|get_path_from_repo_root|trimprefix)\(`)

// byUnit writes an expression that gives some viewers their own source, and all others the usual one.
func (f *file) byUnit(own map[*view]string, usual string) string {
	selector, keys := f.selector()
	if selector == "" {
		return ""
	}
	entries := map[string]string{}
	for v, source := range own {
		entries[keys[v]] = source
	}
	names := slices.Sorted(maps.Keys(entries))
	if sources := slices.Compact(slices.Sorted(maps.Values(entries))); len(sources) == 1 {
		return fmt.Sprintf("%s ? %s : %s", f.condition(selector, names, keys), sources[0], usual)
	}
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = edit.Quote(name) + " = " + entries[name]
	}
	// Unlike lookup, try leaves the usual expression alone where it would fail.
	return fmt.Sprintf("try({\n  %s\n}[%s], %s)", strings.Join(lines, ",\n  "), selector, usual)
}

// condition is true for the named units. Where it can it names their regions, and so serves later units too.
func (f *file) condition(selector string, names []string, keys map[*view]string) string {
	var regions []string
	for v, key := range keys {
		if slices.Contains(names, key) && f.move.Moves(v.subject()) {
			regions = append(regions, f.move.regionOf(v.subject()))
		}
	}
	for _, start := range []string{"(^|/)", "(^|/)" + regexp.QuoteMeta(path.Base(f.move.Environment)) + "/"} {
		pattern := start + anyOf(regions) + "/"
		matches := regexp.MustCompile(pattern).MatchString
		if len(regions) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(keys)), func(key string) bool { return matches(key) != slices.Contains(names, key) }) {
			return fmt.Sprintf("can(regex(%s, %s))", edit.Quote(pattern), selector)
		}
	}
	return fmt.Sprintf("contains(%s, %s)", edit.List(names), selector)
}

// anyOf is a group of a regular expression that matches each of the names.
func anyOf(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return "(" + strings.Join(distinct(quoted), "|") + ")"
}

// fixByDirectory extends a choice that an earlier move wrote. Its condition may come to hold for more units.
func (f *file) fixByDirectory(choice *hclsyntax.ConditionalExpr, r role, viewers []viewer) patches {
	own := map[*view]string{}
	for _, v := range f.failing(choice, nil, r, viewers) {
		taken := f.taken(choice, v)
		own[v.view] = f.source(taken.Range(), f.fix(taken, r, []viewer{v}))
	}
	if len(own) == 0 {
		return nil
	}
	if where := regionGroup.FindStringSubmatchIndex(f.Text(choice.Condition.Range())); where != nil {
		start, end := choice.Condition.Range().Start.Byte+where[2], choice.Condition.Range().Start.Byte+where[3]
		regions := alternatives(string(f.Src[start+1 : end-1]))
		for v := range own {
			regions = append(regions, f.move.regionOf(v.subject()))
		}
		wider := patches{{Edit: edit.Edit{Start: start, End: end, Text: strings.Trim(edit.Quote(anyOf(regions)), `"`)}}}
		if f.holds(choice, wider, r, viewers) {
			return wider
		}
	}
	return replacing(choice.Range(), f.byUnit(own, f.Text(choice.Range())), "")
}

var regionGroup = regexp.MustCompile(`^can\(regex\("[^"]*(\([^()]*\))/"`)

// taken gives the branch that a viewer took before the move, through all such choices.
func (f *file) taken(expr hclsyntax.Expression, v viewer) hclsyntax.Expression {
	choice, ok := expr.(*hclsyntax.ConditionalExpr)
	switch {
	case !ok || !byDirectory.MatchString(f.Text(choice.Condition.Range())):
		return expr
	case eval.Text(v.before(choice.Condition)) == "true":
		return choice.TrueResult
	}
	return f.taken(choice.FalseResult, v)
}

// alternatives undoes anyOf, given the source between its parentheses.
func alternatives(group string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(group, `\`, ""), func(r rune) bool { return r == '|' })
}
