package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// Brief keeps the first messages of each code, and counts the others.
func Brief(messages diag.List, most int) diag.List {
	totals, shown := map[string]int{}, map[string]int{}
	for _, message := range messages {
		totals[message.Code]++
	}
	var kept diag.List
	for _, message := range messages {
		shown[message.Code]++
		if shown[message.Code] > most {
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
		file, block, reason string
	}
	var messages diag.List
	units, first := map[group][]string{}, map[group]convert.Row{}
	for _, row := range rows {
		key := group{row.File, row.Block, string(row.Reason)}
		if row.NeedsPerson() && !slices.Contains(units[key], row.Unit) {
			units[key] = append(units[key], row.Unit)
			if len(units[key]) == 1 {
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
			who = fmt.Sprintf("In %s, as in %s: ", row.Unit, words.Count(others, "other unit"))
		}
		settle := ""
		if row.Config != "" {
			settle = "\n\n" + configHeading(row.Config) + "\n\n" + indented(row.Config, "  ")
		}
		messages = append(messages,
			diag.Warnf(key.reason, fmt.Sprintf("Kept %s (%s)", row.Address, row.Reason),
				"%s%s%s", who, row.Detail, settle).In(row.File, row.Line))
	}
	return messages.Sorted()
}

// configHeading introduces the lines of config that a kept lookup offers.
func configHeading(config string) string {
	// A keep block converts nothing. Where the remedy is to adopt the producer, it is only the second choice.
	if strings.HasPrefix(config, "keep ") {
		return "If it is to stay, say so in .tfrewire.hcl:"
	}
	return "To settle it, in .tfrewire.hcl:"
}

// Conversion prints what a conversion comes to.
func Conversion(out io.Writer, sum workspace.Summary, totals convert.Totals) {
	colours := term.Colours(out)
	parts := []string{
		words.Count(totals.Lookups, "lookup") + " wired in " + words.Count(totals.Units, "unit"),
		words.Count(totals.Removed, "block") + " removed",
	}
	if totals.Mended > 0 {
		parts = append([]string{words.Count(totals.Mended, "merged change") + " mended"}, parts...)
	}
	if totals.Pruned > 0 {
		parts = append(parts, words.Count(totals.Pruned, "declaration")+" pruned")
	}
	if totals.Bridged > 0 && totals.KeptBridges {
		parts = append(parts, fmt.Sprintf("%d bridged for runs without Terragrunt", totals.Bridged))
	} else if totals.Bridged > 0 {
		parts = append(parts, fmt.Sprintf("%d bridged for other units", totals.Bridged))
	}
	if sum.Kept > 0 {
		var reasons []string
		for _, reason := range reasonsByCount(sum) {
			reasons = append(reasons, fmt.Sprintf("%d %s", sum.Reasons[reason], reason))
		}
		parts = append(parts,
			colours.Yellow(words.Count(sum.Kept, "lookup")+" kept")+" ("+strings.Join(reasons, ", ")+")")
	}
	_, _ = fmt.Fprintf(out, "%s.\n%s", strings.Join(parts, ", "),
		strings.TrimPrefix(words.Paragraph(limits(sum, colours)), "\n"))
}
