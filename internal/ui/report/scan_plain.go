package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// writeForecast prints the lookups of the plain roots, and what adopt and convert would make of them.
func (s Scan) writeForecast(text *strings.Builder, colours term.Palette) {
	f := s.Forecast
	sum := f.Summary
	listed := s.Details || len(f.Lookups) <= mostRows
	if listed && len(f.Lookups) > 0 {
		s.writeRows(text, f.Lookups, colours)
	}
	fmt.Fprintf(text, "%s, from %s, in %s.\n", colours.Bold(words.Count(sum.Lookups, "lookup")), blocksOf(sum),
		words.Count(f.Roots()+len(f.Left), "plain root"))
	writeCounts(text, []countLine{
		{sum.Convertible, "would convert", "to dependency blocks and inputs, once their roots are adopted"},
		{sum.Unused, "unused", "would be removed, and add no dependency"},
		{sum.Converted, "converted", "would read their inputs through a bridge"},
		{sum.Kept, "kept", "would stay as they are"},
	}, sum, f.Lookups, colours)

	lines := adoptionNotes(f, colours)
	if !listed {
		lines = append(lines, "To list each root's lookups, with their producers: "+s.Again("scan", "--details"))
	}
	text.WriteString(words.Paragraph(append(lines, limits(sum, colours)...)))
}

func adoptionNotes(f *workspace.Forecast, colours term.Palette) []string {
	var lines []string
	if roots := f.Roots(); roots > 0 {
		lines = append(lines, fmt.Sprintf("adopt would make %s of %s. Their backends and states stay as they are.",
			words.Count(len(f.Units), "unit"), words.Count(roots, "root")))
	}
	if f.Freed > 0 {
		lines = append(lines, fmt.Sprintf("%s of today's units would convert too, once adopt has made units of "+
			"their producers.", words.Count(f.Freed, "kept lookup")))
	}
	byReason := map[adopt.Reason][]string{}
	for _, root := range f.Left {
		byReason[root.Reason] = append(byReason[root.Reason], words.Safe(root.Root))
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		lines = append(lines, colours.Yellow("adopt would leave "+words.Count(len(byReason[reason]), "root"))+
			fmt.Sprintf(" (%s): %s.", reason, words.Some(byReason[reason], mostNamed)))
	}
	if len(byReason[adopt.Unexplained]) > 0 {
		lines = append(lines, "An unexplained root needs backend files, var files or a workspace, which may decide "+
			"what it reads. adopt prints the config that says so.")
	}
	return lines
}

// leftRoot gives the root of a row, if adopt would leave it, or nil.
func (s Scan) leftRoot(row convert.Row) *adopt.Left {
	if row.Root == "" {
		return nil
	}
	return s.Forecast.LeftRoot(row.Root)
}

// heading names the unit or the plain root that a row belongs to.
func (s Scan) heading(row convert.Row) string {
	if row.Root == "" && row.Unit == "" {
		return "(no unit)"
	}
	if row.Root == "" {
		return row.Unit
	}
	if left := s.leftRoot(row); left != nil {
		return fmt.Sprintf("%s (plain root, which adopt would leave: %s)", row.Root, left.Reason)
	}
	if row.Unit != row.Root {
		return fmt.Sprintf("%s (plain root, as %s)", row.Root, row.Unit)
	}
	return row.Root + " (plain root)"
}
