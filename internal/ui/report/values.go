package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
)

func acceptByFlag(name string) string { return words.Command("--accept", name) }

func acceptInConfig(name string) string {
	return fmt.Sprintf("accept = [%q] in the environment's block", name)
}

// movedValues lists the permanent repairs of a move, each with the flag that avoids it, and the accepted changes.
func movedValues(values move.Values, accept func(name string) string) string {
	var kept, followed []string
	for _, p := range values.Permanent {
		choice := "it says where a state is, and must stay"
		if p.Acceptable {
			choice = accept(p.Name) + " lets it follow the move"
		}
		kept = append(kept, fmt.Sprintf("%s, in %s: %s", p.Name, words.Some(p.Files, 2), choice))
	}
	// The environments of a rollout share their root, and so its repairs.
	kept = slices.Compact(slices.Sorted(slices.Values(kept)))
	for _, a := range values.Accepted {
		followed = append(followed, fmt.Sprintf("%s, in %s", a.Name, words.Some(a.Units, 2)))
	}
	return section("These values are made of the path. A permanent repair keeps each as it was:", kept, math.MaxInt) +
		section("These values follow the move, so the next plan shows them:", followed, math.MaxInt)
}
