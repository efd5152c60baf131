package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
)

// mostCopies is how many copied files are named.
const mostCopies = 10

// delivered has the words for a delivery.
type delivered workspace.Delivered

// Delivery says what a delivery did, or in a dry run would do.
func Delivery(out io.Writer, delivery workspace.Delivered) {
	done := delivered(delivery)
	var text strings.Builder
	for _, release := range done.Releases {
		done.reportRelease(&text, release)
	}
	text.WriteString(done.headline() + "\n")
	done.reportCommits(&text, done.Commits)
	done.reportCopies(&text)
	done.reportPushes(&text)
	_, _ = io.WriteString(out, text.String())
	Diagnostics(out, done.Warnings)
}

func (done delivered) tense(past, conditional string) string {
	if done.DryRun {
		return conditional
	}
	return past
}

func (done delivered) headline() string {
	files, branch := words.Count(len(done.Files), "file"), words.Safe(done.Branch)
	switch {
	case len(done.Files) == 0:
		return "Nothing to change."
	case done.Branch == "":
		return fmt.Sprintf("%s %s in place.", done.tense("Changed", "Would change"), files)
	}
	line := fmt.Sprintf("%s %s in %s on %s", done.tense("Changed", "Would change"), files,
		words.Count(len(done.Commits), "commit"), branch)
	if done.Reused {
		line = fmt.Sprintf("The branch %s holds this change to %s already", branch, files)
	}
	switch {
	case done.Switched:
		line += done.tense(". Switched to it", ". Would switch to it")
	case done.Branch != done.From:
		line += done.tense(". Stayed on ", ". Would stay on ") + words.Safe(cmp.Or(done.From, "the detached HEAD"))
	}
	return line + "."
}

func (done delivered) reportCommits(text *strings.Builder, commits []deliver.Commit) {
	for _, commit := range commits {
		fmt.Fprintf(text, "  %s%s\n", done.tense(fmt.Sprintf("%.8s ", commit.Hash), ""), words.Safe(commit.Title))
	}
}

func (done delivered) reportCopies(text *strings.Builder) {
	if len(done.Copies) == 0 {
		return
	}
	fmt.Fprintf(text, "%s %s that git does not track, keeping each original:\n",
		done.tense("Copied", "Would copy"), words.Count(len(done.Copies), "file"))
	copies := make([]string, len(done.Copies))
	for i, c := range done.Copies {
		copies[i] = c.From + " -> " + c.To
	}
	text.WriteString(words.Listed(words.First(copies, mostCopies)))
}

func (done delivered) reportRelease(text *strings.Builder, release *deliver.Release) {
	if len(release.Commits) == 0 {
		return
	}
	verb := done.tense("made", "would make")
	if release.Reused {
		verb = "found"
	}
	fmt.Fprintf(text, "In %s, %s %s on top of %.8s, as %s.\n", words.Safe(release.Dir), verb,
		words.Count(len(release.Commits), "commit"), release.Base, words.Safe(strings.Join(refsOf(release), " and ")))
	done.reportCommits(text, release.Commits)
}

func refsOf(release *deliver.Release) []string {
	return slices.DeleteFunc([]string{release.Branch, release.Tag}, func(name string) bool { return name == "" })
}

// reportPushes puts the modules first: a unit that names an unpushed ref cannot be initialised.
func (done delivered) reportPushes(text *strings.Builder) {
	var pushes []string
	for _, release := range done.Releases {
		if refs := refsOf(release); len(refs) > 0 {
			pushes = append(pushes,
				words.Command(append([]string{"git", "-C", release.Dir, "push", "origin"}, refs...)...))
		}
	}
	if done.DryRun || len(pushes) == 0 {
		return
	}
	if done.Branch != "" {
		pushes = append(pushes, words.Command("git", "push", "origin", done.Branch))
	}
	fmt.Fprintf(text, "Nothing was pushed. Push in this order:\n  %s\n", strings.Join(pushes, "\n  "))
}
