package convert

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// describe words a variable's description, after the producers that it has in all units. Nothing reads it back.
func (l *layout) describe(v *variable) string {
	origin := v.origins[0]
	producers, several := l.producersOf(v)
	name := strings.Join(strings.Fields(origin.site.name), " ")
	if agreed := agreedText(producers, l.index.placelessName); agreed != "" && !several {
		name = agreed
	}
	from := "the " + name + " unit."
	if several {
		from = "each " + name + " unit."
	}
	if origin.Output == "" {
		return "The outputs of " + from
	}
	own := agreedText(producers, func(u *graph.Unit) string {
		return l.index.outputDescription(u.Module, origin.Output, 0)
	})
	switch {
	case own == "" || l.index.namesEnvironment(own, origin.Output):
		return "The " + origin.Output + " output of " + from
	case several:
		return strings.TrimSuffix(own, ".") + ". One for " + from
	}
	return own
}

// producersOf lists the units that feed a variable, and reports whether it holds a value for each of several.
func (l *layout) producersOf(v *variable) (producers []*graph.Unit, several bool) {
	several = v.origins[0].site.form.Repeat != module.Single
	seen := map[*graph.Unit]bool{nil: true}
	for _, instance := range l.instances[v.dir] {
		value := l.feed(v, instance)
		if value.state != fed || instance.Run.Abstract {
			continue
		}
		several = several || value.value.repeat != module.Single
		for _, leaf := range value.value.leaves() {
			if leaf.lookup != nil && !seen[leaf.lookup.Producer] {
				seen[leaf.lookup.Producer] = true
				producers = append(producers, leaf.lookup.Producer)
			}
		}
	}
	return producers, several
}

// agreedText gives the text that all the units have, or else "".
func agreedText(units []*graph.Unit, textOf func(*graph.Unit) string) string {
	var texts []string
	for _, u := range units {
		texts = append(texts, textOf(u))
	}
	if texts = slices.Compact(texts); len(texts) == 1 {
		return texts[0]
	}
	return ""
}

// placelessName is a unit's name, or "" for one such as vpc-prod, which would not hold for the next environment.
func (x *index) placelessName(u *graph.Unit) string {
	name := x.unitName(u)
	if x.isPlace(name) || x.namesEnvironment(name, "") {
		return ""
	}
	return name
}

// outputDescription gives an output's description on one line. One that only re-exports module.vpc.id has that one's.
func (x *index) outputDescription(m *module.Module, name string, depth int) string {
	if m == nil || m.Outputs()[name] == nil || depth > module.MaxCallDepth {
		return ""
	}
	output := m.Outputs()[name]
	if text, _ := syntax.Literal(output.Expr("description")); text != "" {
		return strings.Join(strings.Fields(text), " ")
	}
	names := strings.Split(output.Source("value"), ".")
	if len(names) != 3 || names[0] != "module" {
		return ""
	}
	if call := m.Call(names[1]); call != nil && call.Dir != "" {
		return x.outputDescription(x.graph.Loader.Load(call.Dir), names[2], depth+1)
	}
	return ""
}

// namesEnvironment reports whether a text names an environment. In that of the output stage_name, "stage" is none.
func (x *index) namesEnvironment(text, output string) bool {
	names := append(wordsOf(text), strings.Fields(strings.ToLower(strings.TrimSuffix(text, ".")))...)
	return slices.ContainsFunc(names, func(word string) bool {
		return x.isEnvironment(word) && !slices.Contains(wordsOf(output), word)
	})
}
