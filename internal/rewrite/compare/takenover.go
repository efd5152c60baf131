package compare

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// takenOver requires each block that a root takes over from a module to be switched off there, and the root's own
// to read the same states. It holds for a root that nothing is known to run too.
func (s *step) takenOver() []Difference {
	var found []Difference
	for _, u := range s.before.Roots {
		blocks := s.expect.TakenOver[u.Dir]
		if len(blocks) == 0 {
			continue
		}
		r := &root{step: s, was: u}
		twins := map[string]*graph.Reach{}
		if i := slices.IndexFunc(s.after.Roots, func(twin *graph.Unit) bool { return twin.Dir == u.Dir }); i >= 0 {
			r.now = s.after.Roots[i]
			for _, now := range r.now.Reaches {
				twins[now.Address()] = now
			}
		}
		for _, was := range u.Reaches {
			address, taken := blocks[was.Address()]
			old, own := twins[was.Address()], twins[address]
			kept := old != nil && old.Converted && own != nil && slices.EqualFunc(was.Lookups, own.Lookups, r.sameLookup)
			if taken && !kept {
				r.differ(OfLookup, "the state that "+was.Address()+" reads", was.Block.Range())
			}
		}
		found = append(found, r.found...)
	}
	return found
}
