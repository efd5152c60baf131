package convert

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types"
)

// commonType is the type that an output has in every producer of a site's wanted reaches, or else any.
func (v *Verdicts) commonType(s *site, output string) cty.Type {
	common := cty.NilType
	for _, r := range s.reaches {
		if !v.wanted(r) || r.member.usage.Reads[output] == nil && !r.member.usage.Whole {
			continue
		}
		for _, lookup := range r.Lookups {
			value := v.index.types.Output(lookup.Producer, output).Shape
			typ, known := value.Constraint()
			switch {
			case value.Null():
			case known && (common == cty.NilType || common.Equals(typ)):
				common = typ
			case known && loosened(common) != cty.DynamicPseudoType && loosened(common).Equals(loosened(typ)):
				common = loosened(typ)
			default:
				return cty.DynamicPseudoType
			}
		}
	}
	if common == cty.NilType {
		return cty.DynamicPseudoType
	}
	return common
}

// loosened is list(any) for a list of primitives, and so on: a type that restores the collection whatever its elements
// are.
func loosened(typ cty.Type) cty.Type {
	switch {
	case !typ.IsCollectionType() || !typ.ElementType().IsPrimitiveType() && typ.ElementType() != cty.DynamicPseudoType:
		return cty.DynamicPseudoType
	case typ.IsListType():
		return cty.List(cty.DynamicPseudoType)
	case typ.IsSetType():
		return cty.Set(cty.DynamicPseudoType)
	}
	return cty.Map(cty.DynamicPseudoType)
}

// declared gives the type that a slot's variable converts an output to, and false if it would drop the output.
func (s *slot) declared(output string) (cty.Type, bool) {
	typ := s.kind
	if s.site.form.Repeat != module.Single && typ.IsCollectionType() {
		typ = typ.ElementType()
	}
	switch {
	case s.site.form.Level == bridge.Value || typ == cty.DynamicPseudoType:
		return typ, true
	case typ.IsObjectType() && typ.HasAttribute(output):
		return typ.AttributeType(output), true
	}
	return cty.NilType, false
}

// untypedProblem keeps a reach that needs a type which nothing gives.
func (v *Verdicts) untypedProblem(r *reach) *graph.Problem {
	for _, lookup := range r.Lookups {
		names, complete := v.index.outputsSent(r, lookup.Producer)
		if !complete {
			names = append(names, types.AnyKey)
		}
		for _, name := range names {
			value := v.index.types.Output(lookup.Producer, name).Shape
			if _, known := value.Constraint(); !known {
				if problem := v.lossProblem(r, lookup.Producer, name, value, "is not known"); problem != nil {
					return problem
				}
			}
		}
	}
	return nil
}

// typeProblem checks what a reach would receive against the types of its variables.
func (v *Verdicts) typeProblem(r *reach) *graph.Problem {
	v.inexact[r] = false
	for _, lookup := range r.Lookups {
		names, complete := v.index.outputsSent(r, lookup.Producer)
		v.inexact[r] = v.inexact[r] || !complete
		for _, s := range r.member.slots {
			for _, name := range names {
				if s.Output != "" && s.Output != name {
					continue
				}
				if problem := v.outputProblem(r, s, lookup.Producer, name); problem != nil {
					return problem
				}
			}
		}
	}
	return nil
}

func (v *Verdicts) outputProblem(r *reach, s *slot, producer *graph.Unit, name string) *graph.Problem {
	output := v.index.types.Output(producer, name)
	declared, carried := s.declared(name)
	actual, known := output.Shape.Constraint()
	switch {
	case output.Shape.Null() || carried && known && declared.Equals(actual):
		return nil
	case !carried:
		return graph.Problemf(BridgeMismatch,
			"The type of var.%s has no attribute %q, which this unit would read. "+
				"Add it there, and in the modules above.", s.Variable, name)
	case declared == cty.DynamicPseudoType && known && s.Output == "" && !s.site.bridged &&
		v.commonType(s.site, name) != cty.DynamicPseudoType:
		return v.lossProblem(r, producer, name, output.Shape, "is lost in one variable with outputs of no fixed type")
	case declared == cty.DynamicPseudoType && known && actual.HasDynamicTypes() && s.site.form.Repeat != module.Single:
		// list(set(any)) would give an empty set the element type of its neighbours.
		return v.lossProblem(r, producer, name, output.Shape, "varies with its value, is lost among the instances")
	case declared == cty.DynamicPseudoType && known:
		return v.lossProblem(r, producer, name, output.Shape,
			"differs between the producers, or is newer than the bridge")
	case declared == cty.DynamicPseudoType:
		return v.lossProblem(r, producer, name, output.Shape, "is not known")
	case known && declared.Equals(loosened(actual)) && output.Filled:
		return nil
	case known && declared.Equals(loosened(actual)):
		return v.lossProblem(r, producer, name, types.Of(cty.List(cty.DynamicPseudoType)),
			"differs between the producers")
	case known:
		return graph.Problemf(BridgeMismatch,
			"The output %q of %s is a %s, but the bridge's var.%s takes a %s, and converted units rely on that. "+
				"Make the output that type, or convert this unit by hand.",
			name, producer.Dir, typeLine(actual), s.Variable, typeLine(declared))
	}
	return graph.Problemf(TypeNeeded,
		"The type of the output %q of %s is not known, and the bridge's var.%s would convert it to %s. "+
			"Run tfrewire types pull, or give the type in the config.",
		name, producer.Dir, s.Variable, typeLine(declared)).WithConfig(typeLines(producer, name, typeLine(declared)))
}

// hasUnreadType reports whether a lookup reads an output whose type is hidden in a git module.
func (x *index) hasUnreadType(r *reach, producer *graph.Unit) bool {
	names, complete := x.outputsSent(r, producer)
	if !complete {
		names = append(names, types.AnyKey)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		output := x.types.Output(producer, name)
		_, known := output.Shape.Constraint()
		return output.Unread && !known && !output.Shape.Plain()
	})
}

// lossProblem judges a value that travels untyped. Where no use can tell, the reach converts and is marked inexact.
func (v *Verdicts) lossProblem(
	r *reach, producer *graph.Unit, name string, value types.Shape, why string,
) *graph.Problem {
	if value.Plain() {
		return nil
	}
	v.inexact[r] = true
	remedy := "Run tfrewire types pull, or give the type in the config."
	switch {
	case why != "is not known":
		remedy = "Give each output one type in every producer, or convert the value where it is used, as with toset()."
	case v.index.types.Output(producer, name).Unread:
		remedy = "Pass --source-map for the module that it comes from, run tfrewire types pull, " +
			"or give the type in the config."
	}
	for _, sink := range r.member.usage.Sinks {
		if sink.Notices(name, value) || name == types.AnyKey {
			return graph.Problemf(TypeNeeded,
				"The type of the output %q of %s %s, and %s at %s depends on it. %s",
				name, producer.Dir, why, sink.What, position(sink.Where), remedy,
			).WithConfig(typeLines(producer, name, "TYPE"))
		}
	}
	if v.index.options.Strict {
		return graph.Problemf(TypeNeeded,
			"The type of the output %q of %s %s, and --strict converts only exact lookups. %s",
			name, producer.Dir, why, remedy).WithConfig(typeLines(producer, name, "TYPE"))
	}
	return nil
}
