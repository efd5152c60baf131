package move

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// checkUnknownProducers finds the dependencies that may name a unit which moves, and that no spelling can make follow:
//
//	config_path = "../../${get_env("PEER")}/vpc"
func checkUnknownProducers(m *mapping) diag.List {
	var problems diag.List
	for _, u := range m.graph.Units {
		for _, written := range unknownProducers(u) {
			if problem, found := doubtOfProducer(m, u, written.Text); found {
				problems = append(problems, problem.At(written.Expr.Range()))
			}
		}
	}
	return problems
}

func unknownProducers(u *graph.Unit) []unit.Setting {
	var all []unit.Setting
	for _, dependency := range u.Dependencies {
		if !dependency.Disabled {
			all = append(all, dependency.Path)
		}
	}
	for _, order := range u.Order {
		all = append(all, order.Path)
	}
	return slices.DeleteFunc(all, func(written unit.Setting) bool { return eval.KnownText(written.Text) })
}

func doubtOfProducer(m *mapping, u *graph.Unit, text string) (diag.Diagnostic, bool) {
	if rest, startsUnknown := eval.CutSymbol(text); startsUnknown {
		// What follows an unknown directory is judged with the other paths.
		return diag.Warnf("unknown-producer", "A dependency is not known",
			"%s was left as it is. If it is a relative path, or names a unit that moves, change it where it is set.",
			eval.Show(text)), rest == "" && m.Moves(u.Dir) && len(eval.Leaves(text, eval.EnvVariable)) > 0
	}
	name := m.Before.Join(u.Dir, text)
	for _, other := range m.units {
		if other != u && mayBe(name, other.Dir) && !followsProducer(m, name, other) {
			return diag.Errorf("unknown-producer", "A dependency may name a unit that moves",
				"%s depends on %s, which may be %s, and no one path leads to every unit that it may be. "+
					"Write the paths out, as in a map with an entry for each, %s.",
				u.Dir, eval.Show(name), other.Dir, m.runAgain()), true
		}
	}
	return diag.Diagnostic{}, false
}

// mayBe reports whether a path could name a directory, if each unknown in it is part of one name.
func mayBe(name, dir string) bool {
	return slices.EqualFunc(strings.Split(name, "/"), strings.Split(dir, "/"), eval.CouldEqual)
}

// followsProducer reports whether the repair of a partly unknown path leads to where a unit goes.
func followsProducer(m *mapping, name string, producer *graph.Unit) bool {
	if mayBe(m.Path(name), m.Path(producer.Dir)) {
		return true
	}
	// "../${get_env("PRODUCER")}" is taken to go into the region, with the units that it may name.
	if m.Hint == nil || !tree.Within(m.Hint.Environment, name) {
		return false
	}
	first, _, _ := strings.Cut(tree.Rel(m.Hint.Environment, name), "/")
	return !eval.KnownText(first)
}
