package region

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// differs reports whether two locations are known to differ. An unknown equals itself, so
// ${get_env("TENANT")}/app and ${get_env("TENANT")}/us-west-2/app do, whatever the tenant.
func differs(a, b backend.Location) bool {
	if !a.CouldBe(b) {
		return true
	}
	knownA, unknownA := eval.Split(a.Index())
	knownB, unknownB := eval.Split(b.Index())
	if len(unknownA) == 0 || !slices.Equal(unknownA, unknownB) {
		return false
	}
	// Texts with the same unknowns differ if their lengths do, or if the first known parts that differ are as long.
	for i := range knownA {
		if knownA[i] != knownB[i] {
			return len(knownA[i]) == len(knownB[i]) || len(strings.Join(knownA, "")) != len(strings.Join(knownB, ""))
		}
	}
	return false
}

// sharesState reports whether a copy's state is not known to differ from its original's.
func sharesState(g *graph.Graph, p pair) bool {
	u := g.Unit(p.to)
	return !u.Stateless && !differs(u.Location, g.Unit(p.from).Location)
}

// checkState gives an error for a copy that could take over another unit's state. A unit whose own key is not known
// offline could have any, so that one is only a warning.
func checkState(g *graph.Graph, l *layout, p pair) diag.List {
	u := g.Unit(p.to)
	if u.Stateless {
		return nil
	}
	refusal := func(other *graph.Unit) diag.List {
		problem := diag.Errorf("shared-state", "A copy would have no state of its own",
			"%s would use %s, which is not known to differ from the state of %s. Make the key follow the unit's "+
				"directory, as path_relative_to_include() does, and run this again.", p.to, u.Location, other.Dir)
		if site, found := findSetting(g, u, keySettings...); found {
			return diag.List{problem.At(site.expr.Range())}
		}
		return diag.List{problem.In(g.Unit(p.from).Own.File.Path, 0)}
	}
	if sharesState(g, p) {
		return refusal(g.Unit(p.from))
	}
	var unknown []string
	for _, other := range g.Roots {
		switch {
		case other == u || other.Stateless || other.Stack != "" || differs(u.Location, other.Location):
		case other.Location.Index() == u.Location.Index():
			return refusal(other)
		default:
			unknown = append(unknown, other.Dir)
		}
	}
	problems := checkBucket(g.Unit(p.from), u)
	if len(unknown) > 0 {
		problems = append(problems, diag.Warnf("unchecked-state", "Some states are not known offline",
			"The key of %s has a part that only a run supplies. Check that it is not that of a unit in %s.",
			unknown[0], l.to))
	}
	return problems
}

func bucketRegion(u *graph.Unit) string { return eval.Text(eval.Field(u.Backend.Settings, "region")) }

// losesBucket reports whether a copy would look for its original's bucket in another region.
func losesBucket(original, u *graph.Unit) bool {
	return u.Location.Store == original.Location.Store && bucketRegion(u) != bucketRegion(original)
}

// checkBucket refuses a backend that would not find its bucket, and tells of one that needs a new bucket.
func checkBucket(original, u *graph.Unit) diag.List {
	file := original.Own.File.Path
	if original.RemoteState != nil {
		file = original.RemoteState.In.File.Path
	}
	store := eval.Show(u.Location.Store)
	switch {
	case losesBucket(original, u):
		return diag.List{diag.Errorf("state-region", "The state bucket would be looked for in the wrong region",
			"The copies would look for %s in %s, and it is in %s. Give the backend its region as a literal, and run "+
				"this again.", store, eval.Show(bucketRegion(u)), eval.Show(bucketRegion(original))).In(file, 0)}
	case u.Location.Store != original.Location.Store:
		return diag.List{diag.Warnf("state-bucket", "The copies keep their states in another bucket",
			"The backend gives them %s, and their originals %s. Check that this is meant, and that it exists.",
			store, eval.Show(original.Location.Store)).In(file, 0)}
	}
	return nil
}
