package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/words"
)

// Split words the split of a unit for a terminal.
func Split(r workspace.UnitSplit, dryRun bool) string {
	var text strings.Builder
	if r.AlreadySplit {
		fmt.Fprintf(&text, "%s has been split into %s and %s already.\n", r.Unit, r.Into.Unit, r.Rest.Unit)
	} else {
		text.WriteString(splitCode(r))
	}
	switch {
	case len(r.Unclean) > 0:
		text.WriteString("\nNothing was committed, since these would not plan clean:\n")
		for _, u := range r.Unclean {
			fmt.Fprintf(&text, "  %s\n    %s\n", u.Unit, strings.ReplaceAll(u.Detail, "\n", "\n    "))
		}
		text.WriteString("The old state is as it was. The new keys hold its parts, " +
			"which the next run of split replaces.\n")
	case r.Plan.Empty():
	case r.AlreadySplit && dryRun:
		text.WriteString("The old key was applied to since. Without --dry-run, the halves catch up.\n")
	case r.AlreadySplit:
		text.WriteString("The old key was applied to since, and the halves have caught up.\n")
	case dryRun:
		text.WriteString("\nNo state was written.\n")
	default:
		text.WriteString("\nBoth halves plan clean, as does every unit that reads them. The old state is as it was.\n" +
			"Just before merging: tfrewire state check\nOnce this is merged: tfrewire state retire\n")
	}
	return words.SafeText(text.String())
}

func splitCode(r workspace.UnitSplit) string {
	var text strings.Builder
	for _, half := range []workspace.SplitHalf{r.Into, r.Rest} {
		fmt.Fprintf(&text, "%s, with its state at %s\n%s", half.Unit, half.State, words.Listed(half.Addresses))
	}
	var crossings []string
	for _, c := range r.Crossings {
		const longestType = 60
		kind := c.Type
		if len(kind) > longestType {
			kind, _, _ = strings.Cut(kind, "(")
		}
		if c.Sensitive {
			kind += ", sensitive"
		}
		crossings = append(crossings, fmt.Sprintf("var.%s = %s (%s)", c.Variable, c.Value, kind))
	}
	switch {
	case r.Consumer == "":
		text.WriteString("\nNeither depends on the other.\n")
	case len(crossings) == 0:
		fmt.Fprintf(&text, "\n%s comes after the other, and reads nothing of it.\n", r.Consumer)
	default:
		text.WriteString(section(r.Consumer+" depends on the other for:", crossings, len(crossings)))
	}
	text.WriteString(section("These units follow the outputs that they read:", r.Readers, len(r.Readers)))
	switch {
	case r.Module == "":
	case len(r.ModuleUsers) == 0:
		fmt.Fprintf(&text, "\n%s and %s take the place of %s.\n", r.Into.Module, r.Rest.Module, r.Module)
	default:
		fmt.Fprintf(&text, "\nThe halves run %s and %s. %s stays for %s.\n",
			r.Into.Module, r.Rest.Module, r.Module, words.Some(r.ModuleUsers, 3))
	}
	return text.String() + leftovers(nil, r.Mentions, math.MaxInt)
}
