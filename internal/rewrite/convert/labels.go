package convert

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// vagueNames say whom a unit serves, and leave it to the directory above to say what it is.
var vagueNames = []string{"app", "application", "api", "web", "main", "default", "primary", "this"}

// newLabel names a block after its producer: for network/vpc, that is vpc, network_vpc or vpc_outputs.
func (w *wiring) newLabel(producer *graph.Unit, wanted string) string {
	name := identifier(w.index.unitName(producer), "unit")
	var candidates []string
	if configured := w.index.graph.Options.Config.LabelFor(producer.Dir, producer.ModuleDir()); configured != "" {
		candidates = append(candidates, configured)
	}
	hasBlock := slices.ContainsFunc(w.unit.Dependencies, func(d unit.Dependency) bool {
		return d.Label == name && d.Dir == producer.Dir
	})
	if hasBlock && w.labelTaken(name) {
		// The unit's own block for this producer cannot be used, as where it has enabled = false.
		return spell.FreeName(w.labelTaken, append(candidates, name+"_outputs")...)
	}
	if wanted != "" {
		candidates = append(candidates, wanted)
	}
	switch {
	case w.crosses(producer, name):
		candidates = append(candidates, w.producers.subjects[producer]...)
	case !w.namesake(producer) && !w.needsGroup(producer) && !w.inOtherPlace(producer):
		candidates = append(candidates, name)
	}
	return spell.FreeName(w.labelTaken, append(candidates, w.longLabel(producer), name+"_outputs")...)
}

// longLabel is network_vpc for network/vpc, and common_prod for src/common/prod.
func (w *wiring) longLabel(producer *graph.Unit) string {
	dir := w.index.namingDir(producer.Dir)
	if dir != producer.Dir && !w.needsGroup(producer) {
		return identifier(tree.Rel(path.Dir(dir), producer.Dir), "unit")
	}
	return joined(identifier(path.Base(path.Dir(dir)), "unit"), identifier(path.Base(dir), "unit"))
}

// inOtherPlace reports whether a unit such as src/app/dev reads src/common/prod, which its label must not hide.
func (w *wiring) inOtherPlace(producer *graph.Unit) bool {
	below := strings.TrimPrefix(producer.Dir, w.index.namingDir(producer.Dir))
	own := strings.Split(w.unit.Dir, "/")
	return slices.ContainsFunc(strings.Split(below, "/"), func(name string) bool {
		return w.index.isEnvironment(name) && !slices.Contains(own, name)
	})
}

// namesake reports whether a producer has the name of the unit itself, or of another that it reads.
func (w *wiring) namesake(producer *graph.Unit) bool {
	name := w.index.unitName(producer)
	return w.index.unitName(w.unit) == name || w.producers.named[name] > 1
}

// needsGroup reports whether it is the directory above that says what a producer is, as in iam-roles/app.
func (w *wiring) needsGroup(producer *graph.Unit) bool {
	dir := w.index.namingDir(producer.Dir)
	name, group, runs := path.Base(dir), path.Base(path.Dir(dir)), ""
	if !tree.Within(dir, producer.ModuleDir()) {
		runs = path.Base(producer.ModuleDir())
	}
	if w.index.isPlace(group) || shareWord(name, group) || shareWord(name, runs) {
		return false
	}
	readAs := func(matches func(lookup string) bool) bool {
		return slices.ContainsFunc(w.producers.leaves[producer], func(leaf inputValue) bool {
			return matches(leaf.slot.site.name)
		})
	}
	if slices.Contains(vagueNames, name) && !tree.Within(path.Dir(dir), w.unit.Dir) {
		return true
	}
	// The module's authors call network/vpc "vpc" themselves.
	if readAs(func(lookup string) bool { return lookup == identifier(name, "unit") }) {
		return false
	}
	return shareWord(group, runs) || readAs(func(lookup string) bool { return shareWord(group, lookup) })
}

// crosses reports whether the inputs that go by a name come from another producer. Labelled vpc, this one would give
//
//	vpc_id  = dependency.network.outputs.id
//	peer_id = dependency.vpc.outputs.id
func (w *wiring) crosses(producer *graph.Unit, name string) bool {
	goesByName := func(subject string) bool { return strings.HasPrefix(subject+"_", name+"_") }
	if slices.ContainsFunc(w.producers.subjects[producer], goesByName) {
		return false
	}
	for other, subjects := range w.producers.subjects {
		if slices.ContainsFunc(subjects, goesByName) && !shareWord(name, w.index.unitName(other)) {
			return true
		}
	}
	return false
}
