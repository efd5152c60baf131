package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
)

// LeftRoots words the roots that were not adopted. Those that one line of code stops share a message.
func LeftRoots(left []adopt.Left) diag.List {
	var causes []adopt.Left
	roots := map[adopt.Left][]string{}
	for _, root := range left {
		cause := root
		cause.Root, cause.Config = "", ""
		if roots[cause] == nil {
			causes = append(causes, cause)
		}
		roots[cause] = append(roots[cause], root.Root)
	}
	var messages diag.List
	for _, cause := range causes {
		summary := fmt.Sprintf("Left %s (%s)", words.Some(roots[cause], 3), cause.Reason)
		message := diag.Warnf(string(cause.Reason), summary, "%s", cause.Detail)
		messages = append(messages, message.In(cause.File, cause.Line))
	}
	return messages
}

// AdoptBlocks prints the config that would settle roots which were left, each block once, ready to paste.
func AdoptBlocks(out io.Writer, left []adopt.Left) {
	var blocks []string
	for _, root := range left {
		if block := strings.TrimSpace(root.Config); block != "" && !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	if len(blocks) > 0 {
		_, _ = fmt.Fprintf(out, "If this is how those roots are run, add it to .tfrewire.hcl, and run again:\n\n%s\n\n",
			words.SafeText(strings.Join(blocks, "\n\n")))
	}
}

// Adoption says what an adoption comes to.
func Adoption(r adopt.Result, dryRun bool) string {
	if len(r.Units)+len(r.Left) == 0 {
		return "There is no plain root to adopt.\n"
	}
	var text strings.Builder
	for _, repair := range r.Repairs {
		fmt.Fprintf(&text, "%s:%d now leaves out Terragrunt's own files.\n", words.Safe(repair.File), repair.Line)
	}
	adopted := map[string]bool{}
	for _, u := range r.Units {
		adopted[u.Root] = true
	}
	text.WriteString(words.Count(len(adopted), "root") + " adopted")
	if len(r.Units) > len(adopted) {
		text.WriteString(" as " + words.Count(len(r.Units), "unit"))
	}
	if len(r.Left) > 0 {
		counts := map[adopt.Reason]int{}
		for _, root := range r.Left {
			counts[root.Reason]++
		}
		var reasons []string
		for _, reason := range slices.Sorted(maps.Keys(counts)) {
			reasons = append(reasons, fmt.Sprintf("%d %s", counts[reason], reason))
		}
		fmt.Fprintf(&text, ", %d left (%s)", len(r.Left), strings.Join(reasons, ", "))
	}
	text.WriteString(".\n")
	switch {
	case len(r.Units) == 0:
		return text.String()
	case dryRun:
		// convert would find no unit yet.
		return text.String() + "No state would move. Next: run this again without --dry-run\n"
	}
	return text.String() + "Every state is where it was. Next: tfrewire convert\n"
}
