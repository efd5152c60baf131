package split

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/splits"
)

// crossing is one value that the producer hands to the consumer.
type crossing struct {
	splits.Crossing
	// value has no marks, and is cty.NilVal where no plan has told it.
	value     cty.Value
	kind      cty.Type
	sensitive bool
}

// interchange is all that crosses.
type interchange struct {
	crossings []crossing
	// replacements gives the code that the consumer has in the place of each selected expression.
	replacements map[string]string
}

// replacementFor gives the selection of a reference that crosses, and its new code.
func replacementFor(replacements map[string]string, ways []selection) (selection, string, bool) {
	for _, way := range ways {
		if text, found := replacements[way.expr]; found {
			return way, text, true
		}
	}
	return selection{}, "", false
}

// valueLinks lists the references by which the consumer reads values of the producer.
func (k *cut) valueLinks() []link {
	return slices.DeleteFunc(k.crossing(k.consumer), func(l link) bool { return isOrder(l.ref) })
}

// passing works out the crossings of a first split.
type passing struct {
	*Division
	interchange
}

// pass names and types what crosses. values is nil where no plan was made.
func (v *Division) pass(values map[string]cty.Value) (interchange, error) {
	p := &passing{Division: v, interchange: interchange{replacements: map[string]string{}}}
	var chosen []selection
	var firstUses []link
	for _, l := range v.valueLinks() {
		ways := v.selections(l.ref, l.file.File)
		way := ways[0]
		if i := slices.IndexFunc(ways, func(way selection) bool { return values[way.expr] != cty.NilVal }); i >= 0 {
			way = ways[i]
		} else if values != nil {
			return interchange{}, diag.Errorf("split", "A value that crosses is not known",
				"%s, and a plan gives no value for that. Apply the unit, or take both or neither.", l).At(l.where())
		}
		if i := slices.IndexFunc(chosen, func(other selection) bool { return other.expr == way.expr }); i >= 0 {
			chosen[i].indexed = chosen[i].indexed && way.indexed
			continue
		}
		chosen, firstUses = append(chosen, way), append(firstUses, l)
	}
	for i, way := range chosen {
		text, exact := p.add(way, values[way.expr])
		if !exact {
			return interchange{}, diag.Errorf("split", "A value that crosses is secret in part",
				"%s is a collection of which only some parts are sensitive, and a variable is sensitive as a whole. "+
					"Refer to the attributes that %s needs, and run split again.",
				way.expr, firstUses[i].from.address).At(firstUses[i].where())
		}
		p.replacements[way.expr] = text
	}
	return p.interchange, nil
}

// add makes the crossings of one selection, and gives the code that puts its value together again.
func (p *passing) add(way selection, value cty.Value) (text string, exact bool) {
	switch {
	case !hasSecrets(value) || value.IsMarked():
		return "var." + p.addLeaf(way, value, hasSecrets(value)), true
	case value.Type().IsObjectType() && !way.byInstance:
		return p.addFields(way, value)
	case !isSecretByElement(value):
		return "", false
	}
	variable := "var." + p.addLeaf(way, value, true)
	switch {
	case way.indexed:
		return variable, true
	case value.Type().IsTupleType():
		return "[for element in nonsensitive(" + variable + ") : sensitive(element)]", true
	case value.Type().IsObjectType():
		return "{ for key, element in nonsensitive(" + variable + ") : key => sensitive(element) }", true
	}
	return variable, true
}

// addFields passes an object that is secret in part.
func (p *passing) addFields(way selection, value cty.Value) (text string, exact bool) {
	fields := value.AsValueMap()
	names := slices.Sorted(maps.Keys(fields))
	secret := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !hasSecrets(fields[name]) })
	// A whole resource has too many attributes to give each a variable.
	const fewest = 4
	if len(names)-len(secret) >= fewest {
		names = secret
	}
	var entries []string
	for _, name := range names {
		field := selection{expr: way.expr + spell.Selector(name), words: append(slices.Clone(way.words), name)}
		text, exact := p.add(field, fields[name])
		if !exact {
			return "", false
		}
		entries = append(entries, spell.Key(name)+" = "+text)
		delete(fields, name)
	}
	text = "{ " + strings.Join(entries, ", ") + " }"
	if len(fields) == 0 {
		return text, true
	}
	const others = "{ for name, value in %s : name => value if !contains(%s, name) }"
	way.expr = fmt.Sprintf(others, way.expr, spell.List(secret))
	return "merge(var." + p.addLeaf(way, cty.ObjectVal(fields), false) + ", " + text + ")", true
}

// addLeaf makes one crossing, unless it is there, and gives its variable.
func (p *passing) addLeaf(way selection, value cty.Value, sensitive bool) string {
	if i := slices.IndexFunc(p.crossings, func(c crossing) bool { return c.Value == way.expr }); i >= 0 {
		return p.crossings[i].Variable
	}
	c := crossing{kind: cty.DynamicPseudoType, sensitive: sensitive}
	if value != cty.NilVal {
		c.value, _ = value.UnmarkDeep()
		c.kind = declaredType(c.value.Type(), way)
	}
	c.Value, c.Output = way.expr, p.outputOf(way.expr)
	name := cmp.Or(c.Output, joinWords(way.words, way.byInstance))
	qualified := labelOf(p.options.dir(p.consumer.other())) + "_" + name
	if c.Output == "" {
		isTaken := func(name string) bool { return p.isOutput(name) || p.isVariable(name) }
		c.Output, c.Added = spell.FreeName(isTaken, name, qualified), true
	}
	c.Variable = spell.FreeName(p.isVariable, c.Output, qualified)
	p.crossings = append(p.crossings, c)
	return c.Variable
}

// outputOf gives an output of the producer that has just this expression as its value, or "".
func (p *passing) outputOf(expr string) string {
	outputs := p.module.Outputs()
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if outputs[name].Source("value") == expr && p.held[p.consumer.other()][p.byAddress["output."+name]] {
			return name
		}
	}
	return ""
}

func (p *passing) isOutput(name string) bool {
	return p.module.Outputs()[name] != nil ||
		slices.ContainsFunc(p.crossings, func(c crossing) bool { return c.Output == name })
}

// isVariable reports whether a name is declared, reserved, or set by something that a new variable would then get.
func (p *passing) isVariable(name string) bool {
	_, isSet := p.unit.Vars.Set[name]
	isReserved := module.IsMetaArgument(name) || name == "lifecycle" || name == "locals"
	return isSet || isReserved || p.module.Variables()[name] != nil ||
		slices.ContainsFunc(p.crossings, func(c crossing) bool { return c.Variable == name })
}

// passAgain takes the crossings of an earlier split, with this unit's values and the types that are declared.
func (v *Division) passAgain(values map[string]cty.Value) interchange {
	again := interchange{replacements: v.earlier.Replacements}
	variables := v.graph.Loader.Load(v.modules[v.consumer]).Variables()
	for _, recorded := range v.earlier.Crossings {
		c := crossing{Crossing: recorded, kind: cty.DynamicPseudoType}
		if variable := variables[c.Variable]; variable != nil {
			c.kind, c.sensitive = module.Type(variable), variable.Sensitive()
		}
		if value := values[c.Value]; value != cty.NilVal {
			c.value, _ = value.UnmarkDeep()
		}
		again.crossings = append(again.crossings, c)
	}
	return again
}
