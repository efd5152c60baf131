package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tfrewire/tfrewire/internal/app/rollout"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// Rollout renders the run: a line for each environment, the differences that stopped it, and what to do now.
// again spells a command with this run's flags.
func Rollout(r *rollout.Rollout, colours term.Palette, dryRun bool, again func(words ...string) string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, turn := range r.Turns {
		outcome := string(turn.Outcome)
		if dryRun && turn.HasWork() {
			outcome = "would change"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", words.Safe(turn.Name), outcome, words.Safe(workDone(turn)))
	}
	_ = table.Flush()
	if r.Resumed != nil && !r.Resumed.Passed {
		text.WriteString("\n" + Verified(r.Resumed, colours))
	}
	for _, turn := range r.Turns {
		if turn.Outcome == rollout.Stopped {
			text.WriteString("\n" + Verified(turn.Verification, colours))
		}
	}
	return text.String() + rolloutLeftovers(r) + words.SafeText(words.Paragraph(rolloutAdvice(r, dryRun, again)))
}

func workDone(turn *rollout.Turn) string {
	var parts []string
	add := func(count int, noun, verb string) {
		if count > 0 {
			parts = append(parts, words.Count(count, noun)+" "+verb)
		}
	}
	if turn.Outcome == rollout.Waiting {
		return "not started"
	}
	add(len(turn.Adopted), "unit", "adopted")
	add(len(turn.Left), "root", "left")
	add(turn.Totals.Lookups, "lookup", "wired")
	add(turn.Totals.Removed, "block", "removed")
	add(len(turn.Kept), "lookup", "kept")
	add(len(turn.Moves), "unit", "moved")
	add(turn.Summary.NotInspected, "unit", "not inspected")
	if turn.Outcome == rollout.Verified {
		add(turn.Verification.Summary.Same, "plan", "as before")
		add(turn.Verification.Summary.OutOfScope, "affected unit", "elsewhere not planned")
	} else {
		add(turn.Summary.Inexact, "lookup", "inexact")
	}
	switch work := strings.Join(parts, ", "); {
	case turn.Branch != "":
		return strings.TrimSuffix(turn.Branch+": "+work, ": ")
	case work != "":
		return work
	}
	return "nothing left to do"
}

// mostNamed is how many environments a sentence names.
const mostNamed = 3

// mostLeftovers is how many of each kind are shown. The JSON has all of them.
const mostLeftovers = 10

// rolloutLeftovers lists what a move leaves for people to do.
func rolloutLeftovers(r *rollout.Rollout) string {
	var reads []move.IgnoredRead
	var mentions []move.Mention
	var values move.Values
	var fixed []string
	for _, turn := range r.Turns {
		if turn.Outcome != rollout.Waiting {
			reads = append(reads, turn.IgnoredReads...)
			fixed = append(fixed, turn.FixedReferences...)
			mentions = append(mentions, turn.Mentions...)
			values.Permanent = append(values.Permanent, turn.Permanent...)
			values.Accepted = append(values.Accepted, turn.Accepted...)
		}
	}
	slices.Sort(fixed)
	return movedValues(values, acceptInConfig) + fixedReferences(slices.Compact(fixed)) +
		leftovers(reads, mentions, mostLeftovers)
}

func rolloutAdvice(r *rollout.Rollout, dryRun bool, again func(words ...string) string) []string {
	stopped := slices.IndexFunc(r.Turns, func(turn *rollout.Turn) bool { return turn.Outcome == rollout.Stopped })
	switch {
	case dryRun:
		return nil
	case stopped >= 0 && r.Turns[stopped].Branch == "":
		return []string{fmt.Sprintf("Stopped at %s, and did not write it. "+
			"To look at its change, pass --dry-run; to write it all the same, --no-verify.", r.Turns[stopped].Name)}
	case stopped >= 0:
		return []string{fmt.Sprintf("Stopped at %s. Commit a fix on %s and run this again there; or delete that "+
			"branch, and keep the lookup in the config.",
			r.Turns[stopped].Name, r.Turns[stopped].Branch)}
	case !r.Passed():
		return []string{"Stopped: the rollout's commits on this branch do not pass. " +
			"Commit a fix and run this again, or merge them to accept the difference."}
	}
	var lines, branches []string
	for _, turn := range r.Turns {
		if turn.Branch != "" && !slices.Contains(branches, turn.Branch) {
			branches = append(branches, turn.Branch)
		}
	}
	if len(branches) > 1 {
		lines = append(lines, "Each branch is stacked on the one before it. Merge them in that order.")
	}
	if slices.ContainsFunc(r.Turns, func(turn *rollout.Turn) bool { return turn.Outcome == rollout.Unverified }) {
		lines = append(lines, "No real plan was run. Before merging: "+again("verify"))
	}
	return append(lines, "What is left: "+again("rollout", "status"))
}
