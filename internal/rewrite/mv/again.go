package mv

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// repeatedRoute recognises a move that was made before, where a merge has since put something at the old path.
// After `mv stage/data stage/storage`, an old branch adds stage/data/cache.
func repeatedRoute(g *graph.Graph, options Options, from string, targets ...string) (route, error) {
	history, err := pins.History(g.Tree)
	if err != nil {
		return route{}, err
	}
	for _, to := range targets {
		// `mv stage/data stage/storage/` asks for stage/storage/data in so many words.
		if strings.HasSuffix(options.To, "/") && to != targets[0] || !isRecorded(g, history, from, to) {
			continue
		}
		way := route{from: from, to: to, done: true, late: map[string]string{}}
		for _, u := range unitsIn(g, from) {
			dir := from
			for _, name := range strings.Split(tree.Rel(from, u.Dir), "/") {
				dir = path.Join(dir, name)
				if target := path.Join(to, tree.Rel(from, dir)); !holdsCode(g, target) {
					way.late[dir] = target
					break
				}
			}
			// A new unit has taken the name of one that moved.
			if way.late[dir] == "" {
				return route{}, nil
			}
		}
		return way, nil
	}
	return route{}, nil
}

// isRecorded reports whether some unit has gone from one directory to the same place in another.
func isRecorded(g *graph.Graph, history map[string][]string, from, to string) bool {
	return slices.ContainsFunc(unitsIn(g, to), func(u *graph.Unit) bool {
		return slices.Contains(history[u.Dir], path.Join(from, tree.Rel(to, u.Dir)))
	})
}
