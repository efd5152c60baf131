package convert

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// chooseForm gives an unbridged site the plainest form that keeps its meaning, and its slots their types.
func (v *Verdicts) chooseForm(s *site) {
	// A unit that is kept for want of a type must not cost the others theirs.
	for _, r := range s.reaches {
		if v.wanted(r) {
			v.problems[r] = v.untypedProblem(r)
		}
	}
	if !slices.ContainsFunc(s.reaches, v.wanted) {
		return
	}
	block := s.members[0].block
	s.form = bridge.Form{Lookup: s.name, Repeat: block.Repetition().Repeat, Defaults: block.Source("defaults")}
	s.form.Level = v.index.level(s)
	if s.form.Level == bridge.Value {
		v.addValueSlots(s)
	} else {
		v.addObjectSlot(s)
	}
	s.gate = s.slots[:1]
	if slices.ContainsFunc(s.members, func(m *member) bool {
		return m.used && m.slots[0] != s.slots[0]
	}) {
		s.gate = s.slots
	}
	if problem := v.index.idleProblem(s); problem != nil {
		for _, r := range s.reaches {
			if v.wanted(r) {
				v.problems[r] = problem
			}
		}
	}
}

// idleProblem finds a unit that would evaluate the site's locals without ever feeding them.
func (x *index) idleProblem(s *site) *graph.Problem {
	for _, m := range s.members {
		evaluates := x.besideBlock(s) || len(s.slotsRead(m.module.Dir)) > 0
		if !m.used && evaluates && (s.form.Repeat != module.Single || !s.form.Copies()) {
			return graph.Problemf(GeneratedCode,
				"Some units of %s get the block and never read it, while others read it in generated code. "+
					"Generate the block together with what reads it.", m.module.Dir)
		}
	}
	return nil
}

func (x *index) level(s *site) bridge.Level {
	level := bridge.Value
	for _, m := range s.members {
		for _, use := range m.uses {
			level = max(level, parseRef(use.Ref, s.form.Repeat).level)
		}
		differs := !slices.Equal(m.outputs(), s.members[0].outputs())
		if m.used && len(m.usage.Reads) == 0 || s.form.Defaults != "" || s.form.Repeat != module.Single && differs {
			level = max(level, bridge.Outputs)
		}
	}
	if slices.ContainsFunc(s.reaches, x.mustKeepAbsence) || x.evaluatesUnread(s) {
		level = max(level, bridge.Outputs)
	}
	return level
}

func (m *member) outputs() []string { return slices.Sorted(maps.Keys(m.usage.Reads)) }

// mustKeepAbsence reports whether a reach plans today although an output that it mentions may be absent.
// An input of that output alone would fail at once, and so would a bridge's local.
func (x *index) mustKeepAbsence(r *reach) bool {
	for name, read := range r.member.usage.Reads {
		ofEveryInstance := r.Repetition().Repeat == module.Single || r.member.splats(name)
		certain := read.Required != nil && surelyRuns(r.Instance) && ofEveryInstance
		switch {
		case certain:
		case read.Optional:
			// try(data.terraform_remote_state.vpc.outputs.id, "none")
			return true
		case x.mayLack(r, name):
			return true
		}
	}
	return false
}

// mayLack reports whether a state that a reach reads may be without an output.
func (x *index) mayLack(r *reach, output string) bool {
	return r.Unit.Role != graph.Caller && slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool {
		return lookup.Producer == nil || x.types.Output(lookup.Producer, output).MayBeAbsent
	})
}

// evaluatesUnread reports whether locals below a shared block would make a unit fail on an output that only other
// modules read.
func (x *index) evaluatesUnread(s *site) bool {
	if len(s.members) == 1 {
		return false
	}
	beside := x.besideBlock(s)
	return slices.ContainsFunc(s.reaches, func(r *reach) bool {
		return slices.ContainsFunc(s.members, func(other *member) bool {
			sharesLocals := beside || other.module.Dir == r.member.module.Dir
			return sharesLocals && slices.ContainsFunc(other.outputs(), func(name string) bool {
				return r.member.usage.Reads[name] == nil && x.mayLack(r, name)
			})
		})
	})
}

func surelyRuns(in *module.Instance) bool {
	return in == nil || eval.KnownText(in.Each.Key) && surelyRuns(in.Parent)
}

// splats reports whether every reference to an output reads it from all instances.
func (m *member) splats(output string) bool {
	return !slices.ContainsFunc(m.uses, func(use module.Use) bool {
		ref := parseRef(use.Ref, m.block.Repetition().Repeat)
		return ref.output == output && !ref.splat
	})
}

func (v *Verdicts) addValueSlots(s *site) {
	var outputs []string
	for _, m := range s.members {
		outputs = append(outputs, m.outputs()...)
	}
	slices.Sort(outputs)
	for _, output := range slices.Compact(outputs) {
		kind := collectionOf(s.form.Repeat, v.commonType(s, output))
		added := &slot{Slot: bridge.Slot{Output: output}, site: s, kind: kind}
		s.slots = append(s.slots, added)
		for _, m := range s.members {
			if m.usage.Reads[output] != nil {
				m.slots = append(m.slots, added)
			}
		}
	}
}

func (v *Verdicts) addObjectSlot(s *site) {
	attributes, complete, anyKnown, mayVary := map[string]cty.Type{}, true, false, false
	for _, r := range s.reaches {
		for _, lookup := range r.Lookups {
			if !v.wanted(r) {
				continue
			}
			names, all := v.index.outputsSent(r, lookup.Producer)
			for _, name := range names {
				if _, done := attributes[name]; !done {
					attributes[name] = v.commonType(s, name)
				}
				anyKnown = anyKnown || attributes[name] != cty.DynamicPseudoType
				mayVary = mayVary ||
					attributes[name].HasDynamicTypes() && !v.index.types.Output(lookup.Producer, name).Shape.Null()
				complete = complete && syntax.IsIdentifier(name) && name != "for"
			}
			complete = complete && all
		}
	}
	kind := cty.DynamicPseudoType
	if complete && anyKnown {
		kind = cty.Object(attributes)
		if v.index.allowsOptional(s) {
			kind = cty.ObjectWithOptionalAttrs(attributes, slices.Collect(maps.Keys(attributes)))
		}
	}
	s.slots = []*slot{{site: s, kind: collectionOf(s.form.Repeat, kind)}}
	if !mayVary && kind != cty.DynamicPseudoType {
		// Only outputs that no producer has are untyped, and must not cost the others their types.
		s.slots[0].kind = repeatedType(s.form.Repeat, kind)
	}
	s.form.Typed = s.slots[0].kind != cty.DynamicPseudoType
	for _, m := range s.members {
		if m.used {
			m.slots = s.slots
		}
	}
}

// outputsSent lists the outputs that a reach needs of a producer, and reports whether that list is complete.
func (x *index) outputsSent(r *reach, producer *graph.Unit) ([]string, bool) {
	names := r.member.outputs()
	if !r.member.usage.Whole {
		return names, true
	}
	all, complete := x.types.Names(producer)
	names = append(names, all...)
	slices.Sort(names)
	return slices.Compact(names), complete
}

// collectionOf is the type of one value for each instance. Elements of no fixed type would be converted
// to a common one, so they make the whole untyped.
func collectionOf(repeat module.Repeat, element cty.Type) cty.Type {
	if repeat != module.Single && element.HasDynamicTypes() {
		return cty.DynamicPseudoType
	}
	return repeatedType(repeat, element)
}

func repeatedType(repeat module.Repeat, element cty.Type) cty.Type {
	switch repeat {
	case module.Count:
		return cty.List(element)
	case module.ForEach:
		return cty.Map(element)
	default:
		return element
	}
}
