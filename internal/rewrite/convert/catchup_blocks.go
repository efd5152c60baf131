package convert

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// isPlainBlock reports whether a dependency block says no more than one that a conversion writes.
func isPlainBlock(u *graph.Unit, d unit.Dependency) bool {
	return d.In == u.Own && (len(d.Attributes) == 1 || len(d.Attributes) == 3 && hasOurMocks(u, d))
}

func hasOurMocks(u *graph.Unit, d unit.Dependency) bool {
	mocks := d.Block.Body.Attributes["mock_outputs"]
	if mocks == nil || d.In != u.Own {
		return false
	}
	_, writtenOut := mocks.Expr.(*hclsyntax.ObjectConsExpr)
	commands := eval.Texts(d.In.Attribute(d.Block.Body, "mock_outputs_allowed_terraform_commands"))
	return writtenOut && slices.Equal(commands, emit.MockCommands)
}

// tidyDependencies follows a mend's new inputs: a block that they no longer read goes, and mocks gain their outputs.
func (m *mender) tidyDependencies(before *graph.Graph) error {
	units, edited := map[string]compare.Unit{}, map[string]bool{}
	for _, u := range m.draft.Graph().Units {
		was := before.Unit(u.Dir)
		if was == nil || u.Broken != nil || slices.Equal(was.Own.File.Src, u.Own.File.Src) {
			continue
		}
		edited[u.Dir] = true
		for _, d := range u.Dependencies {
			if isPlainBlock(u, d) && readsDependency(was, d.Label) && !readsDependency(u, d.Label) {
				m.draft.File(u.Own.File.Path).Remove(d.Block.Range())
				units[u.Dir] = compare.Unit{Dropped: append(units[u.Dir].Dropped, d.Dir)}
			}
		}
	}
	if err := m.record(plan.CatchUp, "Drop dependencies", "", compare.Expect{Units: units}); err != nil {
		return err
	}
	isEdited := func(u *graph.Unit) bool { return edited[u.Dir] }
	return m.mock(m.options, isEdited, func(u *graph.Unit, label string) bool {
		// A new block gets mocks if the unit's others have them.
		was := before.Unit(u.Dir)
		isOld := slices.ContainsFunc(was.Dependencies, func(d unit.Dependency) bool { return d.Label == label })
		isMocked := func(d unit.Dependency) bool { return hasOurMocks(was, d) }
		return !isOld && slices.ContainsFunc(was.Dependencies, isMocked)
	})
}

// mock completes the mocks that earlier runs wrote in some units, and gives them to the blocks that are to have them.
func (s *steps) mock(options Options, chosen func(*graph.Unit) bool, wanted func(*graph.Unit, string) bool) error {
	x := newIndex(s.draft.Graph(), options)
	units := map[string]compare.Unit{}
	for _, u := range x.graph.Units {
		if !chosen(u) || !x.mendable(u) {
			continue
		}
		for _, d := range u.Dependencies {
			if missing := x.missingMocks(u, d, wanted(u, d.Label)); len(missing) > 0 {
				doc := s.draft.File(u.Own.File.Path)
				emit.AddMocks(doc, syntax.Blocks(doc.Body(), "dependency", d.Label)[0], missing)
				units[u.Dir] = compare.Unit{Mocked: append(units[u.Dir].Mocked, d.Label)}
			}
		}
	}
	return s.record(plan.Mock, "Mock the dependencies of "+words.Count(len(units), "unit"),
		"init, validate and output now work before the producers are applied.\nA plan never uses the mocks.",
		compare.Expect{Units: units})
}

func (x *index) missingMocks(u *graph.Unit, d unit.Dependency, wanted bool) map[string]cty.Type {
	producer := x.graph.Unit(d.Dir)
	if producer == nil || !isPlainBlock(u, d) {
		return nil
	}
	if !hasOurMocks(u, d) && (!wanted || !x.feedsOnlyOurs(u, d.Label)) {
		return nil
	}
	mocks := x.mocksFor(u, d.Label, producer)
	if existing := d.Attributes["mock_outputs"]; existing != nil {
		maps.DeleteFunc(mocks, func(name string, _ cty.Type) bool { return syntax.Entry(existing.Expr, name) != nil })
	}
	return mocks
}

// feedsOnlyOurs reports whether nothing reads a block but the inputs that a conversion could have written.
func (x *index) feedsOnlyOurs(u *graph.Unit, label string) bool {
	names := slices.Collect(maps.Keys(u.Module.Variables()))
	return !slices.ContainsFunc(u.Own.File.RefsTo("dependency"), func(ref *syntax.Ref) bool {
		return mayRead(u, ref, label) && !slices.ContainsFunc(names, func(name string) bool {
			entry := emit.FindInput(u.Own.File, name)
			return entry != nil && entry.ValueExpr.Range().Overlaps(ref.Expr.SrcRange) && x.likeOurs(u.Module, name)
		})
	})
}

// mocksFor gives the types of the outputs that a unit takes from a dependency.
func (x *index) mocksFor(u *graph.Unit, label string, producer *graph.Unit) map[string]cty.Type {
	mocks := map[string]cty.Type{}
	for _, ref := range u.Own.File.RefsTo("dependency") {
		if !mayRead(u, ref, label) {
			continue
		}
		names, whole := outputsTaken(ref)
		if whole {
			names, _ = x.types.Names(producer)
		}
		for _, name := range names {
			mocks[name], _ = x.types.Output(producer, name).Shape.Constraint()
		}
	}
	return mocks
}
