package verify

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// secrets holds the JSON of values that must not be shown, even where a plan has lost their mark: remote state
// and inputs both strip it, and a provider may copy a value to another attribute.
type secrets map[string]bool

// shortestFragment is the length from which a secret is also looked for inside other values.
const shortestFragment = 4

func (s secrets) add(value leaves, tops ...string) {
	for path, text := range value {
		telling := !slices.Contains([]string{"null", "true", "false", `""`, "[]", "{}", noteUnknown}, text)
		if telling && slices.ContainsFunc(tops, func(top string) bool { return below(top, path) }) {
			s[text] = true
		}
	}
}

func (s secrets) addMarked(plan *document) {
	for _, p := range plan.changes() {
		s.add(p.before, p.wasSensitive...)
		s.add(p.after, p.sensitive...)
	}
	for name, variable := range plan.Variables {
		if plan.Configuration.RootModule.Variables[name].Sensitive {
			s.add(flatten(variable.Value), "")
		}
	}
	eachResource(plan.PriorState.Values.RootModule, func(resource *tfjson.StateResource) {
		var mask any
		if json.Unmarshal(resource.SensitiveValues, &mask) == nil {
			s.add(flatten(resource.AttributeValues), marked(mask)...)
		}
	})
}

// addRead adds what the unit reads from a sensitive output of a producer, or from a sops file.
func (s secrets) addRead(g *graph.Graph, u *graph.Unit, plan *document) {
	var names []string
	var origins []eval.Origin
	for _, producer := range producersOf(g, u) {
		if sensitive := sensitiveOutputs(producer); len(sensitive) > 0 {
			names, origins = append(names, sensitive...), append(origins, unit.OutputsOrigin(producer.Dir))
		}
	}
	eachResource(plan.PriorState.Values.RootModule, func(resource *tfjson.StateResource) {
		if resource.Type == module.RemoteState {
			s.add(flatten(resource.AttributeValues["outputs"]), names...)
		}
	})
	for name, variable := range plan.Variables {
		given := u.Vars.Rest
		if assignment, ok := u.Vars.Set[name]; ok {
			given = assignment.Value
		}
		for _, origin := range eval.Origins(given) {
			if origin.Kind == eval.Secret || slices.Contains(origins, origin) && !readsOnlyPlain(u, name, names) {
				s.addVariable(variable.Value)
			}
		}
	}
}

// readsOnlyPlain reports whether the unit's own file builds an input from nothing but outputs that it names, none
// of them sensitive.
func readsOnlyPlain(u *graph.Unit, input string, sensitive []string) bool {
	var refs []*syntax.Ref
	syntax.Visit(u.Own.File.Body(), func(node hclsyntax.Node) {
		if object, ok := node.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range object.Items {
				if key, _ := syntax.KeyName(item.KeyExpr); key == input {
					refs = append(refs, syntax.RefsIn(item.ValueExpr)...)
				}
			}
		}
	})
	return len(refs) > 0 && !slices.ContainsFunc(refs, func(ref *syntax.Ref) bool {
		output := ref.Name(3)
		isSensitive := slices.Contains(sensitive, step(output)) || slices.Contains(sensitive, "")
		return ref.Binder == nil && (!ref.Is("dependency") || output == "" || isSensitive)
	})
}

// addVariable also adds the parts of a value that the plan shows as the JSON text in which it travelled.
func (s secrets) addVariable(value any) {
	s.add(flatten(value), "")
	if text, ok := value.(string); ok {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&value) == nil {
			s.add(flatten(value), "")
		}
	}
}

// producersOf lists the units whose state u reads.
func producersOf(g *graph.Graph, u *graph.Unit) []*graph.Unit {
	var found []*graph.Unit
	for _, edge := range u.Edges() {
		if edge.Kind == "dependency" {
			found = append(found, g.Unit(edge.To))
		}
	}
	for lookup := range u.AllLookups() {
		found = append(found, lookup.Owner())
	}
	return slices.DeleteFunc(found, func(producer *graph.Unit) bool { return producer == nil })
}

// sensitiveOutputs gives their paths. Of a module that cannot be read, any output may be one.
func sensitiveOutputs(u *graph.Unit) []string {
	if !u.Inspected() {
		return []string{""}
	}
	var paths []string
	for name, output := range u.Module.Outputs() {
		if output.Sensitive() {
			paths = append(paths, step(name))
		}
	}
	return paths
}

func eachResource(m *tfjson.StateModule, each func(*tfjson.StateResource)) {
	if m == nil {
		return
	}
	for _, resource := range m.Resources {
		each(resource)
	}
	for _, child := range m.ChildModules {
		eachResource(child, each)
	}
}

// leak reports whether a text holds a secret.
func (s secrets) leak(text string) bool {
	for secret := range s {
		inner := strings.Trim(secret, `"`)
		if inner == strings.Trim(text, `"`) || len(inner) >= shortestFragment && strings.Contains(text, inner) {
			return true
		}
	}
	return false
}

// scrub takes the secrets out of a message, the longest first so that no rest of one is left.
func (s secrets) scrub(text string) string {
	for _, secret := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return len(b) - len(a) }) {
		if inner := strings.Trim(secret, `"`); len(inner) >= shortestFragment {
			text = strings.ReplaceAll(text, inner, noteSensitive)
		}
	}
	return text
}

// instanceKey is a key of for_each, as an address spells it.
var instanceKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]`)

// scrubKeys takes the secrets out of an address. Only its keys are values.
func (s secrets) scrubKeys(address string) string {
	return instanceKey.ReplaceAllStringFunc(address, s.scrub)
}
