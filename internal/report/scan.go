package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/term"
)

// mostRows is how many lookups are listed unasked, and mostReasons how many reasons.
const (
	mostRows    = 10
	mostReasons = 8
)

// Scan is the result of a scan.
type Scan struct {
	Summary Summary
	Rows    []convert.Row
	Details bool
	// Again spells another command with this run's flags.
	Again func(words ...string) string
}

// Write prints the lookups, the counts, and the command to run next.
func (s Scan) Write(out io.Writer) error {
	var text strings.Builder
	colours := term.Colours(out)
	if len(s.Rows) > 0 && (s.Details || len(s.Rows) <= mostRows) {
		s.writeRows(&text, colours)
	}
	sum := s.Summary
	fmt.Fprintf(&text, "%s, from %s, in %s.\n", colours.Bold(term.Count(sum.Lookups, "lookup")), term.Count(sum.Blocks, "terraform_remote_state block"), term.Count(sum.Units, "unit"))
	s.writeCounts(&text, colours)
	text.WriteString(notes(sum, colours))
	if next := s.next(); next != "" {
		fmt.Fprintf(&text, "\nNext: %s\n", colours.Bold(next))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (s Scan) writeRows(text *strings.Builder, colours term.Palette) {
	unit := "\x00"
	for _, row := range s.Rows {
		if row.Unit != unit {
			unit = row.Unit
			fmt.Fprintln(text, colours.Bold(term.Safe(cmp.Or(unit, "(no unit)"))))
		}
		line := "  " + term.Safe(row.Address)
		if row.Producer != "" {
			line += " <- " + term.Safe(row.Producer)
		}
		fmt.Fprintf(text, "%s  %s\n", line, verdict(row, colours))
		if row.Status == convert.Kept || s.Details {
			fmt.Fprintf(text, "    %s\n", strings.TrimSuffix(fmt.Sprintf("%s:%d: %s", term.Safe(row.File), row.Line, term.Safe(row.Detail)), ": "))
		}
		if s.Details && row.Config != "" {
			fmt.Fprintf(text, "    In .tfrewire.hcl:\n%s\n", indented(term.SafeText(row.Config), "      "))
		}
	}
	text.WriteString("\n")
}

func verdict(row convert.Row, colours term.Palette) string {
	text := colours.Green(string(row.Status))
	if row.Status == convert.Kept {
		text = colours.Yellow("kept: " + string(row.Reason))
	}
	if row.Exact != nil && !*row.Exact {
		text += ", inexact"
	}
	if row.Undeclared {
		text += ", " + colours.Red("undeclared dependency")
	}
	return text
}

func indented(text, margin string) string {
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}

func (s Scan) writeCounts(text *strings.Builder, colours term.Palette) {
	sum := s.Summary
	if sum.Lookups == 0 {
		return
	}
	text.WriteString("\n")
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, line := range []struct {
		count       int
		label, note string
	}{
		{sum.Convertible, "convertible", "become dependency blocks and inputs"},
		{sum.Unused, "unused", "are removed, and add no dependency"},
		{sum.Converted, "converted", "read their inputs through a bridge"},
		{sum.Kept, "kept", "stay as they are"},
	} {
		if line.count > 0 {
			_, _ = fmt.Fprintf(table, "%6d\t%s\t%s\n", line.count, line.label, colours.Dim(line.note))
		}
	}
	reasons := sum.reasonsByCount()
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		first := s.Rows[slices.IndexFunc(s.Rows, func(row convert.Row) bool { return row.Reason == reason })]
		_, _ = fmt.Fprintf(table, "%6d\t  %s\t%s\n", sum.Reasons[reason], reason, colours.Dim(fmt.Sprintf("as at %s:%d", term.Safe(first.File), first.Line)))
	}
	if more := len(reasons) - mostReasons; more > 0 {
		_, _ = fmt.Fprintf(table, "\t  and %s\t\n", term.Count(more, "more reason"))
	}
	_ = table.Flush()
}

// notes says what the counts mean for the reader.
func notes(sum Summary, colours term.Palette) string {
	var lines []string
	if sum.Undeclared > 0 {
		lines = append(lines, colours.Red(fmt.Sprintf("Undeclared dependencies: %d.", sum.Undeclared))+" Terragrunt may run those units before their producers.")
	}
	return term.Paragraph(append(lines, limits(sum, colours)...))
}

// limits names what the promise does not cover.
func limits(sum Summary, colours term.Palette) []string {
	var lines []string
	if sum.Inexact > 0 {
		lines = append(lines, colours.Yellow(fmt.Sprintf("Inexact lookups: %d.", sum.Inexact))+" A list, set or map of unknown type arrives as a tuple or object.\n"+
			"Run tfrewire types pull before convert to make them exact, or tfrewire verify after it to settle them.")
	}
	if sum.NotInspected > 0 {
		lines = append(lines, colours.Yellow(term.Count(sum.NotInspected, "unit")+" not inspected:")+" the module cannot be read, and may hold more lookups. See --source-map.")
	}
	return lines
}

func (s Scan) next() string {
	switch sum := s.Summary; {
	case sum.Convertible+sum.Unused > 0:
		return s.Again("convert", "--dry-run")
	case sum.Reasons[graph.TypeNeeded] > 0:
		return s.Again("types", "pull")
	case (sum.NeedsPerson() || sum.NotInspected > 0) && !s.Details:
		return s.Again("scan", "--details")
	}
	return s.Again("check")
}
