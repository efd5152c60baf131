package convert

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// recalled gives the repository as it would be if its modules had their former blocks again.
func (x *index) recalled() *graph.Graph {
	if x.withFormerBlocks != nil {
		return x.withFormerBlocks
	}
	x.withFormerBlocks = x.graph
	d, texts := draft.New(x.graph), map[string]string{}
	for b, text := range x.formerBlocks() {
		texts[b.dir] += text + "\n"
	}
	for dir, text := range texts {
		d.Write(path.Join(dir, "tfrewire_former.tf"), []byte(text))
	}
	if files, _, err := d.Planned(); err == nil && len(texts) > 0 {
		x.withFormerBlocks = withOldKeys(x.graph.Reload(files))
	}
	return x.withFormerBlocks
}

// finishedUnitMends wires the units of modules whose blocks are gone: a new unit, and one whose list has changed.
func (x *index) finishedUnitMends() []mend {
	var mends []mend
	var former *layout
	for _, suspect := range x.suspects() {
		u := suspect.unit
		if former == nil {
			former = x.formerLayout()
		}
		var lags []Lag
		var inputs []input
		for _, name := range suspect.inputs {
			in, known := former.inputOf(u.Dir, name)
			_, set := u.Vars.Set[name]
			switch {
			case known && (!set || in.isStale()):
				lags, inputs = append(lags, finishedLag(u, name)), append(inputs, in)
			case !known && set && differsInLength(u, name):
				byHand := func(*mender) error {
					return cannotMend("Which units the entries stand for is not known. In a shallow clone, run " +
						"`git fetch --unshallow` and then `tfrewire convert --catch-up`. " +
						"Otherwise edit the list by hand.")
				}
				mends = append(mends, mend{lags: []Lag{finishedLag(u, name)}, ways: []func(*mender) error{byHand}})
			}
		}
		if len(lags) > 0 {
			wire := func(m *mender) error { return m.setInputs(former.index, u.Dir, inputs) }
			mends = append(mends, mend{lags: lags, ways: []func(*mender) error{wire}})
		}
	}
	return mends
}

func finishedLag(u *graph.Unit, name string) Lag {
	lag := Lag{Owner: u.Dir, Subject: "var." + name, Summary: "No value for var." + name}
	if entry := emit.FindInput(u.Own.File, name); entry != nil {
		lag.Summary, lag.Where = "var."+name+" is out of step with its list", entry.ValueExpr.Range()
		lag.Cause = fmt.Sprintf("It must have one entry for each of var.%s.", listFollowed(u, name))
		return lag
	}
	lag.Where.Filename = u.Own.File.Path
	lag.Cause = fmt.Sprintf("%s requires it since its lookup was converted, and the unit does not set it.",
		u.ModuleDir())
	return lag
}

// suspect is a unit that a mend may edit, with its suspectInputs.
type suspect struct {
	unit   *graph.Unit
	inputs []string
}

func (x *index) findSuspects() []suspect {
	all := parallel.Map(x.graph.Units, func(u *graph.Unit) suspect {
		if !x.mendable(u) {
			return suspect{}
		}
		return suspect{u, x.suspectInputs(u)}
	})
	return slices.DeleteFunc(all, func(s suspect) bool { return len(s.inputs) == 0 })
}

// suspectInputs lists the required variables that a unit leaves unset, unless its siblings give them plain values, and
// its lists that are written out. Only these are worth reading the history for.
func (x *index) suspectInputs(u *graph.Unit) []string {
	var names []string
	for name, declared := range u.Module.Variables() {
		if declared.Attr("default") != nil {
			continue
		}
		_, set := u.Vars.Set[name]
		unset := !set && u.Vars.Rest.IsNull() && x.mayBeWired(u.Module, name)
		if unset || set && listFollowed(u, name) != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// mayBeWired reports whether a conversion may have made a required variable of a module.
func (x *index) mayBeWired(m *module.Module, name string) bool {
	if slices.ContainsFunc(x.runners[m.Dir], func(u *graph.Unit) bool { return setsFromDependency(u, name) }) {
		return true
	}
	// The only unit of a module loses its wiring where a conflict is settled for the older branch.
	return m.Variables()[name].Attr("type") != nil && !x.anyUnitSets(m.Dir, name)
}

func (x *index) anyUnitSets(dir, name string) bool {
	return slices.ContainsFunc(x.runners[dir], func(u *graph.Unit) bool {
		_, set := u.Vars.Set[name]
		return set
	})
}

// reminded matches the comment that reminder puts above an input, up to that input.
var reminded = regexp.MustCompile(`#[^\n]* var\.([\w-]+):[^\n]*\n([ \t]*#[^\n]*\n)*[ \t]*$`)

// listFollowed gives the variable that a list of outputs must keep step with, or "".
func listFollowed(u *graph.Unit, name string) string {
	entry := emit.FindInput(u.Own.File, name)
	if entry == nil || !setsFromDependency(u, name) {
		return ""
	}
	above := u.Own.File.Src[:entry.KeyExpr.Range().Start.Byte]
	if !bytes.Contains(above, []byte(" var.")) {
		return ""
	}
	if match := reminded.FindSubmatch(above); match != nil {
		return string(match[1])
	}
	return ""
}

func differsInLength(u *graph.Unit, name string) bool {
	value, _ := u.Root.Var(name)
	list, _ := u.Root.Var(listFollowed(u, name))
	return eval.Countable(value) && eval.Countable(list) && value.LengthInt() != list.LengthInt()
}

// formerLayout lays out the former blocks as bridges, whose slots are the variables that took their places.
func (x *index) formerLayout() *layout {
	former := newIndex(x.recalled(), x.options)
	former.sites = slices.DeleteFunc(former.sites, func(s *site) bool {
		return x.declaresBlock(blockName{s.members[0].module.Dir, s.name})
	})
	claims := map[variableName][]*site{}
	for _, s := range former.sites {
		for name := range s.members[0].module.Variables() {
			if v := (variableName{s.members[0].module.Dir, name}); former.tookPlaceOf(s, name) {
				claims[v] = append(claims[v], s)
			}
		}
	}
	for _, s := range former.sites {
		home := s.members[0].module
		for _, name := range slices.Sorted(maps.Keys(home.Variables())) {
			// Two blocks may read one state in the units that are wired, and two states in a new one.
			sites := claims[variableName{home.Dir, name}]
			if len(sites) > 1 {
				sites = slices.DeleteFunc(slices.Clone(sites), func(other *site) bool {
					return !former.isNamedAfter(blockName{home.Dir, other.name}, name)
				})
			}
			if len(sites) == 1 && sites[0] == s {
				s.adopt(name, former.unsetOutput(s, name))
			}
		}
	}
	for _, r := range former.reaches {
		// No verdict applies to a block that is gone.
		r.Reach = new(*r.Reach)
		r.Converted = true
	}
	return layOut(&Verdicts{index: former, problems: map[*reach]*graph.Problem{}})
}

// tookPlaceOf reports whether some unit sets a variable as the conversion of a block would have. Where none does,
// it goes by the name.
func (x *index) tookPlaceOf(s *site, variable string) bool {
	if x.unsetOutput(s, variable) != "" {
		return true
	}
	named := x.isNamedAfter(blockName{s.members[0].module.Dir, s.name}, variable)
	return slices.ContainsFunc(s.reaches, func(r *reach) bool {
		wiring := compareWiring(r.Reach, variable)
		if carriedOutput(r.Reach, variable) == "" {
			// Only a variable for all the outputs holds no one of them.
			lookup := identifier(s.name, "remote")
			return wiring == agrees && slices.Contains(wholeNames(lookup), variable)
		}
		return wiring == agrees || named && wiring == disagrees
	})
}

// unsetOutput gives the output of a former block that a variable is named after, if no unit gives it a value, or "".
func (x *index) unsetOutput(s *site, variable string) string {
	lookup, repeat := identifier(s.name, "remote"), s.members[0].block.Repetition().Repeat
	var outputs []string
	for _, r := range s.reaches {
		if r.Unit.Role == graph.Terragrunt && !lacksValue(r.Reach, variable) {
			return ""
		}
		for _, read := range r.Lookups {
			if read.Producer == nil {
				continue
			}
			names, _ := x.types.Names(read.Producer)
			outputs = union(outputs, slices.DeleteFunc(slices.Clone(names), func(output string) bool {
				return plural(outputName(lookup, output), repeat) != variable
			}))
		}
	}
	if len(outputs) != 1 {
		return ""
	}
	return outputs[0]
}

// lacksValue reports whether a variable comes down the calls from one that the unit does not set.
func lacksValue(r *graph.Reach, name string) bool {
	name = variableBehind(r, name)
	_, set := r.Unit.Vars.Set[name]
	declared := r.Unit.Module.Variables()[name]
	return !set && declared.Required()
}

// adopt makes a variable a slot of a former block. output is what it holds if no unit shows that, or "".
func (s *site) adopt(variable, output string) {
	found, used := bridge.Slot{Variable: variable, Output: output}, s.members[0].usage
	if used == nil {
		used = &usage.Usage{Reads: map[string]*usage.Read{}}
	}
	if output != "" {
		used.Reads[output] = &usage.Read{}
	}
	for _, r := range s.reaches {
		input := inputBehind(r.Reach, variable)
		if input == nil || compareWiring(r.Reach, variable) == undecided || len(r.Lookups) == 0 {
			continue
		}
		names, whole := outputsTakenIn(input)
		found.Output, used.Whole = carriedOutput(r.Reach, variable), whole
		for _, name := range names {
			used.Reads[name] = &usage.Read{}
		}
	}
	s.bridged, s.form = true, bridge.Form{Lookup: s.name, Repeat: s.members[0].block.Repetition().Repeat}
	if found.Output == "" {
		s.form.Level = bridge.Outputs
	}
	read := s.slotOf(found, s.members[0].module)
	for _, m := range s.members {
		m.used, m.usage, m.slots = true, used, append(m.slots, read)
	}
}

// inputOf gives what a unit must set a variable to, and reports whether every producer in that is known.
func (l *layout) inputOf(dir, name string) (input, bool) {
	u := l.index.graph.Unit(dir)
	for _, v := range l.variables[u.ModuleDir()] {
		if value := l.feed(v, u.Root); v.name == name && v.exists && value.state == fed {
			unknown := slices.ContainsFunc(value.value.leaves(), func(leaf inputValue) bool {
				return leaf.lookup != nil && (leaf.lookup.Producer == nil || leaf.lookup.Problem != nil)
			})
			return input{variable: v, feed: value}, !unknown
		}
	}
	return input{}, false
}

func (in input) isStale() bool {
	if in.feed.value.repeat != module.Single && differsInLength(in.feed.reaches[0].Unit, in.variable.name) {
		return true
	}
	return slices.ContainsFunc(in.feed.reaches, func(r *reach) bool {
		return slices.ContainsFunc(in.variable.origins, func(read *slot) bool {
			return read.site == r.member.site && compareWiring(r.Reach, read.Variable) == disagrees
		})
	})
}

// setInputs wires a unit from the lookups that it would have in former.
func (m *mender) setInputs(former *index, dir string, inputs []input) error {
	w := &wiring{index: former, unit: former.graph.Unit(dir), inputs: inputs}
	selected := &selection{index: former, wirings: []*wiring{w}}
	if err := selected.writeUnits(m.draft); err != nil {
		return err
	}
	var expected compare.Unit
	for _, in := range inputs {
		expected.Inputs = append(expected.Inputs, in.variable.name)
	}
	for _, leaf := range w.leaves() {
		expected.Producers = union(expected.Producers, []string{leaf.lookup.Producer.Dir})
	}
	return m.record(plan.CatchUp, "Wire a unit", "", compare.Expect{Units: map[string]compare.Unit{dir: expected}})
}
