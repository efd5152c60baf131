package convert_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture/random"
)

// TestMain fixes the seed, unless the command line gives one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// load evaluates a drawn repository without writing it, laid over an empty directory.
func load(t *rapid.T, empty string, repo random.Repository) *graph.Graph {
	files, err := tree.Open(empty)
	if err != nil {
		t.Fatal(err)
	}
	var changes []tree.Change
	options := graph.Options{}
	for _, file := range repo.Files {
		changes = append(changes, tree.Change{Path: file.Path, Data: file.Bytes()})
		if file.Path == config.FileName {
			if options.Config, err = config.Parse(file.Path, file.Bytes()); err != nil {
				t.Fatal(err)
			}
		}
	}
	return graph.Load(files.With(changes), options)
}

// converted converts some environments, or all, and checks each step's files on the way.
func converted(t *rapid.T, g *graph.Graph, environments ...string) *convert.Result {
	scope, err := g.Scope(".", environments, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := convert.Plan(g, convert.Options{Scope: scope})
	if err != nil {
		t.Fatalf("converting %v: %v\n%s", environments, err, listing(g.Tree))
	}
	files := g.Tree
	for _, step := range result.Plan.Steps {
		for _, change := range step.Changes {
			before, missing := files.Read(change.Path)
			if problem := syntax.Parse(change.Path, change.Data).Err; problem != nil {
				t.Fatalf("%s: %v\n%s", step.Title, problem, change.Data)
			}
			if missing == nil && edit.Formatted(before) && bytes.Contains(before, []byte("\n  ")) && !edit.Formatted(change.Data) {
				t.Fatalf("%s leaves %s unformatted:\n%s", step.Title, change.Path, change.Data)
			}
			if len(environments) == 1 && strings.HasPrefix(change.Path, "environments/") && !strings.HasPrefix(change.Path, "environments/"+environments[0]+"/") {
				t.Fatalf("converting %s changes %s", environments[0], change.Path)
			}
		}
		files = files.With(step.Changes)
	}
	return result
}

func contents(files *tree.Tree) map[string]string {
	all := map[string]string{}
	for _, name := range files.Files(".") {
		data, _ := files.Read(name)
		all[name] = string(data)
	}
	return all
}

func listing(files *tree.Tree) string {
	var text strings.Builder
	all := contents(files)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.Contains(name, "/m") || strings.Contains(name, "/app") || name == config.FileName {
			fmt.Fprintf(&text, "-- %s --\n%s\n", name, all[name])
		}
	}
	return text.String()
}

func requireSame(t *rapid.T, what string, start, want, got *tree.Tree) {
	wanted, found := contents(want), contents(got)
	for _, name := range slices.Concat(want.Files("."), got.Files(".")) {
		if wanted[name] != found[name] {
			t.Fatalf("%s: %s is\n%s\nand not\n%s\nfrom\n%s", what, name, found[name], wanted[name], listing(start))
		}
	}
}

func TestAnyOrderOfEnvironmentsGivesOneTree(t *testing.T) {
	t.Run("ordinary", func(t *testing.T) { checkAnyOrder(t, random.Generator()) })
	t.Run("hazards", func(t *testing.T) { checkAnyOrder(t, random.WithHazards()) })
}

func checkAnyOrder(t *testing.T, generator *rapid.Generator[random.Repository]) {
	empty := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		repo := generator.Draw(t, "repository")
		start := load(t, empty, repo)
		atOnce := converted(t, start).After
		requireSame(t, "two runs", start.Tree, atOnce.Tree, converted(t, load(t, empty, repo)).After.Tree)
		if again := converted(t, atOnce); !again.Plan.Empty() {
			t.Fatalf("a second run would %s\n%s", again.Plan.Steps[0].Title, listing(atOnce.Tree))
		}
		stepwise := load(t, empty, repo)
		for _, environment := range rapid.Permutation(repo.Environments).Draw(t, "order") {
			stepwise = converted(t, stepwise, environment).After
			if again := converted(t, stepwise, environment); !again.Plan.Empty() {
				t.Fatalf("a second run on %s would %s\n%s", environment, again.Plan.Steps[0].Title, listing(stepwise.Tree))
			}
		}
		requireSame(t, "one environment at a time", start.Tree, atOnce.Tree, stepwise.Tree)
	})
}

var readsUntyped = regexp.MustCompile(`outputs\.(computed|names)|keys\(data`)

// Every lookup in a drawn repository has a producer, so only the config, a switch that is off and the two untyped
// outputs may keep one.
func TestOrdinaryLookupsConvert(t *testing.T) {
	excuses := []graph.Reason{convert.Configured, convert.NoUnit, convert.SwitchedOff}
	empty := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		g := load(t, empty, random.Generator().Draw(t, "repository"))
		result := converted(t, g)
		rows, untyped := convert.Analyse(result.After, convert.Options{}).Rows(), readsUntyped.MatchString(listing(g.Tree))
		for _, row := range rows {
			besideExcused := slices.ContainsFunc(rows, func(other convert.Row) bool {
				return other.Unit == row.Unit && (other.Reason == convert.TypeNeeded || other.Reason == convert.SwitchedOff)
			})
			excused := slices.Contains(excuses, row.Reason) || untyped && row.Reason == convert.TypeNeeded ||
				row.Reason == convert.SiblingKept && besideExcused
			if row.Status == convert.Convertible || row.Status == convert.Kept && !excused {
				t.Fatalf("%s of %s is left %s: %s\n%s", row.Address, row.Unit, row.Status, row.Detail, listing(g.Tree))
			}
		}
	})
}
