package convert

import (
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// producers indexes what one unit's new inputs read, which may be thousands of states.
type producers struct {
	// leaves lists the values that each producer gives.
	leaves map[*graph.Unit][]inputValue
	// named counts the producers that have each unitName.
	named map[string]int
	// subjects lists what the inputs that a producer feeds alone are named after: peer, for peer_vpc_id.
	subjects map[*graph.Unit][]string
}

func (w *wiring) findProducers() producers {
	found := producers{
		leaves:   map[*graph.Unit][]inputValue{},
		named:    map[string]int{},
		subjects: map[*graph.Unit][]string{},
	}
	for _, leaf := range w.leaves() {
		found.leaves[leaf.lookup.Producer] = append(found.leaves[leaf.lookup.Producer], leaf)
	}
	for producer := range found.leaves {
		found.named[w.index.unitName(producer)]++
	}
	for _, in := range w.inputs {
		if leaf := in.feed.value; leaf.repeat == module.Single && leaf.lookup != nil {
			producer := leaf.lookup.Producer
			found.subjects[producer] = union(found.subjects[producer], []string{in.subject()})
		}
	}
	return found
}

// subject is what an input that holds one lookup's value is named after.
func (in input) subject() string {
	read := in.feed.value.slot
	subject := strings.TrimSuffix(strings.TrimPrefix(in.variable.name, "remote_"), "_"+read.Output)
	if subject == read.Output {
		subject = read.site.name
	}
	return identifier(subject, "unit")
}
