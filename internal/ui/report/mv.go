package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/mv"
)

// Move words the move of a directory for a terminal.
func Move(r mv.Result) string {
	if r.AlreadyMoved && len(r.Moves) == 0 {
		return fmt.Sprintf("%s has moved to %s already.\n", words.Safe(r.From), words.Safe(r.To)) +
			mended(r.Mended) + fixedReferences(r.FixedReferences) + leftovers(nil, r.Mentions, math.MaxInt)
	}
	var text strings.Builder
	for _, unit := range r.Moves {
		fmt.Fprintf(&text, "%s -> %s\n", words.Safe(unit.From), words.Safe(unit.To))
	}
	if len(r.Moves) == 0 {
		fmt.Fprintf(&text, "%s -> %s\n", words.Safe(r.From), words.Safe(r.To))
	}
	text.WriteString(mended(r.Mended))
	text.WriteString(movedValues(r.Values, acceptByFlag))
	text.WriteString(fixedReferences(r.FixedReferences))
	text.WriteString(leftovers(r.Ignored, r.Mentions, math.MaxInt))
	if len(r.Moves) == 0 {
		return text.String() + "\nNo unit moved. Every state is where it was.\n"
	}
	fmt.Fprintf(&text, "\n%s, %s. Every state is where it was.\n",
		words.Count(len(r.Moves), "unit"), words.Count(r.PinnedKeys(), "pinned state key"))
	if r.PinnedKeys() > 0 {
		fmt.Fprintf(&text, "Once this is merged, from the repository's root: %s\n",
			words.Command("tfrewire", "state", "move", r.To))
	}
	return text.String()
}
