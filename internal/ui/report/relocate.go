package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
	"github.com/tfrewire/tfrewire/internal/rewrite/wireregion"
)

// Relocation words the result for a terminal.
func Relocation(r relocate.Result) string {
	if len(r.Moves) == 0 {
		return fmt.Sprintf("Every unit of %s is in a region.\n", words.Safe(r.Environment)) +
			mended(r.Mended) + fixedReferences(r.FixedReferences) + leftovers(nil, r.Mentions, math.MaxInt) +
			regionWiring(r.Wiring)
	}
	var text strings.Builder
	for _, move := range r.Moves {
		fmt.Fprintf(&text, "%s -> %s\n", words.Safe(move.From), words.Safe(move.To))
	}
	text.WriteString(mended(r.Mended))
	text.WriteString(movedValues(r.Values, acceptByFlag))
	text.WriteString(regionWiring(r.Wiring))
	text.WriteString(fixedReferences(r.FixedReferences))
	text.WriteString(leftovers(r.Ignored, r.Mentions, math.MaxInt))
	fmt.Fprintf(&text, "\n%s, %s. Every state is where it was.\n",
		words.Count(len(r.Moves), "unit"), words.Count(r.PinnedKeys(), "pinned state key"))
	if r.PinnedKeys() > 0 {
		fmt.Fprintf(&text, "Once this is merged: %s\n",
			words.Command("tfrewire", "state", "move", "--env", r.Environment))
	}
	return text.String()
}

// mended lists what a rerun has repaired.
func mended(lines []string) string {
	return section("A merge brought in code from before a move. Now:", lines, math.MaxInt)
}

// regionWiring says how far the directory decides the region. It gives "" where that was not asked for.
func regionWiring(wiring *wireregion.Result) string {
	if wiring == nil {
		return ""
	}
	const most = 10
	text := section("These files were changed, so that the directory decides the region:", wiring.Files, math.MaxInt) +
		section("The directory does not decide the region of these units. The warnings say why:", wiring.Unwired, most)
	switch {
	case len(wiring.Wired) > 0:
		return text + fmt.Sprintf("\nThe directory decides the region of %s.\n", words.Count(len(wiring.Wired), "unit"))
	case len(wiring.Unwired) == 0:
		return text + "\nNo unit in a region has a provider or an input that could follow its directory.\n"
	}
	return text
}

func fixedReferences(files []string) string {
	return section("These files now name the new paths:", files, math.MaxInt)
}

// leftovers lists what a move leaves for people to do: at most so many of each kind.
func leftovers(reads []move.IgnoredRead, mentions []move.Mention, most int) string {
	var files, lines []string
	for _, read := range reads {
		files = append(files, read.String())
	}
	for _, mention := range mentions {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", mention.File, mention.Line, mention.Path))
	}
	return section("Units read these files, which git ignores. Everyone who has one must copy it:", files, most) +
		section("These lines name an old path, and were not changed:", lines, most)
}

func section(heading string, items []string, most int) string {
	if len(items) == 0 {
		return ""
	}
	lines := words.First(items, most)
	if len(items) > most {
		lines[most] += "; --format json lists them all"
	}
	return "\n" + heading + "\n" + words.Listed(lines)
}
