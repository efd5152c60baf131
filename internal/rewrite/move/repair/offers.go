package repair

import (
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// failure is an expression that, with the patches so far, does not keep its role for one viewer.
// Its methods offer repairs that may hold for that viewer, best first. None of them is trusted.
type failure struct {
	file    *file
	expr    hclsyntax.Expression
	changes patches
	role    role
	viewer  viewer
}

// choose takes the first offer that holds for all viewers, or else gives each the one that holds for it.
func choose(g goal, expr hclsyntax.Expression, changes patches, offers func(failure) []patches) patches {
	f := g.file
	failing := g.failing(expr, changes)
	if len(failing) == 0 {
		return nil
	}
	offersFor := func(v viewer) []patches { return offers(failure{f, expr, changes, g.role, v}) }
	for _, offer := range offersFor(failing[0]) {
		if len(offer) > 0 && (f.isOwn() || !offer[0].particular) && g.holds(expr, offer) {
			return offer
		}
	}

	own := map[*view]string{}
	combined := patch{Edit: edit.At(expr.Range(), "")}
	for _, v := range failing {
		offered := offersFor(v)
		i := slices.IndexFunc(offered, func(offer patches) bool {
			return len(offer) > 0 && g.only(v).holds(expr, offer)
		})
		if i < 0 {
			return nil
		}
		own[v.view] = f.source(expr.Range(), offered[i])
		for _, p := range offered[i] {
			combined.note = max(combined.note, p.note)
			combined.tables = append(combined.tables, p.tables...)
		}
	}
	// A unit's own input says it better than a table of units in a shared file.
	differ := len(distinct(slices.Collect(maps.Values(own)))) > 1
	if g.role.input && !g.role.IsPath() && !startsPath(expr, failing) && differ {
		return nil
	}
	combined.Text = byUnit(f, own, f.source(expr.Range(), changes))
	if !g.holds(expr, patches{combined}) {
		return nil
	}
	return patches{combined}
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// replacements offers stand-ins for an expression whose operands cannot be repaired.
func (c failure) replacements() []patches {
	var offers []patches
	v, where := c.viewer, c.expr.Range()
	source, was := c.file.source(where, c.changes), v.before(c.expr)
	if repaired, ok := c.file.patched(c.expr, c.changes); ok && c.role.Kind != paths.Exact {
		// config_path = values.vpc becomes "../${values.vpc}".
		now := spelling{tail: eval.Text(v.after(repaired))}
		if start, ok := v.matcher(c.role).respell(eval.Text(was), now); ok {
			offers = append(offers, replacing(where, `"`+start+"${"+source+`}"`, ""))
		}
	}
	literals := c.literals()
	if c.file.isOwn() && !tree.IsAbs(eval.Text(was)) {
		offers = append(offers, literals...)
	}
	if _, isText := eval.String(was); isText {
		for _, undone := range v.undoings(source) {
			offers = append(offers, replacing(where, undone, NoteKept(v.move)))
		}
	}
	return append(offers, literals...)
}

// literals offers the value itself, written out, where it depends on nothing but the unit's place.
func (c failure) literals() []patches {
	v := c.viewer
	was := v.before(c.expr)
	if !eval.Known(was) || !v.dependsOnlyOnPlace(c.expr, 0) {
		return nil
	}
	source := v.literal(was, c.role)
	if source == "" {
		return nil
	}
	written := replacing(c.expr.Range(), source, "")
	if !c.role.IsPath() {
		written[0].note = NoteKept(v.move)
		written[0].particular = true
	}
	return []patches{written}
}

// These match the second argument of what withoutRegions writes, and give its environments and regions.
var (
	regionPattern = regexp.MustCompile(`^"/\(\^\|/\)(?:\(([^()]*)\)/)?\(([^()]*)\)//"$`)
	regionText    = regexp.MustCompile(`^"(?:([\w.-]+)/)?([\w.-]+)/"$`)
)

// respellings are the rewrites of a call that keep its shape.
func respellings(f *file, expr hclsyntax.Expression, changes patches) []string {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	switch {
	case !ok:
	case call.Name == "dirname":
		// dirname(get_terragrunt_dir()) needs one more dirname in a unit that goes one level down.
		return []string{"dirname(" + f.source(expr.Range(), changes) + ")"}
	case f.move.Hint == nil:
	case call.Name == "replace" && len(call.Args) == 3, call.Name == "trimprefix" && len(call.Args) == 2:
		// An earlier move wrote trimprefix(path_relative_to_include(), "us-east-1/"), and there is more to take out.
		for _, form := range []*regexp.Regexp{regionPattern, regionText} {
			if match := form.FindStringSubmatch(f.Text(call.Args[1].Range())); match != nil {
				subject := f.source(call.Args[0].Range(), changes)
				return withoutRegions(f.move.Hint, subject, alternatives(match[1]), alternatives(match[2]))
			}
		}
	}
	return nil
}
