package deliver_test

import (
	"context"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

var (
	oddPaths = []string{"a", "b.tf", "d.x", "d/a", "d/e/f", "d-/a", "with space/a b", "é/ü.tf", `q"uo\te`, "tab\there", "-dash", "end ", "x b/y"}
	oddLines = []string{"a\n", "b\n", "c\n", "}\n", "\n", "a\r\n", "\r\n", "\ufeffa\n", "-- a/x\n", "++ b\n", "\\ No\n", "\x00\xff\n", "@@ \n", "end"}
)

func drawContent(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(oddLines), 0, 12).Draw(t, "lines"), "")
}

// drawStep changes each path at most once, and keeps live up to date.
func drawStep(t *rapid.T, live map[string]bool) (step changes) {
	var moved []string
	for _, name := range slices.Sorted(maps.Keys(live)) {
		switch rapid.IntRange(0, 4).Draw(t, "fate") {
		case 1:
			step = append(step, tree.Change{Path: name, Delete: true})
			delete(live, name)
		case 2:
			moved = append(moved, name)
			delete(live, name)
		}
	}
	for _, name := range rapid.Permutation(oddPaths).Draw(t, "order") {
		change := tree.Change{Path: name}
		if !live[name] && len(moved) > 0 {
			change.From, moved = moved[0], moved[1:]
		}
		switch rapid.IntRange(0, 5).Draw(t, "content") {
		case 1, 2:
			change.Data = []byte(drawContent(t))
		case 3:
			change.Link = rapid.SampledFrom([]string{"nowhere", "../else where"}).Draw(t, "target")
		}
		if change.From != "" || change.Data != nil || change.Link != "" {
			step, live[name] = append(step, change), true
		}
	}
	return step
}

func drawCase(t *rapid.T) (files, plan.Plan) {
	start, live := files{}, map[string]bool{}
	for _, name := range rapid.SliceOf(rapid.SampledFrom(oddPaths)).Draw(t, "paths") {
		start[name], live[name] = rapid.SampledFrom([]string{"", "", "#!\n"}).Draw(t, "kind")+drawContent(t), true
		if rapid.IntRange(0, 6).Draw(t, "link") == 3 {
			start[name] = "-> nowhere"
		}
	}
	var steps []changes
	for range rapid.IntRange(1, 3).Draw(t, "steps") {
		steps = append(steps, drawStep(t, live))
	}
	return start, planOf(steps...)
}

func describe(view *tree.Tree) string {
	var text strings.Builder
	for _, name := range view.Files(".") {
		data, _ := view.Read(name)
		text.WriteString(name + " -> " + view.Readlink(name) + ": " + string(data) + "\n")
	}
	return text.String()
}

// The planned view, the diff, the branch and the edit in place are four ways to one tree.
func TestEveryDeliveryGivesOneTree(t *testing.T) {
	for name, quick := range map[string]string{"rapid.checks": "12", "rapid.seed": "1"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			_ = setting.Value.Set(quick)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		start, p := drawCase(t)
		branch, edited := fixture.New(t, start), fixture.New(t, start)
		planned := must(git.Open(context.Background(), branch.Dir)).Tree
		for _, step := range p.Steps {
			planned = planned.With(step.Changes)
		}
		want := describe(planned)
		commit(branch, p, onBranch)
		equal(t, "the planned view", describe(must(git.Open(context.Background(), branch.Dir)).Tree), want)
		patch := succeed(edited, p, dry(inPlace)).Diff
		succeed(edited, p, inPlace)
		equal(t, "the files edited in place", edited.Disk(), branch.Disk())
		equal(t, "the tree of the diff in place\n"+patch, edited.Patched("HEAD", patch), branch.Git("rev-parse", "HEAD^{tree}"))
	})
}
