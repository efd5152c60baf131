package emit

import (
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Obstacle is why a file may not be edited. Each verb words its own remedy.
type Obstacle uint8

// The obstacles.
const (
	NoObstacle Obstacle = iota
	// Outside is a path that leaves the repository.
	Outside
	// Excluded is a path that the config excludes.
	Excluded
	// Uncommittable is a file that is ignored, untracked, a link, or in another repository.
	Uncommittable
)

// ObstacleTo says why a file may not be edited or created.
func ObstacleTo(g *graph.Graph, name string) Obstacle {
	switch {
	case tree.Outside(name):
		return Outside
	case g.Options.Config.Excludes(name):
		return Excluded
	case !g.Tree.Writable(name):
		return Uncommittable
	}
	return NoObstacle
}

// MayEdit reports whether a file may be edited or created.
func MayEdit(g *graph.Graph, name string) bool { return ObstacleTo(g, name) == NoObstacle }
