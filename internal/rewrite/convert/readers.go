package convert

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// inputEffect is what a new input of one unit would do to the units that read its config.
type inputEffect struct {
	// inheritors would get the input too.
	inheritors []*graph.Unit
	// problem is set where it would change something else.
	problem *graph.Problem
}

func (x *index) readersOf(u *graph.Unit) []*graph.Unit { return x.readers[u.Dir] }

// sharedConfigProblem says what else would change if a unit gained a dependency block and inputs.
func (x *index) sharedConfigProblem(r *reach) *graph.Problem {
	u := r.Unit
	if len(u.Includers) > 0 {
		return graph.Problemf(SharedConfig,
			"%s includes %s, and would inherit its dependency blocks and inputs. "+
				"Move what the two share into a file that both include.",
			u.Includers[0].Dir, u.Own.File.Path)
	}
	// inputs = { for name, d in dependency : name => d.outputs }
	if ref := allDependencies(u); ref != nil && slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool {
		return !slices.ContainsFunc(u.Dependencies, func(d unit.Dependency) bool {
			return lookup.Producer != nil && d.Dir == lookup.Producer.Dir
		})
	}) {
		return graph.Problemf(SharedConfig,
			"%s reads all dependency blocks at once, and would take in a new one. Name the blocks that it means.",
			position(ref.Expr.SrcRange))
	}
	return x.inputEffectOf(u).problem
}

// allDependencies finds a reference to a unit's dependency blocks as a whole, or gives nil.
func allDependencies(u *graph.Unit) *syntax.Ref {
	for _, layer := range u.Own.Layers() {
		for _, ref := range layer.File.RefsTo("dependency") {
			if len(ref.Chain(1).Steps) == 0 {
				return ref
			}
		}
	}
	return nil
}

// probe is the name of an input that is tried out, and never written.
const probe = "tfrewire_probe"

// inputEffectOf gives a unit one more input, and evaluates its readers again.
func (x *index) inputEffectOf(u *graph.Unit) inputEffect {
	found, done := x.inputEffects[u]
	if done || len(x.readersOf(u)) == 0 {
		return found
	}
	trial := draft.New(x.graph)
	emit.Unit(trial, u).SetInput(emit.Input{Name: probe, Value: spell.Quote(probe)}).Write()
	if trial.Flush() != nil {
		return found
	}
	for _, reader := range x.readersOf(u) {
		after := x.graph.UnitLoader(reader.Dir).Over(trial.Tree()).Load(reader.Own.File.Path)
		if inputs, _ := eval.Fields(after.Inputs); !inputs[probe].IsNull() {
			found.inheritors = append(found.inheritors, reader)
		}
		if found.problem == nil && !maps.Equal(givenToTerraform(reader.Unit), givenToTerraform(after)) {
			found.problem = graph.Problemf(SharedConfig,
				"%s reads the inputs of this unit as a whole, so a new one would change its plan. "+
					"Have it read only the inputs that it needs.", reader.Own.File.Path)
		}
	}
	x.inputEffects[u] = found
	return found
}

// givenToTerraform fingerprints a unit's inputs, but for the probe, and its generated files.
func givenToTerraform(u *unit.Unit) map[string]string {
	given := map[string]string{}
	inputs, _ := eval.Fields(u.Inputs)
	for name, value := range inputs {
		given[name] = eval.Fingerprint(value)
	}
	delete(given, probe)
	for _, generate := range u.Generates {
		given["./"+generate.Path] = generate.Contents.Text
	}
	return given
}
