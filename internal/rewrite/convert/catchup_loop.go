package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// loop is an input as overOwnList writes it:
//
//	job_arns = [for name in local.jobs : dependency["job_${name}"].outputs.arn]
type loop struct {
	ref    *syntax.Ref
	prefix string
	// elements are those of the list, if known says so.
	elements []string
	known    bool
}

// loopOf reads a reference to a dependency as part of a loop.
func loopOf(u *graph.Unit, ref *syntax.Ref) (loop, bool) {
	if len(ref.Parents) == 0 {
		return loop{}, false
	}
	index, ok := ref.Parents[len(ref.Parents)-1].(*hclsyntax.IndexExpr)
	if !ok {
		return loop{}, false
	}
	label, ok := index.Key.(*hclsyntax.TemplateExpr)
	if !ok || len(label.Parts) != 2 || hcl.ExprAsKeyword(label.Parts[1]) != "name" {
		return loop{}, false
	}
	prefix, err := eval.Constant(label.Parts[0])
	for _, parent := range ref.Parents {
		if over, ok := parent.(*hclsyntax.ForExpr); ok && err == nil && over.ValVar == "name" && over.CondExpr == nil {
			list := u.Own.Eval(over.CollExpr)
			known := eval.Known(list) && eval.Countable(list) && !eval.IsMapping(list)
			return loop{ref: ref, prefix: eval.Text(prefix), elements: eval.Texts(list), known: known}, true
		}
	}
	return loop{}, false
}

// mayRead reports whether a reference to a dependency could be to the block with a label.
func mayRead(u *graph.Unit, ref *syntax.Ref, label string) bool {
	l, ok := loopOf(u, ref)
	if !ok {
		return ref.Name(1) == label || ref.Name(1) == ""
	}
	element, has := strings.CutPrefix(label, l.prefix)
	return has && (!l.known || slices.Contains(l.elements, element))
}

func readsDependency(u *graph.Unit, label string) bool {
	return slices.ContainsFunc(u.Own.Layers(), func(layer *unit.Config) bool {
		return slices.ContainsFunc(layer.File.RefsTo("dependency"), func(ref *syntax.Ref) bool {
			return mayRead(u, ref, label)
		})
	})
}

// blocks gives the unit's dependency blocks that follow the loop's pattern, by their elements.
func (l loop) blocks(u *graph.Unit) map[string]unit.Dependency {
	blocks := map[string]unit.Dependency{}
	for _, d := range u.Dependencies {
		if element, has := strings.CutPrefix(d.Label, l.prefix); has && strings.Contains(d.Dir, element) {
			blocks[element] = d
		}
	}
	return blocks
}

// loopMends gives each loop a dependency block for every element of its list, and no others.
func (x *index) loopMends() []mend {
	var mends []mend
	for _, u := range x.graph.Units {
		if !x.mendable(u) {
			continue
		}
		for _, ref := range u.Own.File.RefsTo("dependency") {
			if l, ok := loopOf(u, ref); ok && l.known {
				mends = append(mends, x.mendsOf(u, l)...)
			}
		}
	}
	return mends
}

func (x *index) mendsOf(u *graph.Unit, l loop) []mend {
	var added []string
	var lags []Lag
	for _, element := range l.elements {
		label := l.prefix + element
		if slices.ContainsFunc(u.Dependencies, func(d unit.Dependency) bool { return d.Label == label }) ||
			slices.Contains(added, element) {
			continue
		}
		added = append(added, element)
		lags = append(lags, Lag{
			Owner: u.Dir, Subject: "dependency." + label, Summary: "No block for dependency." + label,
			Where: l.ref.Expr.SrcRange,
			Cause: fmt.Sprintf("The list has gained %q, which needs a dependency block.", element),
		})
	}
	var dropped []unit.Dependency
	blocks := l.blocks(u)
	for _, d := range u.Dependencies {
		element := strings.TrimPrefix(d.Label, l.prefix)
		if blocks[element].Block != d.Block || !isPlainBlock(u, d) || readsDependency(u, d.Label) {
			continue
		}
		dropped = append(dropped, d)
		lags = append(lags, Lag{
			Owner: u.Dir, Subject: "dependency." + d.Label, Summary: "Nothing reads dependency." + d.Label,
			Where: d.Block.DefRange(),
			Cause: fmt.Sprintf("The list has lost %q, and the unit still waits for it.", element),
		})
	}
	if len(lags) == 0 {
		return nil
	}
	follow := func(m *mender) error { return m.followList(x, u, l, added, dropped) }
	return []mend{{lags: lags, ways: []func(*mender) error{follow}}}
}

func (m *mender) followList(x *index, u *graph.Unit, l loop, added []string, dropped []unit.Dependency) error {
	var expected compare.Unit
	for _, d := range dropped {
		m.draft.File(u.Own.File.Path).Remove(d.Block.Range())
		expected.Dropped = append(expected.Dropped, d.Dir)
	}
	if err := m.draft.Flush(); err != nil {
		return err
	}
	file := emit.Unit(m.draft, u)
	for _, element := range added {
		producer, err := x.producerOfElement(u, l, element)
		if err != nil {
			return err
		}
		block := emit.Dependency{Label: l.prefix + element, Dir: producer.Dir}
		if x.options.Mocks {
			block.Mocks = x.mocksFor(u, block.Label, producer)
		}
		file.DependOn(block)
		expected.Producers = append(expected.Producers, producer.Dir)
	}
	file.Write()
	for name := range u.Module.Variables() {
		entry := emit.FindInput(u.Own.File, name)
		if entry != nil && slices.ContainsFunc(u.Own.File.RefsTo("dependency"), func(ref *syntax.Ref) bool {
			other, ok := loopOf(u, ref)
			return ok && other.prefix == l.prefix && entry.ValueExpr.Range().Overlaps(ref.Expr.SrcRange)
		}) {
			expected.Inputs = append(expected.Inputs, name)
		}
	}
	return m.record(plan.CatchUp, "Follow a list", "", compare.Expect{Units: map[string]compare.Unit{u.Dir: expected}})
}

// producerOfElement asks the lookup that the loop stands for, behind its bridge or in the history. Failing both, it
// goes by the paths of the other elements.
func (x *index) producerOfElement(u *graph.Unit, l loop, element string) (*graph.Unit, error) {
	lookup := l.lookupOf(u, element)
	if lookup == nil {
		lookup = l.lookupOf(x.recalled().Unit(u.Dir), element)
	}
	if lookup != nil && lookup.Problem != nil {
		return nil, cannotMend("Its lookup has no producer (%s). %s", lookup.Problem.Reason, lookup.Problem.Detail)
	}
	if lookup != nil {
		return lookup.Producer, nil
	}
	var dirs []string
	for other, d := range l.blocks(u) {
		// stage/jobs/clean gives stage/jobs/export.
		at := strings.LastIndex(d.Dir, other)
		dirs = union(dirs, []string{d.Dir[:at] + element + d.Dir[at+len(other):]})
	}
	if len(dirs) != 1 || x.graph.Unit(dirs[0]) == nil {
		return nil, cannotMend("No unit is where those of the other entries are. Add the unit, or add a dependency %q "+
			"block that names it.", l.prefix+element)
	}
	return x.graph.Unit(dirs[0]), nil
}

// lookupOf finds the block whose lookups are the loop's elements, and gives the lookup of one. It may give nil.
func (l loop) lookupOf(u *graph.Unit, wanted string) *graph.Lookup {
	byBlock := map[*module.Item][]*graph.Lookup{}
	for lookup := range u.Lookups() {
		byBlock[lookup.Reach.Block] = append(byBlock[lookup.Reach.Block], lookup)
	}
	blocks := l.blocks(u)
	for _, r := range u.Reaches {
		lookups := byBlock[r.Block]
		if len(lookups) != len(l.elements) {
			continue
		}
		var found *graph.Lookup
		fits, shown := true, false
		for i, lookup := range lookups {
			element := l.elements[i]
			if each := instanceOf(lookup); each.Repeat == module.ForEach {
				element = each.Key
			}
			if element == wanted {
				found = lookup
			}
			d, wired := blocks[element]
			if lookup.Producer == nil {
				fits = fits && !wired
				continue
			}
			fits = fits && (!wired || d.Dir == lookup.Producer.Dir)
			shown = shown || wired
		}
		// Where every element is new, only the name says that this is the loop's block.
		if fits && found != nil && (shown || l.prefix == identifier(r.Block.Name, "unit")+"_") {
			return found
		}
	}
	return nil
}

// instanceOf gives a lookup's own key, or that of the nearest call that is repeated.
func instanceOf(lookup *graph.Lookup) module.Each {
	each := lookup.Each
	for in := lookup.Reach.Instance; in != nil && each.Repeat == module.Single; in = in.Parent {
		each = in.Each
	}
	return each
}
