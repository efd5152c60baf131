package convert

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// copiedWiring is some inputs of a sibling, with their dependency blocks as a new unit needs them.
type copiedWiring struct {
	inputs []emit.Input
	// producers holds the directories by label.
	producers map[string]string
}

// siblingMends wires a new unit as the others of its module are, where the history cannot say how.
func (x *index) siblingMends() []mend {
	var mends []mend
	for _, suspect := range x.suspects() {
		u := suspect.unit
		unset := slices.DeleteFunc(slices.Clone(suspect.inputs), func(name string) bool {
			_, set := u.Vars.Set[name]
			return set
		})
		copied := x.agreedWiring(u, unset)
		if copied == nil {
			continue
		}
		var lags []Lag
		for _, name := range unset {
			lags = append(lags, finishedLag(u, name))
		}
		wire := func(m *mender) error { return m.copyWiring(u, copied) }
		mends = append(mends, mend{lags: lags, ways: []func(*mender) error{wire}})
	}
	return mends
}

// agreedWiring gives the wiring that every sibling which is like the unit would give it, or nil.
func (x *index) agreedWiring(u *graph.Unit, names []string) *copiedWiring {
	if len(names) == 0 {
		return nil
	}
	var agreed *copiedWiring
	for _, sibling := range x.runners[u.Module.Dir] {
		copied := x.wiringLike(sibling, u, names)
		switch {
		case copied == nil:
		case agreed == nil:
			agreed = copied
		case !slices.Equal(agreed.inputs, copied.inputs) || !maps.Equal(agreed.producers, copied.producers):
			return nil
		}
	}
	return agreed
}

// wiringLike gives a sibling's wiring, unless anything suggests that the unit's lookups would have read other units.
func (x *index) wiringLike(sibling, u *graph.Unit, names []string) *copiedWiring {
	copied := &copiedWiring{producers: map[string]string{}}
	for _, name := range names {
		if !setsFromDependency(sibling, name) || !x.likeOurs(u.Module, name) {
			return nil
		}
		entry := emit.FindInput(sibling.Own.File, name)
		// The length of a list, and whether it is empty, are each unit's own.
		if entry == nil || plainOutput(entry.ValueExpr, nil) == "" {
			return nil
		}
		label := syntax.RefsIn(entry.ValueExpr)[0].Name(1)
		i := slices.IndexFunc(sibling.Dependencies, func(d unit.Dependency) bool { return d.Label == label })
		if i < 0 || !isPlainBlock(sibling, sibling.Dependencies[i]) {
			return nil
		}
		theirs := sibling.Dependencies[i].Dir
		ours := path.Join(u.Dir, tree.Rel(sibling.Dir, theirs))
		taken := slices.ContainsFunc(u.Dependencies, func(d unit.Dependency) bool { return d.Label == label })
		if taken || x.graph.Unit(ours) == nil || !followsInputs(sibling, u, theirs, ours) {
			return nil
		}
		copied.producers[label] = ours
		value := sibling.Own.File.Text(entry.ValueExpr.Range())
		copied.inputs = append(copied.inputs, emit.Input{Name: name, Value: value})
	}
	return copied
}

// followsInputs reports whether two producers differ just as their readers' inputs do: env = "stage" and env = "dev"
// go with stage/kms and dev/kms. An input that nothing reads any more was there for a lookup, so it may differ in no
// other way.
func followsInputs(sibling, u *graph.Unit, theirs, ours string) bool {
	names := slices.Concat(slices.Collect(maps.Keys(sibling.Vars.Set)), slices.Collect(maps.Keys(u.Vars.Set)))
	slices.Sort(names)
	expected := theirs
	for _, name := range slices.Compact(names) {
		was, now := valueOf(sibling, name), valueOf(u, name)
		if eval.Fingerprint(was) == eval.Fingerprint(now) || setsFromDependency(sibling, name) {
			continue
		}
		from, isText := eval.String(was)
		switch {
		case isText && from != "" && strings.Contains(theirs, from):
			expected = strings.ReplaceAll(expected, from, eval.Text(now))
		case len(u.Module.Uses("var", name)) == 0:
			return false
		}
	}
	return expected == ours
}

// valueOf gives what a unit sets a variable to, or else its default.
func valueOf(u *graph.Unit, name string) cty.Value {
	if assignment, set := u.Vars.Set[name]; set {
		return assignment.Value
	}
	value, _ := u.Root.Var(name)
	return value
}

func (m *mender) copyWiring(u *graph.Unit, copied *copiedWiring) error {
	var expected compare.Unit
	file := emit.Unit(m.draft, u)
	for label, dir := range copied.producers {
		file.DependOn(emit.Dependency{Label: label, Dir: dir})
		expected.Producers = append(expected.Producers, dir)
	}
	for _, in := range copied.inputs {
		file.SetInput(in)
		expected.Inputs = append(expected.Inputs, in.Name)
	}
	file.Write()
	return m.record(plan.CatchUp, "Wire a unit", "", compare.Expect{Units: map[string]compare.Unit{u.Dir: expected}})
}
