package convert

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// exposure is what a new input of one unit would do to the units that read its config.
type exposure struct {
	// heirs would get the input too.
	heirs []*graph.Unit
	// problem is set where it would change something else.
	problem *graph.Problem
}

func (a *Analysis) readersOf(u *graph.Unit) []*graph.Unit {
	if a.readers == nil {
		a.readers = map[string][]*graph.Unit{}
		for _, reader := range a.graph.Units {
			for _, config := range reader.ReadConfigs() {
				if read := a.graph.Unit(config.Dir); read != nil && read != reader && read.Own.File == config.File {
					a.readers[config.Dir] = append(a.readers[config.Dir], reader)
				}
			}
		}
	}
	return a.readers[u.Dir]
}

// sharedConfigProblem says what else would change if a unit gained a dependency block and inputs.
func (a *Analysis) sharedConfigProblem(r *reach) *graph.Problem {
	u := r.Unit
	if len(u.Includers) > 0 {
		return graph.Problemf(graph.SharedConfig, "%s includes %s, and would inherit its dependency blocks and inputs. Move what the two share into a file that both include.",
			u.Includers[0].Dir, u.Own.File.Path)
	}
	if ref := allDependencies(u); ref != nil && slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool {
		return !slices.ContainsFunc(u.Dependencies, func(d unit.Dependency) bool { return lookup.Producer != nil && d.Dir == lookup.Producer.Dir })
	}) {
		return graph.Problemf(graph.SharedConfig, "%s reads all dependency blocks at once, and would take in a new one. Name the blocks that it means.", position(ref.Expr.SrcRange))
	}
	return a.exposureOf(u).problem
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

// exposureOf gives a unit one more input, and evaluates its readers again.
func (a *Analysis) exposureOf(u *graph.Unit) exposure {
	found, done := a.exposures[u]
	if done || len(a.readersOf(u)) == 0 {
		return found
	}
	trial := edit.NewSession(a.graph.Tree, a.graph.Syntax)
	trial.File(u.Own.File.Path).AddInputs(probe + ` = "` + probe + `"`)
	if trial.Flush() != nil {
		return found
	}
	for _, reader := range a.readersOf(u) {
		after := a.graph.UnitLoader(reader.Dir).Over(trial.Tree()).Load(reader.Own.File.Path)
		if inputs, _ := eval.Fields(after.Inputs); !inputs[probe].IsNull() {
			found.heirs = append(found.heirs, reader)
		}
		if found.problem == nil && !maps.Equal(givenToTerraform(reader.Unit), givenToTerraform(after)) {
			found.problem = graph.Problemf(graph.SharedConfig, "%s reads the inputs of this unit as a whole, so a new one would change its plan. Have it read only the inputs that it needs.", reader.Own.File.Path)
		}
	}
	a.exposures[u] = found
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

// checkHeirs keeps the lookups whose new input would also reach a unit that needs the variable unset, or set otherwise.
func (l *layout) checkHeirs(u *graph.Unit, p *port, value feed) {
	if !slices.ContainsFunc(value.reaches, (*reach).wanted) {
		return
	}
	for _, heir := range l.exposureOf(u).heirs {
		for _, other := range l.ports[heir.ModuleDir()] {
			theirs := l.feed(other, heir.Root)
			waits := l.inScope(u) && slices.ContainsFunc(theirs.reaches, func(r *reach) bool { return !r.Converted && !l.convertsNow(r) })
			if other.name == p.name && (theirs.state == withheld || waits) {
				l.keep(value.reaches, graph.Problemf(graph.SharedConfig, "%s takes over the inputs of this unit, and would get %s from here. Convert it first or in the same run, or have it take only the inputs that it needs.",
					heir.Dir, p.name))
			}
		}
	}
}
