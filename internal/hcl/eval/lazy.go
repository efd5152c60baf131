package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// MaxChain is how many locals, variables and outputs may each wait on the next.
const MaxChain = 2000

// Lazy holds named values that are computed when first asked for. It is for one goroutine.
type Lazy struct {
	// Depth counts the values being computed, across all the scopes that share it.
	Depth *int
	// first holds the first few values, and rest any more. There is a scope for each unit and instance, and
	// most have too few to fill even the smallest map.
	first   []binding
	rest    map[string]cty.Value
	pending []string
}

const fewValues = 8

func (l *Lazy) known(name string) (cty.Value, bool) {
	if i := slices.IndexFunc(l.first, func(b binding) bool { return b.name == name }); i >= 0 {
		return l.first[i].value, true
	}
	value, ok := l.rest[name]
	return value, ok
}

func (l *Lazy) remember(name string, value cty.Value) {
	switch {
	case len(l.first) < fewValues:
		l.first = append(l.first, binding{name, value})
	case l.rest == nil:
		l.rest = map[string]cty.Value{name: value}
	default:
		l.rest[name] = value
	}
}

// Get gives the named value. One that needs itself is an error that prints the loop.
func (l *Lazy) Get(name string, compute func() cty.Value) (cty.Value, error) {
	if value, ok := l.known(name); ok {
		return value, nil
	}
	if i := slices.Index(l.pending, name); i >= 0 {
		return Null, fmt.Errorf("the values refer to each other: %s -> %s", strings.Join(l.pending[i:], " -> "), name)
	}
	if *l.Depth >= MaxChain {
		return Null, fmt.Errorf("%s is more than the limit of %d references away", name, MaxChain)
	}
	l.pending = append(l.pending, name)
	*l.Depth++
	value := compute()
	*l.Depth--
	l.pending = l.pending[:len(l.pending)-1]
	l.remember(name, value)
	return value, nil
}
