package repath

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// The comments that explain a repair.
const (
	NoteKept    = "# Keeps the value from before the move into a region."
	noteIgnored = "# Git ignores this file, so a checkout may still have it at the path from before the move."
)

// offer proposes repairs that may hold for one viewer, best first.
type offer func(expr hclsyntax.Expression, changes patches, r role, v viewer) []patches

// choose takes the first proposal that holds for all viewers, or else gives each the one that holds for it.
func (f *file) choose(expr hclsyntax.Expression, changes patches, r role, viewers []viewer, propose offer) patches {
	failing := f.failing(expr, changes, r, viewers)
	if len(failing) == 0 {
		return nil
	}
	for _, proposal := range propose(expr, changes, r, failing[0]) {
		if len(proposal) > 0 && (f.isOwn() || !proposal[0].particular) && f.holds(expr, proposal, r, viewers) {
			return proposal
		}
	}
	own := map[*view]string{}
	combined := patch{Edit: edit.At(expr.Range(), "")}
	for _, v := range failing {
		proposals := propose(expr, changes, r, v)
		i := slices.IndexFunc(proposals, func(p patches) bool { return len(p) > 0 && f.holds(expr, p, r, []viewer{v}) })
		if i < 0 {
			return nil
		}
		own[v.view] = f.source(expr.Range(), proposals[i])
		for _, p := range proposals[i] {
			combined.note, combined.tables = max(combined.note, p.note), append(combined.tables, p.tables...)
		}
	}
	// A unit's own input says it better than a table of units in a shared file.
	if r.input && r.kind != onePath && !f.startsPath(expr, failing) && len(slices.Compact(slices.Sorted(maps.Values(own)))) > 1 {
		return nil
	}
	combined.Text = f.byUnit(own, f.source(expr.Range(), changes))
	if !f.holds(expr, patches{combined}, r, viewers) {
		return nil
	}
	return patches{combined}
}

// anchor is a call that gives a directory.
type anchor struct{ call, dir string }

// anchors lists the directories that a path may start from instead, and that are the same for a file's viewers.
func (f *file) anchors(v viewer) []anchor {
	if v.config == nil {
		return nil
	}
	var anchors []anchor
	if v.config.Via != nil {
		anchors = append(anchors, anchor{"get_parent_terragrunt_dir()", path.Dir(f.move.Path(v.config.File.Path))})
	}
	if f.move.inGit() {
		anchors = append(anchors, anchor{"get_repo_root()", "."})
	}
	return anchors
}

// anchored makes a quoted path start from an anchor, keeping as much of its end as it can.
func (f *file) anchored(expr hclsyntax.Expression, changes patches, r role, v viewer, from anchor) patches {
	c := v.matcher(r)
	was, now := f.pieces(expr, changes, v)
	for i, part := range operands(expr) {
		if _, literal := part.(*hclsyntax.LiteralValueExpr); !literal {
			continue
		}
		whole := strings.Join(was, "")
		flag := whole[:strings.LastIndexByte(whole[:len(was[0])], '=')+1]
		middle, ok := c.spell(whole[len(flag):], spelling{f.move.Before.Abs(from.dir), now[i], strings.Join(now[i+1:], "")})
		if ok {
			start := hcl.Range{Start: hcl.Pos{Byte: expr.Range().Start.Byte + 1 + len(flag)}, End: part.Range().End}
			rest := slices.DeleteFunc(slices.Clone(changes), func(p patch) bool { return within(start, p) })
			return append(rest, replacing(start, "${"+from.call+"}"+middle, "")...)
		}
	}
	return nil
}

// climbsToFile matches a quoted path from the unit up to a file, after the flag that takes it.
var climbsToFile = regexp.MustCompile(`^"(-[\w-]+=)?(?:\$\{get_terragrunt_dir\(\)\}/)?(?:\.\./)+(\w[\w./-]*)"$`)

// searched finds a file above the unit at any depth. A search that fails is an error, so each viewer must have the file in git.
func (f *file) searched(expr hclsyntax.Expression, r role, v viewer) patches {
	match := climbsToFile.FindStringSubmatch(f.Text(expr.Range()))
	if match == nil || v.config == nil || r.stay {
		return nil
	}
	for _, v := range f.viewers {
		to, ok := v.matcher(r).target(strings.TrimPrefix(eval.Text(v.before(expr)), match[1]))
		if !ok || f.move.Before.Stat(to.was) != tree.File || !f.move.Before.Tracked(to.was) {
			return nil
		}
	}
	search := "find_in_parent_folders(" + edit.Quote(match[2]) + ")"
	if match[1] != "" {
		search = `"` + match[1] + "${" + search + `}"`
	}
	return replacing(expr.Range(), search, "")
}

// These match the second argument of what withoutRegions writes, and give its environments and regions.
var (
	regionPattern = regexp.MustCompile(`^"/\(\^\|/\)(?:\(([^()]*)\)/)?\(([^()]*)\)//"$`)
	regionText    = regexp.MustCompile(`^"(?:([\w.-]+)/)?([\w.-]+)/"$`)
)

// respellings are the rewrites of a call that keep its shape.
func (f *file) respellings(expr hclsyntax.Expression, changes patches) []string {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	switch {
	case ok && call.Name == "dirname":
		return []string{"dirname(" + f.source(expr.Range(), changes) + ")"}
	case ok && (call.Name == "replace" && len(call.Args) == 3 || call.Name == "trimprefix" && len(call.Args) == 2):
		// An earlier move may have written this, and it now has more to take out.
		for _, form := range []*regexp.Regexp{regionPattern, regionText} {
			if match := form.FindStringSubmatch(f.Text(call.Args[1].Range())); match != nil {
				return f.withoutRegions(f.source(call.Args[0].Range(), changes), alternatives(match[1]), alternatives(match[2]))
			}
		}
	}
	return nil
}

// withoutRegions gives expressions that take the region out of a unit's path again, the narrowest first.
func (f *file) withoutRegions(source string, environments, regions []string) []string {
	var plain []string
	environments, regions = distinct(append(environments, path.Base(f.move.Environment))), distinct(append(regions, f.move.Regions...))
	if len(environments) == 1 && len(regions) == 1 {
		plain = append(plain, fmt.Sprintf("replace(%s, %s, %s)", source, edit.Quote(environments[0]+"/"+regions[0]+"/"), edit.Quote(environments[0]+"/")))
	}
	if len(regions) == 1 {
		plain = append(plain, fmt.Sprintf("trimprefix(%s, %s)", source, edit.Quote(regions[0]+"/")))
	}
	environment, region := anyOf(environments), anyOf(regions)
	call := func(pattern, replacement string) string {
		return fmt.Sprintf("replace(%s, %s, %s)", source, edit.Quote("/"+pattern+"/"), edit.Quote(replacement))
	}
	return append(plain, call("(^|/)"+environment+"/"+region+"/", "$1$2/"), call("(^|/)"+region+"/", "$1"), call(region+"[-_.]", ""))
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// replacements offers stand-ins for an expression whose operands cannot be repaired.
func (f *file) replacements(expr hclsyntax.Expression, changes patches, r role, v viewer) []patches {
	var offers []patches
	source, was := f.source(expr.Range(), changes), eval.Text(v.before(expr))
	if repaired, ok := f.patched(expr, changes); ok && r.kind != exact {
		if start, ok := v.matcher(r).respell(was, spelling{tail: eval.Text(v.after(repaired))}); ok {
			offers = append(offers, replacing(expr.Range(), `"`+start+"${"+source+`}"`, ""))
		}
	}
	literals := f.literals(expr, changes, r, v)
	if f.isOwn() && !tree.IsAbs(was) {
		offers = append(offers, literals...)
	}
	if _, isText := eval.String(v.before(expr)); isText {
		for _, stripped := range f.withoutRegions(source, nil, nil) {
			offers = append(offers, replacing(expr.Range(), stripped, NoteKept))
		}
	}
	return append(offers, literals...)
}
