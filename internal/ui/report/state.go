package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/live/statemove"
)

// stateRows lists each key, with its status.
func stateRows(r statemove.Result) string {
	if len(r.Units) == 0 && r.Environment == "." {
		return "No unit is pinned, or has had its state moved.\n"
	}
	if len(r.Units) == 0 {
		return fmt.Sprintf("No unit of %s is pinned, or has had its state moved.\n", words.Safe(r.Environment))
	}
	var text strings.Builder
	for _, row := range r.Units {
		fmt.Fprintf(&text, "%-9s %s", row.Status, row.Unit)
		for _, name := range slices.Sorted(maps.Keys(row.Env)) {
			fmt.Fprintf(&text, ", %s=%s", name, row.Env[name])
		}
		if row.Status == statemove.SameKey {
			fmt.Fprintf(&text, "\n          %s stays where it is\n", row.To)
		} else {
			fmt.Fprintf(&text, "\n          %s -> %s\n", row.From, row.To)
		}
		if len(row.Workspaces) > 0 {
			fmt.Fprintf(&text, "          with the workspaces %s\n", strings.Join(row.Workspaces, ", "))
		}
		for line := range strings.Lines(strings.TrimSpace(row.Detail)) {
			fmt.Fprintf(&text, "          %s\n", strings.TrimRight(line, "\n"))
		}
	}
	return text.String()
}

// Retirement words the result of state retire for a terminal.
func Retirement(r statemove.Result, options statemove.RetireOptions) string {
	text := stateRows(r)
	has := func(status statemove.Status) bool {
		return slices.ContainsFunc(r.Units, func(row statemove.Row) bool { return row.Status == status })
	}
	switch {
	case has(statemove.Ready) && options.Undo:
		text += "\nNothing was written. Without --dry-run, the old states that are ready lose their marker.\n"
	case has(statemove.Ready):
		text += "\nNothing was written. Without --dry-run, the old states that are ready get their marker.\n"
	case has(statemove.Retired):
		text += "\nEvery plan of a retired state fails, and names the new place. --undo takes that back.\n"
	}
	return words.SafeText(text)
}

// States words the result of state move or state check for a terminal. named says that the user gave the environment.
func States(r statemove.Result, named bool) string {
	var text strings.Builder
	text.WriteString(stateRows(r))
	text.WriteString(section("The commit points these lookups at the new keys:", r.Repointed, len(r.Repointed)))
	unpinned := func(row statemove.Row) bool { return row.Status == statemove.Moved || row.Status == statemove.NoState }
	if slices.ContainsFunc(r.Units, unpinned) {
		text.WriteString("\nIn every checkout and CI cache, " +
			".terragrunt-cache and .terraform now hold the old backend, in these units and\n" +
			"in those that depend on them. Delete them, or run init -reconfigure; never init -migrate-state.\n")
		if len(r.Caches) > 0 {
			fmt.Fprintf(&text,
				"Here, from the repository's root: %s\n", words.Command(append([]string{"rm", "-rf"}, r.Caches...)...))
		}
		next := func(verb string) string {
			if named {
				return words.Command("tfrewire", "state", verb, "--env", r.Environment)
			}
			return words.Command("tfrewire", "state", verb)
		}
		fmt.Fprintf(&text, "Just before merging: %s\nOnce this is merged: %s\n", next("check"), next("retire"))
	}
	return words.SafeText(text.String())
}
