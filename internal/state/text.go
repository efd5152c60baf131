package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/term"
)

// Text words the result for a terminal.
func (r Result) Text() string {
	if len(r.Units) == 0 {
		return fmt.Sprintf("No unit of %s is pinned, or has had its state moved.\n", term.Safe(r.Environment))
	}
	var text strings.Builder
	for _, row := range r.Units {
		fmt.Fprintf(&text, "%-9s %s\n          %s -> %s\n", row.Status, row.Unit, row.From, row.To)
		if len(row.Workspaces) > 0 {
			fmt.Fprintf(&text, "          with the workspaces %s\n", strings.Join(row.Workspaces, ", "))
		}
		for line := range strings.Lines(strings.TrimSpace(row.Detail)) {
			fmt.Fprintf(&text, "          %s\n", strings.TrimRight(line, "\n"))
		}
	}
	if slices.ContainsFunc(r.Units, func(row Row) bool { return row.Status == Moved || row.Status == NoState }) {
		text.WriteString("\nIn every checkout and CI cache, .terragrunt-cache and .terraform now hold the old backend, in these units and\n" +
			"in those that depend on them. Delete them, or run init -reconfigure; never init -migrate-state.\n")
		if len(r.Caches) > 0 {
			fmt.Fprintf(&text, "Here, from the repository's root: %s\n", term.Command(append([]string{"rm", "-rf"}, r.Caches...)...))
		}
		fmt.Fprintf(&text, "Just before merging: %s\n", term.Command("tfrewire", "state", "check", "--env", r.Environment))
	}
	return term.SafeText(text.String())
}
