package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/term"
)

// Brief keeps the first messages of each code, and counts the others.
func Brief(messages diag.List, most int) diag.List {
	totals, shown := map[string]int{}, map[string]int{}
	for _, message := range messages {
		totals[message.Code]++
	}
	var kept diag.List
	for _, message := range messages {
		if shown[message.Code]++; shown[message.Code] > most {
			continue
		}
		if more := totals[message.Code] - most; more > 0 && shown[message.Code] == most {
			message.Detail += fmt.Sprintf("\n(And %d more like this. --details shows them all.)", more)
		}
		kept = append(kept, message)
	}
	return kept
}

// Kept words the lookups that need a person, one message for each block and reason.
func Kept(rows []convert.Row) diag.List {
	type group struct {
		place
		reason string
	}
	var messages diag.List
	units, first := map[group][]string{}, map[group]convert.Row{}
	for _, row := range rows {
		key := group{placeOf(row), string(row.Reason)}
		if row.NeedsPerson() && !slices.Contains(units[key], row.Unit) {
			if units[key] = append(units[key], row.Unit); len(units[key]) == 1 {
				first[key] = row
			}
		}
	}
	for key, row := range first {
		who := ""
		if row.Unit != "" {
			who = "In " + row.Unit + ": "
		}
		if others := len(units[key]) - 1; others > 0 {
			who = fmt.Sprintf("In %s, as in %s: ", row.Unit, term.Count(others, "other unit"))
		}
		messages = append(messages, diag.Warnf(key.reason, fmt.Sprintf("Kept %s (%s)", row.Address, row.Reason), "%s%s\n\nTo settle it, in .tfrewire.hcl:\n\n%s",
			who, row.Detail, indented(row.Config, "  ")).In(row.File, row.Line))
	}
	return messages.Sorted()
}

// Conversion prints what a conversion comes to.
func Conversion(out io.Writer, sum Summary, totals convert.Totals) {
	colours := term.Colours(out)
	parts := []string{fmt.Sprintf("%s wired in %s", term.Count(totals.Lookups, "lookup"), term.Count(totals.Units, "unit")),
		term.Count(totals.Removed, "block") + " removed"}
	if totals.Bridged > 0 {
		parts = append(parts, fmt.Sprintf("%d bridged for other units", totals.Bridged))
	}
	if sum.Kept > 0 {
		var reasons []string
		for _, reason := range sum.reasonsByCount() {
			reasons = append(reasons, fmt.Sprintf("%d %s", sum.Reasons[reason], reason))
		}
		parts = append(parts, colours.Yellow(term.Count(sum.Kept, "lookup")+" kept")+" ("+strings.Join(reasons, ", ")+")")
	}
	_, _ = fmt.Fprintf(out, "%s.\n%s", strings.Join(parts, ", "), strings.TrimPrefix(term.Paragraph(limits(sum, colours)), "\n"))
}
