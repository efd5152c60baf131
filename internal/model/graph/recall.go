package graph

// Recalling evaluates the repository again, and asks recall for the producer of each lookup of a unit that has none.
// recall gives a unit's directory or "". The graph's reloads ask it too, until Recalling is given nil.
func (g *Graph) Recalling(recall func(*Lookup) string) *Graph {
	options := g.Options
	options.recall = recall
	return load(g.Tree, options, g.Syntax, g.reusableIn(g.Tree))
}

// Recalls reports whether the graph comes from Recalling.
func (g *Graph) Recalls() bool { return g.Options.recall != nil }

func (g *Graph) recallProducers() {
	if !g.Recalls() {
		return
	}
	for _, u := range g.Units {
		for lookup := range u.Lookups() {
			if lookup.Producer != nil {
				continue
			}
			if producer := g.byDir[g.Options.recall(lookup)]; producer != nil {
				lookup.Producer, lookup.Problem, lookup.Recalled = producer, nil, true
			}
		}
	}
}
