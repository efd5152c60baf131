package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/tfrewire/tfrewire/internal/app/rollout"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// RolloutStatus renders the status as a table, with what to do next. again spells a command with this run's flags.
func RolloutStatus(s *rollout.Status, again func(words ...string) string) string {
	if len(s.Environments) == 0 {
		return "There is no Terragrunt unit here, and no root that tfrewire adopt would take.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "environment\tstage\tunits\tlookups left\tbridged\tkept\taccepted\tto move\tpins left")
	for _, p := range s.Environments {
		fmt.Fprintf(table,
			"%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n",
			words.Safe(p.Name), p.Stage, p.Units, p.LookupsLeft, p.Bridged, p.Kept, p.Accepted, p.UnitsToMove, p.PinsLeft)
	}
	_ = table.Flush()
	return text.String() + words.SafeText(words.Paragraph(statusAdvice(s, again)))
}

func statusAdvice(s *rollout.Status, again func(words ...string) string) []string {
	var lines []string
	if names := environmentsWhere(s, func(p rollout.Progress) bool { return !p.Listed }); len(names) > 0 {
		lines = append(lines,
			fmt.Sprintf("A rollout leaves out %s: %s has no environment block for them.", words.Some(names, mostNamed),
				config.FileName))
	}
	if names := environmentsWhere(s, func(p rollout.Progress) bool { return p.NotInspected > 0 }); len(names) > 0 {
		lines = append(lines,
			fmt.Sprintf("Units of %s run modules that cannot be read, and may hold more lookups. See --source-map.",
				words.Some(names, mostNamed)))
	}
	if names := environmentsWhere(s, func(p rollout.Progress) bool { return p.Kept > 0 }); len(names) > 0 {
		lines = append(lines,
			fmt.Sprintf("Kept lookups in %s need a person: %s", words.Some(names, mostNamed),
				again("scan", "--details")))
	}
	if names := environmentsWhere(s, func(p rollout.Progress) bool { return p.ToAdopt > 0 }); len(names) > 0 {
		lines = append(lines,
			fmt.Sprintf("A rollout first adopts the plain roots of %s. The counts are as they will be then.",
				words.Some(names, mostNamed)))
	}
	if names := environmentsWhere(s, func(p rollout.Progress) bool { return p.RootsLeft > 0 }); len(names) > 0 {
		lines = append(lines,
			fmt.Sprintf("Plain roots in %s need a person: %s", words.Some(names, mostNamed), again("adopt", "--dry-run")))
	}
	relocated := func(p rollout.Progress) bool { return p.Stage == rollout.Relocated }
	if names := environmentsWhere(s, relocated); len(names) > 0 {
		lines = append(lines,
			fmt.Sprintf("Once the move of %s is merged: %s", names[0], again("state", "move", "--env", names[0])))
	}
	for _, p := range s.Environments {
		lines = append(lines, regionAdvice(p, again)...)
	}
	if s.Next != "" {
		lines = append(lines, fmt.Sprintf("Next is %s: %s", s.Next, again("rollout", "next")))
	}
	return lines
}

func regionAdvice(p rollout.Progress, again func(words ...string) string) []string {
	var lines []string
	if p.Mismatched > 0 {
		lines = append(lines,
			fmt.Sprintf("In %s, the directory does not decide the region of %s. See them: %s", p.Name,
				words.Count(p.Mismatched, "unit"), again("check", "--env", p.Name)),
			"To make it decide: "+again("relocate", "--env", p.Name, "--wire-region"))
	}
	if p.UnitsToMove > 0 {
		return lines // The move makes the first region.
	}
	for _, name := range region.Missing(p.Regions) {
		command := rollout.AddRegion(p.Environment, p.Regions, name)
		lines = append(lines, fmt.Sprintf("%s has no unit in %s: %s", p.Name, name, again(command...)))
	}
	return lines
}

func environmentsWhere(s *rollout.Status, wanted func(rollout.Progress) bool) []string {
	var names []string
	for _, p := range s.Environments {
		if wanted(p) {
			names = append(names, p.Name)
		}
	}
	return names
}
