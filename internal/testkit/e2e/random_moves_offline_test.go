package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/app/check"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/statemove"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/rewrite/mv"
	"github.com/tfrewire/tfrewire/internal/rewrite/relocate"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture/random"
)

var (
	movesCount = flag.Int("moves.count", 0, "how many sequences of moves to draw; by default, a few")
	movesSeed  = flag.Int("moves.seed", 1, "the seed of the first")
)

// eachDraw runs a test on each drawn sequence of moves. A seed gives the same draw offline and with the real tools.
func eachDraw(t *testing.T, byDefault int, test func(*testing.T, random.Moves)) {
	t.Helper()
	for i := range cmp.Or(*movesCount, byDefault) {
		seed := *movesSeed + i
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			drawn := random.WithMoves().Example(seed)
			t.Log(drawn.Steps)
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("the draw, as a case:\n%s", drawn)
				}
			})
			test(t, drawn)
		})
	}
}

// TestDrawnMovesKeepLocations makes the moves in memory, and asks the evaluator where each state is.
func TestDrawnMovesKeepLocations(t *testing.T) {
	t.Parallel()
	eachDraw(t, 50, func(t *testing.T, drawn random.Moves) {
		repo := drawn.Plain(t)
		// Only in git may a repair use get_repo_root().
		repo.Write(".git/HEAD", "ref: refs/heads/main\n")
		files, err := tree.Open(repo.Dir)
		if err != nil {
			t.Fatal(err)
		}
		g, units := graph.Load(files, graph.Options{}), drawn.Units
		requireNoFindings(t, g, "the start")
		for _, command := range drawn.Commands {
			planned, err := planCommand(g, command.Args)
			if refused := err != nil; refused != command.Refused {
				t.Fatalf("%v: refused is %t: %v", command.Args, refused, err)
			}
			for _, step := range planned.Steps {
				files = files.With(step.Changes)
			}
			next := graph.Load(files, graph.Options{})
			for i, dir := range command.Units {
				before, after := g.Unit(units[i]), next.Unit(dir)
				if after == nil {
					t.Fatalf("%v: %s is no unit", command.Args, dir)
				}
				stays := !before.Stateless && after.Location.Same(before.Location)
				if !stays && command.Args[0] != "state" {
					t.Fatalf("%v: the state of %s was at %s, and is at %s", command.Args, dir, before.Location, after.Location)
				}
				requireCallsCopied(t, next, after)
			}
			g, units = next, command.Units
			requireNoFindings(t, g, fmt.Sprint(command.Args))
		}
	})
}

func planCommand(g *graph.Graph, args []string) (plan.Plan, error) {
	value := func(flag string) string { return args[slices.Index(args, flag)+1] }
	switch args[0] {
	case "mv":
		result, err := mv.Plan(g, mv.Options{From: args[1], To: args[2]})
		return result.Plan, err
	case "relocate":
		result, err := relocate.Plan(g, relocate.Options{Environment: value("--env"), Region: value("--region")})
		return result.Plan, err
	}
	var options statemove.Options
	if slices.Contains(args, "--each") {
		name, tenant, _ := strings.Cut(value("--each"), "=")
		options.Each = map[string][]string{name: {tenant}}
	}
	return planStateMove(g, options)
}

// planStateMove gives the commit that state move would make once it had copied every state.
func planStateMove(g *graph.Graph, options statemove.Options) (plan.Plan, error) {
	result, err := statemove.Preview(g, options)
	for _, row := range result.Units {
		if row.Status == statemove.Blocked {
			return plan.Plan{}, fmt.Errorf("a state cannot move: %+v", row)
		}
	}
	return result.Plan, err
}

// requireCallsCopied stops the test if a unit's module calls one that Terragrunt would not copy with it.
func requireCallsCopied(t *testing.T, g *graph.Graph, u *graph.Unit) {
	t.Helper()
	copied := g.Tree.Join(u.Dir, source.Parse(u.Source.Text).Address)
	for _, call := range u.Module.Calls {
		if !tree.Within(copied, call.Dir) {
			t.Fatalf("%s copies %s, and calls %s", u.Dir, copied, call.Dir)
		}
	}
}

// requireNoFindings stops the test if check reports an error.
func requireNoFindings(t *testing.T, g *graph.Graph, after string) {
	t.Helper()
	scope, err := g.Scope(".", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	findings := check.Run(g, check.Options{Convert: convert.Options{Scope: scope}, MaxDepth: check.DefaultMaxDepth})
	for _, finding := range findings.Report(check.Baseline{}).Findings {
		if finding.Severity == diag.Error {
			t.Fatalf("after %s, check reports %s: %s", after, finding.Code, finding.Detail)
		}
	}
}
