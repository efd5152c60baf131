package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/live/verify"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// How much of a unit a person is shown. The JSON has all of it.
const (
	mostDifferences = 20
	mostAttributes  = 10
	mostPending     = 10
	longestValue    = 160
)

// Verified renders the report for a terminal: the units that need a person or have pending changes, then the verdict.
func Verified(r *verify.Report, colours term.Palette) string {
	var text strings.Builder
	for _, u := range r.Units {
		paint := colours.Red
		if u.Status == verify.Same || u.Status == verify.Copied {
			paint = colours.Green
		}
		fmt.Fprintf(&text, "%s %s%s\n", paint(fmt.Sprintf("%-9s", u.Status)), words.Safe(u.Unit),
			colours.Dim(words.Safe(unitRemarks(u))))
		for _, line := range unitLines(u) {
			text.WriteString("  " + line + "\n")
		}
	}
	if len(r.Units) > 0 {
		text.WriteString("\n")
	}
	return text.String() + colours.Bold(verifiedVerdict(r)) + "\n" +
		words.SafeText(strings.Join(whatWasCompared(r), "\n")) + "\n"
}

func unitRemarks(u verify.Unit) string {
	var remarks []string
	if u.MovedFrom != "" {
		remarks = append(remarks, "was "+u.MovedFrom)
	}
	if u.AdoptedFrom != "" {
		remarks = append(remarks, "was the plain root "+u.AdoptedFrom)
	}
	if len(u.SplitInto) > 0 {
		remarks = append(remarks, "now "+strings.Join(u.SplitInto, " and "))
	}
	if u.CopiedFrom != "" {
		remarks = append(remarks, "from "+u.CopiedFrom)
	}
	if u.Pending > 0 {
		remarks = append(remarks, words.Count(u.Pending, "change")+" already pending at the base")
	}
	if u.PathBound > 0 {
		remarks = append(remarks, words.Count(u.PathBound, "change")+" tied to the checkout's path")
	}
	if u.Refreshed != "" {
		remarks = append(remarks, "refreshed, since "+u.Refreshed)
	}
	if !u.CachedAt.IsZero() {
		remarks = append(remarks, "cached")
	}
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, "; ") + ")"
}

// unitLines gives the detail, the differences and the pending changes, each safe to print.
func unitLines(u verify.Unit) []string {
	var lines []string
	for line := range strings.Lines(u.Detail) {
		lines = append(lines, words.SafeText(strings.TrimRight(line, "\r\n")))
	}
	for _, d := range u.Differences[:min(len(u.Differences), mostDifferences)] {
		lines = append(lines, words.Safe(fmt.Sprintf("%s: %s at the base, %s now", d.Address, d.Base, d.Head)))
		attributes := make([]string, len(d.Attributes))
		for i, a := range d.Attributes {
			was, is := abridged(a.Base, a.Head)
			attributes[i] = fmt.Sprintf("%s: %s -> %s", a.Path, was, is)
		}
		for _, attribute := range words.First(attributes, mostAttributes) {
			lines = append(lines, "  "+words.Safe(attribute))
		}
	}
	if more := len(u.Differences) - mostDifferences; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; --format json lists them all", more))
	}
	return append(lines, pendingLines(u)...)
}

func pendingLines(u verify.Unit) []string {
	lines := make([]string, len(u.PendingChanges))
	for i, change := range u.PendingChanges {
		lines[i] = words.Safe(fmt.Sprintf("%s: %s, already pending", change.Address, change.Action))
	}
	return words.First(lines, mostPending)
}

// abridged cuts two long values down to the place where they part.
func abridged(base, head string) (string, string) {
	a, b := []rune(base), []rune(head)
	start := 0
	for max(len(a), len(b)) > longestValue && start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	start = max(0, start-longestValue/4)
	cut := func(value []rune) string {
		text := string(value[start:min(len(value), start+longestValue)])
		if start > 0 {
			text = "..." + text
		}
		if len(value) > start+longestValue {
			text += "..."
		}
		return text
	}
	return cut(a), cut(b)
}

func verifiedVerdict(r *verify.Report) string {
	s := r.Summary
	switch {
	case len(r.Units) == 0 && r.ChangedFiles == 0:
		return "Nothing was planned: the work tree is the same as the base."
	case len(r.Units) == 0:
		return "Nothing was planned: the change affects no unit here."
	case r.Passed && s.Same == 0:
		return "Nothing was planned: the change affects no unit that the base has."
	case r.Passed && s.Same == 1:
		return "The 1 affected unit plans as before."
	case r.Passed:
		return fmt.Sprintf("All %d affected units plan as before.", s.Same)
	}
	counts := slices.DeleteFunc([]string{
		fmt.Sprint(s.Different, " different"), fmt.Sprint(s.Failed, " failed"), fmt.Sprint(s.Added, " added"),
		fmt.Sprint(s.Removed, " removed"), fmt.Sprint(s.Copied, " copied"), fmt.Sprint(s.Same, " as before"),
	}, func(count string) bool { return strings.HasPrefix(count, "0 ") })
	return fmt.Sprintf("Not verified. Of %s: %s.", words.Count(len(r.Units), "affected unit"),
		strings.Join(counts, ", "))
}

// whatWasCompared says what was compared, and what was not.
func whatWasCompared(r *verify.Report) []string {
	s := r.Summary
	base := r.Base.Ref
	if r.Base.Commit != "" {
		base += fmt.Sprintf(" (%.8s)", r.Base.Commit)
	}
	lines := []string{fmt.Sprintf("Compared with %s: %s, %s.", base, words.Count(r.ChangedFiles, "changed file"),
		words.Count(s.Unaffected, "unaffected unit"))}
	if r.Shard != "" {
		lines = append(lines,
			fmt.Sprintf("This is shard %s; the others have %s.", r.Shard, words.Count(s.OtherShards, "unit")))
	}
	if s.OutOfScope > 0 {
		lines = append(lines, fmt.Sprintf("Not planned: %s out of scope.", words.Count(s.OutOfScope, "affected unit")))
	}
	if s.Copied > 0 {
		lines = append(lines, fmt.Sprintf("Not planned: %s that region add made. Read each plan before you apply it.",
			words.Count(s.Copied, "new unit")))
	}
	if s.Cached > 0 {
		lines = append(lines,
			fmt.Sprintf("%s passed in an earlier run on the same code and state; --no-cache plans again.",
				words.Count(s.Cached, "unit")))
	}
	return lines
}
