package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// mostRows is how many lookups are listed unasked, and mostReasons how many reasons.
const (
	mostRows    = 10
	mostReasons = 8
)

// Scan is the result of a scan.
type Scan struct {
	Summary workspace.Summary
	Rows    []convert.Row
	// Forecast is nil where there is no plain root. Rows and Summary leave out what it lists.
	Forecast *workspace.Forecast
	// Adopt is the command that the forecast is of.
	Adopt   string
	Details bool
	// Again spells another command with this run's flags.
	Again func(words ...string) string
}

// Write prints the lookups, the counts, and the command to run next.
func (s Scan) Write(out io.Writer) error {
	var text strings.Builder
	colours := term.Colours(out)
	withRoots := s.Forecast != nil && (s.Summary.Units == 0 || len(s.Forecast.Lookups)+s.Forecast.Freed > 0)
	if !withRoots || s.Summary.Units+len(s.Rows) > 0 {
		s.writeUnits(&text, colours)
	}
	next := s.next()
	if withRoots {
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		s.writeForecast(&text, colours)
		if s.Forecast.Gain() > 0 || s.Summary.Convertible+s.Summary.Unused == 0 && s.mayAdopt() {
			next = s.Adopt
		}
	}
	if s.foundNothing() {
		text.WriteString("\nThere is no Terragrunt unit here, and no Terraform root. Is this the right directory?\n")
	} else {
		fmt.Fprintf(&text, "\nNext: %s\n", colours.Bold(next))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (s Scan) foundNothing() bool {
	return s.Summary.Units == 0 && len(s.Rows) == 0 && s.Forecast == nil
}

// mayAdopt reports whether adopt has roots to take, or lookups to tell a person about.
func (s Scan) mayAdopt() bool { return s.Summary.Units == 0 || s.Forecast.Summary.NeedsPerson() }

func (s Scan) writeUnits(text *strings.Builder, colours term.Palette) {
	if len(s.Rows) > 0 && (s.Details || len(s.Rows) <= mostRows) {
		s.writeRows(text, s.Rows, colours)
	}
	sum := s.Summary
	fmt.Fprintf(text, "%s, from %s, in %s.\n", colours.Bold(words.Count(sum.Lookups, "lookup")),
		blocksOf(sum), words.Count(sum.Units, "unit"))
	writeCounts(text, []countLine{
		{sum.Convertible, "convertible", "would become dependency blocks and inputs"},
		{sum.Unused, "unused", "would be removed, and add no dependency"},
		{sum.Converted, "converted", "read their inputs through a bridge"},
		{sum.Kept, "kept", "stay as they are"},
	}, sum, s.Rows, colours)
	text.WriteString(notes(sum, colours))
}

// blocksOf counts the blocks by their type.
func blocksOf(sum workspace.Summary) string {
	states := words.Count(sum.Blocks-sum.TFEBlocks, "terraform_remote_state block")
	outputs := words.Count(sum.TFEBlocks, "tfe_outputs block")
	switch sum.TFEBlocks {
	case 0:
		return states
	case sum.Blocks:
		return outputs
	}
	return states + " and " + outputs
}

func (s Scan) writeRows(text *strings.Builder, rows []convert.Row, colours term.Palette) {
	unit := "\x00"
	for _, row := range rows {
		if row.Unit != unit {
			unit = row.Unit
			fmt.Fprintln(text, colours.Bold(words.Safe(s.heading(row))))
			if left := s.leftRoot(row); left != nil {
				fmt.Fprintf(text, "  %s\n", colours.Dim(words.Safe(left.Detail)))
			}
		}
		line := "  " + words.Safe(row.Address)
		if row.Producer != "" {
			line += " <- " + words.Safe(row.Producer)
		}
		fmt.Fprintf(text, "%s  %s\n", line, verdict(row, colours))
		if s.leftRoot(row) != nil && row.Reason == convert.PlainRoot {
			// The heading has said why, and adopt prints the config.
			row.Detail, row.Config = "", ""
		}
		if row.Status == convert.Kept || s.Details {
			where := fmt.Sprintf("%s:%d: %s", words.Safe(row.File), row.Line, words.Safe(row.Detail))
			fmt.Fprintf(text, "    %s\n", strings.TrimSuffix(where, ": "))
		}
		if s.Details && row.Config != "" {
			fmt.Fprintf(text, "    %s\n%s\n", configHeading(row.Config), indented(words.SafeText(row.Config), "      "))
		}
	}
	text.WriteString("\n")
}

func verdict(row convert.Row, colours term.Palette) string {
	text := colours.Green(string(row.Status))
	if row.Status == convert.Convertible && row.Root != "" {
		text = colours.Green("would convert")
	}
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

// countLine is how many lookups have one status.
type countLine struct {
	count       int
	label, note string
}

func writeCounts(
	text *strings.Builder, lines []countLine, sum workspace.Summary, rows []convert.Row, colours term.Palette,
) {
	if sum.Lookups == 0 {
		return
	}
	text.WriteString("\n")
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		if line.count > 0 {
			_, _ = fmt.Fprintf(table, "%6d\t%s\t%s\n", line.count, line.label, colours.Dim(line.note))
		}
	}
	reasons := reasonsByCount(sum)
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		first := rows[slices.IndexFunc(rows, func(row convert.Row) bool { return row.Reason == reason })]
		_, _ = fmt.Fprintf(table, "%6d\t  %s\t%s\n", sum.Reasons[reason], reason,
			colours.Dim(fmt.Sprintf("for example at %s:%d", words.Safe(first.File), first.Line)))
	}
	if more := len(reasons) - mostReasons; more > 0 {
		_, _ = fmt.Fprintf(table, "\t  and %s\t\n", words.Count(more, "more reason"))
	}
	_ = table.Flush()
}

// notes says what the counts mean for the reader.
func notes(sum workspace.Summary, colours term.Palette) string {
	var lines []string
	if sum.Undeclared > 0 {
		lines = append(lines, colours.Red(fmt.Sprintf("Undeclared dependencies: %d.", sum.Undeclared))+
			" Terragrunt may run those units before their producers.")
	}
	return words.Paragraph(append(lines, limits(sum, colours)...))
}

// limits names what the promise does not cover.
func limits(sum workspace.Summary, colours term.Palette) []string {
	var lines []string
	if sum.Inexact > 0 {
		lines = append(lines, colours.Yellow(fmt.Sprintf("Inexact lookups: %d.", sum.Inexact))+
			" A list, set or map of unknown type arrives as a tuple or object.\n"+
			"Run tfrewire types pull before convert to make them exact, or tfrewire verify after it to settle them.")
	}
	if sum.Unread > 0 {
		lines = append(lines, fmt.Sprintf(
			"For %d of them the type comes from a git module. Pass --source-map URL=DIR to read it from a clone.",
			sum.Unread))
	}
	if sum.NotInspected > 0 {
		lines = append(lines, colours.Yellow(words.Count(sum.NotInspected, "unit")+" not inspected:")+
			" the module cannot be read, and may hold more lookups. See --source-map.")
	}
	return lines
}

func (s Scan) next() string {
	switch sum := s.Summary; {
	case sum.Convertible+sum.Unused > 0:
		return s.Again("convert", "--dry-run")
	case sum.Reasons[convert.TypeNeeded] > 0:
		return s.Again("types", "pull")
	case (sum.NeedsPerson() || sum.NotInspected > 0) && !s.Details:
		return s.Again("scan", "--details")
	}
	return s.Again("check")
}

func reasonsByCount(s workspace.Summary) []graph.Reason {
	return slices.SortedFunc(maps.Keys(s.Reasons), func(a, b graph.Reason) int {
		return cmp.Or(cmp.Compare(s.Reasons[b], s.Reasons[a]), cmp.Compare(a, b))
	})
}
