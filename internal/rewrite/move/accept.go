package move

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
)

// Values says what becomes of the values that are made of a directory's path. Its JSON is a contract.
type Values struct {
	// Permanent are those that a repair keeps for good.
	Permanent []Permanent `json:"permanent_repairs,omitempty"`
	// Accepted are those that follow the move.
	Accepted []Accepted `json:"accepted,omitempty"`
}

// Permanent is a value that is kept for good.
type Permanent struct {
	Name string `json:"name"`
	// Files hold the repairs, and are named as they are after the move.
	Files []string `json:"files"`
	// Acceptable says that --accept NAME avoids them. It is false for a part of where a state is.
	Acceptable bool `json:"acceptable"`
}

// Accepted is a value that follows the move.
type Accepted struct {
	Name string `json:"name"`
	// Units are those in which it changes, as they are named after the move.
	Units []string `json:"units"`
}

// values gathers the permanent repairs and the accepted changes, by name.
func (a attempt) values(m *mapping) Values {
	type kept struct {
		name       string
		acceptable bool
	}
	files := map[kept][]string{}
	for _, p := range slices.Concat(a.edits.repairs.Permanent, a.proven.writtenOut) {
		key := kept{p.Name, !p.IsBackend}
		files[key] = append(files[key], m.Path(p.File))
	}
	var values Values
	for key, names := range files {
		values.Permanent = append(values.Permanent, Permanent{key.name, distinct(names), key.acceptable})
	}
	slices.SortFunc(values.Permanent, func(a, b Permanent) int {
		// A generate block may hold both a value and a state key.
		if a.Name == b.Name && a.Acceptable {
			return -1
		}
		return cmp.Or(strings.Compare(a.Name, b.Name), 1)
	})

	units := map[string][]string{}
	if a.proven.pinned != nil {
		for _, d := range a.proven.pinned.Accepted {
			units[d.Value] = append(units[d.Value], m.Path(d.Dir))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		values.Accepted = append(values.Accepted, Accepted{name, distinct(units[name])})
	}
	return values
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// namesState matches what people may call the place of a state.
var namesState = regexp.MustCompile(`^(remote_state|terraform\.(backend|cloud)|backend|state|key)(\.|$)`)

// refuseStateNames refuses the names of a backend's settings.
func refuseStateNames(m *mapping, accept []string) diag.List {
	var problems diag.List
	for _, name := range accept {
		if namesState.MatchString(name) {
			problems = append(problems, diag.Errorf("accept", "A state key cannot be accepted",
				"With %s changed, a unit would find no state, and plan to create everything. A pin holds its key "+
					"until tfrewire state move has copied the state. Leave that name out, %s.", name, m.runAgain()))
		}
	}
	return problems
}

// checkAccepted refuses a name that stands for no value which the move would change. It may be mistyped, and the
// repair that it was meant to avoid is permanent.
func (a attempt) checkAccepted(m *mapping, accept []string) diag.List {
	if len(accept) == 0 || a.proven.pinned == nil {
		return nil
	}
	names := slices.Clone(a.edits.repairs.Spared)
	for _, d := range slices.Concat(a.proven.pinned.Accepted, a.proven.differences) {
		names = append(names, d.Value)
	}
	for _, p := range a.values(m).Permanent {
		if p.Acceptable && !compare.Accepted(accept).Has(p.Name) {
			names = append(names, p.Name)
		}
	}
	names = slices.DeleteFunc(distinct(names), func(name string) bool { return name == "" })
	choice := "It changes none that can be accepted. Leave the name out"
	if len(names) > 0 {
		choice = "It changes " + strings.Join(names, ", ") + ". Accept one of those, or leave the name out"
	}
	var problems diag.List
	for _, name := range distinct(accept) {
		if !slices.ContainsFunc(names, compare.Accepted{name}.Has) {
			problems = append(problems, diag.Errorf("accept", "Nothing to accept by that name",
				"The move changes no value called %q. %s, %s.", name, choice, m.runAgain()))
		}
	}
	return problems
}
