package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

type feedState uint8

const (
	// unneeded is a variable that leads to no lookup here, as through a call with no instances.
	unneeded feedState = iota
	// leftNull is a variable whose lookups are kept, so that it stays null.
	leftNull
	fed
)

// feed is what one variable must be given in one instance of its module.
type feed struct {
	state feedState
	value inputValue
	// fingerprint is equal for feeds that one variable can carry.
	fingerprint string
	reaches     []*reach
}

// inputValue is a value built from producers' outputs: those of one lookup, or a list or map of values.
type inputValue struct {
	slot   *slot
	reach  *reach
	lookup *graph.Lookup

	repeat module.Repeat
	keys   []string
	items  []inputValue
}

// leaves lists the values that each stand for one lookup.
func (d inputValue) leaves() []inputValue {
	if d.repeat == module.Single {
		return []inputValue{d}
	}
	var leaves []inputValue
	for _, item := range d.items {
		leaves = append(leaves, item.leaves()...)
	}
	return leaves
}

type feedKey struct {
	variable *variable
	instance *module.Instance
}

// feed works out a variable's value. Lookups that need different values from one variable are kept.
func (l *layout) feed(v *variable, instance *module.Instance) feed {
	key := feedKey{v, instance}
	if known, ok := l.feeds[key]; ok {
		return known
	}
	var feeds []feed
	for _, in := range v.targets {
		if in.slot != nil {
			feeds = append(feeds, l.slotFeed(in.slot, instance))
		} else {
			feeds = append(feeds, l.callFeed(in, instance))
		}
	}
	l.feeds[key] = l.agreed(feeds, v.mismatch)
	return l.feeds[key]
}

func (v *variable) mismatch() *graph.Problem {
	return graph.Problemf(BridgeMismatch,
		"In this unit, the lookups that var.%s of %s serves read different states, or only some of them can "+
			"be converted. Give each a variable of its own.", v.name, v.dir)
}

// agreed joins the feeds of one variable, and keeps their lookups for the problem if they differ.
func (l *layout) agreed(feeds []feed, problem func() *graph.Problem) feed {
	feeds = slices.DeleteFunc(feeds, func(f feed) bool { return f.state == unneeded })
	if len(feeds) == 0 {
		return feed{}
	}
	joined, disagree := feeds[0], false
	joined.reaches = slices.Clip(joined.reaches)
	for _, other := range feeds[1:] {
		joined.reaches = append(joined.reaches, other.reaches...)
		disagree = disagree || other.fingerprint != joined.fingerprint
	}
	if disagree {
		l.keep(joined.reaches, problem())
	}
	return joined
}

func (l *layout) slotFeed(s *slot, instance *module.Instance) feed {
	r := l.index.reachAt[reachKey{instance, s.site.name}]
	switch {
	case r == nil || !slices.Contains(r.member.slots, s):
		return feed{}
	case l.verdicts.problems[r] != nil || r.Unit.Role == graph.Plain:
		return feed{state: leftNull, fingerprint: "kept"}
	}
	whole := feed{state: fed, value: inputValue{repeat: s.site.form.Repeat}, reaches: []*reach{r}}
	for _, lookup := range r.Lookups {
		sent := s.Output
		if sent == "" {
			sent = fmt.Sprint(r.member.usage.Whole, r.member.outputs())
		}
		leaf := inputValue{slot: s, reach: r, lookup: lookup}
		whole.add(lookup.Each, feed{value: leaf, fingerprint: stateRead(s.site, lookup) + "\x00" + sent})
	}
	whole.fingerprint += "."
	return whole
}

// stateRead is equal for the lookups that read one state.
func stateRead(s *site, lookup *graph.Lookup) string {
	switch {
	case lookup.Reach.Unit.Role == graph.Caller:
		// The unknowns are the caller's variables, which the printed form would not tell apart.
		return s.id() + lookup.Location.Store + lookup.Location.Key
	case lookup.Producer != nil:
		return lookup.Producer.Dir
	}
	return s.id() + lookup.Location.String()
}

// add puts one instance's value into a feed.
func (f *feed) add(each module.Each, item feed) {
	f.fingerprint += each.Key + "(" + item.fingerprint + ")"
	f.reaches = append(f.reaches, item.reaches...)
	if each.Repeat == module.Single {
		f.value = item.value
		return
	}
	f.value.keys = append(f.value.keys, each.Key)
	f.value.items = append(f.value.items, item.value)
}

func (l *layout) callFeed(in *target, instance *module.Instance) feed {
	children := childrenOf(instance, in.call)
	feeds := make([]feed, len(children))
	for i, child := range children {
		feeds[i] = l.feed(in.child, child)
	}
	has := func(state feedState) bool {
		return slices.ContainsFunc(feeds, func(f feed) bool { return f.state == state })
	}
	sibling := func() *graph.Problem {
		return graph.Problemf(SiblingKept,
			"Another instance of module.%s is kept, or reads another state through the same variable. "+
				"Settle that one, and this one follows.", in.call.Name)
	}
	if in.spread == module.Single || !has(fed) {
		return l.agreed(feeds, sibling)
	}
	whole := feed{state: fed, value: inputValue{repeat: in.spread}}
	for i, child := range children {
		switch {
		case feeds[i].state == unneeded && in.spread == module.ForEach:
		case feeds[i].state == unneeded:
			// A list keeps the place of an instance that needs nothing.
			whole.add(child.Each, feed{})
		default:
			whole.add(child.Each, feeds[i])
		}
		if !eval.KnownText(child.Each.Key) && !instance.Run.Abstract {
			l.keep(feeds[i].reaches, graph.Problemf(graph.UnknownLocation,
				"The instances of module.%s depend on %s, which is not known offline. "+
					"Give the value in the config.",
				in.call.Name, strings.Trim(eval.Show(child.Each.Key), "${}")))
		}
	}
	if has(leftNull) {
		l.keep(whole.reaches, sibling())
	}
	return whole
}
