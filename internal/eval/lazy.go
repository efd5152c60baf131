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
	Depth   *int
	values  map[string]cty.Value
	pending []string
}

// Get gives the named value. One that needs itself is an error that prints the loop.
func (l *Lazy) Get(name string, compute func() cty.Value) (cty.Value, error) {
	if value, ok := l.values[name]; ok {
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
	if l.values == nil {
		l.values = map[string]cty.Value{}
	}
	l.values[name] = value
	return value, nil
}
