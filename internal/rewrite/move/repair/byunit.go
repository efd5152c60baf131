package repair

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// byDirectory matches the conditions that byUnit writes.
var byDirectory = regexp.MustCompile(`^(can\(regex\("[^"]*", |contains\(\[[^\]]*\], )` +
	`(path_relative_to_include|get_path_from_repo_root|trimprefix)\(`)

// byUnit writes an expression that gives some viewers their own source, and all others the usual one:
//
//	contains(["stage/web"], path_relative_to_include()) ? "../../vpc" : "../vpc"
func byUnit(f *file, own map[*view]string, usual string) string {
	selector, keys := selectorOf(f)
	if selector == "" {
		return ""
	}
	entries := map[string]string{}
	for v, source := range own {
		entries[keys[v]] = source
	}
	names := slices.Sorted(maps.Keys(entries))
	if sources := slices.Compact(slices.Sorted(maps.Values(entries))); len(sources) == 1 {
		return fmt.Sprintf("%s ? %s : %s", condition(f.move, selector, names, keys), sources[0], usual)
	}
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = spell.Quote(name) + " = " + entries[name]
	}
	// Unlike lookup, try leaves the usual expression alone where it would fail.
	return fmt.Sprintf("try({\n  %s\n}[%s], %s)", strings.Join(lines, ",\n  "), selector, usual)
}

// condition is true for the named units. Where it can it names their regions, and so serves later units too.
func condition(m *paths.Move, selector string, names []string, keys map[*view]string) string {
	if pattern := regionsPattern(m, names, keys); pattern != "" {
		return fmt.Sprintf("can(regex(%s, %s))", spell.Quote(pattern), selector)
	}
	return fmt.Sprintf("contains(%s, %s)", spell.List(names), selector)
}

// regionsPattern gives a regular expression of regions that matches the named keys and no other, or "".
func regionsPattern(m *paths.Move, names []string, keys map[*view]string) string {
	var regions []string
	for v, key := range keys {
		if slices.Contains(names, key) && m.Moves(v.subject()) {
			regions = append(regions, m.RegionOf(v.subject()))
		}
	}
	if m.Hint == nil || len(regions) == 0 {
		return ""
	}
	for _, environment := range []string{"", regexp.QuoteMeta(path.Base(m.Hint.Environment)) + "/"} {
		pattern := regexp.MustCompile("(^|/)" + environment + anyOf(regions) + "/")
		misjudged := func(key string) bool { return pattern.MatchString(key) != slices.Contains(names, key) }
		if !slices.ContainsFunc(slices.Collect(maps.Values(keys)), misjudged) {
			return pattern.String()
		}
	}
	return ""
}

// anyOf is a group of a regular expression that matches each of the names.
func anyOf(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return "(" + strings.Join(distinct(quoted), "|") + ")"
}

// extendByDirectory extends a choice that an earlier move wrote. Its condition may come to hold for more units.
func extendByDirectory(g goal, choice *hclsyntax.ConditionalExpr) patches {
	f := g.file
	own := map[*view]string{}
	for _, v := range g.failing(choice, nil) {
		taken := takenBranch(f, choice, v)
		own[v.view] = f.source(taken.Range(), g.only(v).fix(taken))
	}
	if len(own) == 0 {
		return nil
	}
	if changes := g.updateRepair(choice); changes != nil {
		return changes
	}
	where := regionGroup.FindStringSubmatchIndex(f.Text(choice.Condition.Range()))
	if where != nil && f.move.Hint != nil {
		// can(regex("(^|/)(us-east-1)/", path_relative_to_include())) may only need one more region.
		start, end := choice.Condition.Range().Start.Byte+where[2], choice.Condition.Range().Start.Byte+where[3]
		regions := alternatives(string(f.Src[start+1 : end-1]))
		for v := range own {
			regions = append(regions, f.move.RegionOf(v.subject()))
		}
		group := strings.Trim(spell.Quote(anyOf(regions)), `"`)
		wider := patches{{Edit: edit.Edit{Start: start, End: end, Text: group}}}
		if g.holds(choice, wider) {
			return wider
		}
	}
	return replacing(choice.Range(), byUnit(f, own, f.Text(choice.Range())), "")
}

var regionGroup = regexp.MustCompile(`^can\(regex\("[^"]*(\([^()]*\))/"`)

// takenBranch gives the branch that a viewer took before the move, through all such choices.
func takenBranch(f *file, expr hclsyntax.Expression, v viewer) hclsyntax.Expression {
	choice, ok := expr.(*hclsyntax.ConditionalExpr)
	switch {
	case !ok || !byDirectory.MatchString(f.Text(choice.Condition.Range())):
		return expr
	case eval.Text(v.before(choice.Condition)) == "true":
		return choice.TrueResult
	}
	return takenBranch(f, choice.FalseResult, v)
}

// alternatives undoes anyOf, given the source between its parentheses.
func alternatives(group string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(group, `\`, ""), func(r rune) bool { return r == '|' })
}
