package rollout

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tfrewire/tfrewire/internal/relocate"
	"github.com/tfrewire/tfrewire/internal/term"
)

// Text renders the run: a line for each environment, the differences that stopped it, and what to do now.
// again spells a command with this run's flags.
func (r *Rollout) Text(colours term.Palette, dryRun bool, again func(words ...string) string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, l := range r.Legs {
		outcome := string(l.Outcome)
		if dryRun && l.hasWork() {
			outcome = "would change"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", term.Safe(l.Name), outcome, term.Safe(l.describe()))
	}
	_ = table.Flush()
	if r.Resumed != nil && !r.Resumed.Passed {
		text.WriteString("\n" + r.Resumed.Text(colours))
	}
	for _, l := range r.Legs {
		if l.Outcome == Stopped {
			text.WriteString("\n" + l.Verification.Text(colours))
		}
	}
	return text.String() + r.leftovers() + term.SafeText(term.Paragraph(r.advice(dryRun, again)))
}

func (l *Leg) describe() string {
	var parts []string
	add := func(count int, noun, verb string) {
		if count > 0 {
			parts = append(parts, term.Count(count, noun)+" "+verb)
		}
	}
	if l.Outcome == Waiting {
		return "not started"
	}
	add(l.Totals.Lookups, "lookup", "wired")
	add(l.Totals.Removed, "block", "removed")
	add(len(l.Kept), "lookup", "kept")
	add(len(l.Moves), "unit", "moved")
	add(l.Summary.NotInspected, "unit", "not inspected")
	if l.Outcome == Verified {
		add(l.Verification.Summary.Same, "plan", "as before")
		add(l.Verification.Summary.OutOfScope, "affected unit", "elsewhere not planned")
	} else {
		add(l.Summary.Inexact, "lookup", "inexact")
	}
	switch work := strings.Join(parts, ", "); {
	case l.Branch != "":
		return strings.TrimSuffix(l.Branch+": "+work, ": ")
	case work != "":
		return work
	}
	return "nothing left to do"
}

// mostNamed is how many environments a sentence names.
const mostNamed = 3

// mostLeftovers is how many of each kind are shown. The JSON has all of them.
const mostLeftovers = 10

// leftovers lists what a move leaves for people to do.
func (r *Rollout) leftovers() string {
	var reads []relocate.IgnoredRead
	var mentions []relocate.Mention
	for _, l := range r.Legs {
		if l.Outcome != Waiting {
			reads, mentions = append(reads, l.IgnoredReads...), append(mentions, l.Mentions...)
		}
	}
	return relocate.Leftovers(reads, mentions, mostLeftovers)
}

func (r *Rollout) advice(dryRun bool, again func(words ...string) string) []string {
	stopped := slices.IndexFunc(r.Legs, func(l *Leg) bool { return l.Outcome == Stopped })
	switch {
	case dryRun:
		return nil
	case stopped >= 0 && r.Legs[stopped].Branch == "":
		return []string{fmt.Sprintf("Stopped at %s, and did not write it. To look at its change, pass --dry-run; to write it all the same, --no-verify.", r.Legs[stopped].Name)}
	case stopped >= 0:
		return []string{fmt.Sprintf("Stopped at %s. Commit a fix on %s and run this again there; or delete that branch, and keep the lookup in the config.",
			r.Legs[stopped].Name, r.Legs[stopped].Branch)}
	case !r.Passed():
		return []string{"Stopped: the rollout's commits on this branch do not pass. Commit a fix and run this again, or merge them to accept the difference."}
	}
	var lines, branches []string
	for _, l := range r.Legs {
		if l.Branch != "" && !slices.Contains(branches, l.Branch) {
			branches = append(branches, l.Branch)
		}
	}
	if len(branches) > 1 {
		lines = append(lines, "Each branch is stacked on the one before it. Merge them in that order.")
	}
	if slices.ContainsFunc(r.Legs, func(l *Leg) bool { return l.Outcome == Unverified }) {
		lines = append(lines, "No real plan was run. Before merging: "+again("verify"))
	}
	return append(lines, "What is left: "+again("rollout", "status"))
}
