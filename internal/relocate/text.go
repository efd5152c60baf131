package relocate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/term"
)

// Text words the result for a terminal.
func (r Result) Text() string {
	if len(r.Moves) == 0 {
		return fmt.Sprintf("Every unit of %s is in a region.\n", term.Safe(r.Environment))
	}
	var text strings.Builder
	for _, move := range r.Moves {
		fmt.Fprintf(&text, "%s -> %s\n", term.Safe(move.From), term.Safe(move.To))
	}
	text.WriteString(Leftovers(r.Ignored, r.Mentions, math.MaxInt))
	fmt.Fprintf(&text, "\n%s, %s. Every state is where it was.\n", term.Count(len(r.Moves), "unit"), term.Count(r.pinned(), "pinned state key"))
	if r.pinned() > 0 {
		fmt.Fprintf(&text, "Once this is merged: %s\n", term.Command("tfrewire", "state", "move", "--env", r.Environment))
	}
	return text.String()
}

func (r Result) pinned() int {
	return len(slices.DeleteFunc(slices.Clone(r.Moves), func(move Move) bool { return !move.Pinned }))
}

// Leftovers lists what a move leaves for people to do: at most so many of each kind.
func Leftovers(reads []IgnoredRead, mentions []Mention, most int) string {
	return section("Units read these files, which git ignores. Everyone who has one must copy it:", reads, most) +
		section("These lines name an old path, and were not changed:", mentions, most)
}

func section[T fmt.Stringer](heading string, items []T, most int) string {
	if len(items) == 0 {
		return ""
	}
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = item.String()
	}
	if lines = term.First(lines, most); len(items) > most {
		lines[most] += "; --format json lists them all"
	}
	return "\n" + heading + "\n" + term.Listed(lines)
}

func (r IgnoredRead) String() string { return r.From + " -> " + r.To }

func (m Mention) String() string { return fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Path) }
