package rewrite_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
	"github.com/tfrewire/tfrewire/pkg/rewrite"
)

// TestTheAPIGivesTheCommandsDiff replays each fixture's commands that the API has too, up to its first
// other command or edit. The fixture's expected section holds what the command printed for each.
func TestTheAPIGivesTheCommandsDiff(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(fixture.Root(t), "fixtures", "*", "*.txtar"))
	if err != nil || len(files) == 0 {
		t.Fatal("there are no fixtures", err)
	}
	for _, file := range files {
		c := fixture.Load(t, file)
		runs := recordedRuns(c)
		if len(runs) == 0 {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			repo := c.Repo(t)
			for _, run := range runs {
				replay(t, repo, run)
			}
		})
	}
}

// recordedRun is a command line of a fixture, and what it gave.
type recordedRun struct {
	line, diff string
	refused    bool
}

var (
	runStart  = regexp.MustCompile(`(?m)^\$ tfrewire `)
	replayed  = regexp.MustCompile(`^(adopt($| --)|convert|relocate|region add)`)
	diffStart = regexp.MustCompile(`(?m)^diff --git `)
	objectID  = regexp.MustCompile(`\b([0-9a-f]{40}|[0-9a-f]{12})\b`)
)

func recordedRuns(c *fixture.Case) []recordedRun {
	var runs []recordedRun
	records := runStart.Split(c.Expected, -1)[1:]
	for _, step := range c.Steps {
		if step.Key == "edit" || step.Key == "add" || step.Key == "sh" || len(runs) == len(records) {
			break
		}
		if step.Key != "run" && step.Key != "try" {
			continue
		}
		record := records[len(runs)]
		line, _, _ := strings.Cut(record, "\n")
		isReplayed := replayed.MatchString(line)
		if !isReplayed || strings.Contains(line, "--dry-run") {
			break
		}
		run := recordedRun{line: line, refused: strings.Contains(record, "[exit 1]\n")}
		if start := diffStart.FindStringIndex(record); start != nil {
			run.diff = strings.TrimRight(record[start[0]:], "\n")
		}
		runs = append(runs, run)
	}
	return runs
}

func replay(t *testing.T, repo *fixture.Repo, run recordedRun) {
	result, err := planLine(t, repo, run.line)
	if run.refused != (err != nil) {
		t.Fatalf("%s: the command refused: %v. The API gave: %v", run.line, run.refused, err)
	}
	if run.refused {
		return
	}
	diff := must(result.Diff(t.Context()))(t)
	diff = strings.NewReplacer("\r", "<CR>", "\ufeff", "<BOM>", repo.Work, "$WORK").Replace(diff)
	diff = strings.TrimRight(objectID.ReplaceAllString(diff, "<ID>"), "\n")
	if diff != run.diff {
		t.Fatalf("%s:\n%s", run.line, udiff.Unified("command", "API", run.diff, diff))
	}

	var kinds, trailers []string
	for _, step := range result.Steps {
		kinds = append(kinds, step.Kind)
	}
	for _, commit := range must(result.Commit(t.Context(), rewrite.CommitOptions{}))(t).Commits {
		trailer := repo.Git("log", "-1", "--format=%(trailers:key=Tfrewire-Step,valueonly)", commit)
		trailers = append(trailers, strings.TrimSpace(trailer))
	}
	if fmt.Sprintf("%q", trailers) != fmt.Sprintf("%q", kinds) {
		t.Errorf("%s: git reads the trailers %q for the steps %q", run.line, trailers, kinds)
	}
}

// planLine gives the API the options that a command line spells.
func planLine(t *testing.T, repo *fixture.Repo, line string) (*rewrite.Result, error) {
	loading := graph.LoadOptions{Vars: map[string]string{}, SourceMap: map[string]string{}}
	var conversion rewrite.Conversion
	var relocation rewrite.Relocation
	var addition rewrite.NewRegion

	flags := flag.NewFlagSet(line, flag.ContinueOnError)
	text := func(name string, set func(value string)) {
		flags.Func(name, "", func(value string) error { set(value); return nil })
	}
	toggle := func(name string, set func(value string)) {
		flags.BoolFunc(name, "", func(value string) error { set(value); return nil })
	}
	pair := func(name string, into map[string]string) {
		text(name, func(v string) {
			key, value, _ := strings.Cut(v, "=")
			into[key] = value
		})
	}
	pair("var", loading.Vars)
	pair("source-map", loading.SourceMap)
	text("config", func(v string) { loading.ConfigFile = repo.Path(v) })
	text("var-file", func(v string) { loading.VarFiles = append(loading.VarFiles, repo.Path(v)) })
	text("env", func(v string) { conversion.Environments = append(conversion.Environments, v) })
	text("only", func(v string) { conversion.Only = append(conversion.Only, v) })
	text("schema", func(v string) { conversion.Schema = repo.Path(v) })
	text("global", func(v string) { relocation.Global = append(relocation.Global, v) })
	text("accept", func(v string) { relocation.Accept = append(relocation.Accept, v) })
	toggle("match-by-key", func(v string) { loading.MatchByKey = new(v == "true") })
	toggle("strict", func(v string) { conversion.Strict = new(v == "true") })
	toggle("keep-bridges", func(v string) { conversion.KeepBridges = new(v == "true") })
	toggle("prune-unused", func(v string) { conversion.PruneUnused = new(v == "true") })
	toggle("mocks", func(v string) { conversion.Mocks = new(v == "true") })
	toggle("forward-outputs", func(v string) { conversion.Forward = rewrite.Forward(v) })
	flags.StringVar(&conversion.ModuleTag, "module-tag", "", "")
	flags.StringVar(&relocation.Region, "region", "", "")
	flags.StringVar(&relocation.GlobalDir, "global-dir", "", "")
	flags.BoolVar(&relocation.WireRegion, "wire-region", false, "")
	flags.BoolVar(&relocation.FixReferences, "fix-references", false, "")
	flags.BoolVar(&conversion.CatchUp, "catch-up", false, "")
	flags.StringVar(&addition.From, "from", "", "")
	text("copy", func(v string) { addition.Copy = append(addition.Copy, strings.Trim(v, `'"`)) })
	flags.Bool("details", false, "")

	words := strings.Fields(strings.NewReplacer("$WORK", repo.Work, "region add", "region").Replace(line))
	if err := flags.Parse(words[1:]); err != nil || flags.NArg() > 0 {
		t.Fatalf("the API has no option for a part of %q: %v", line, err)
	}
	g, err := graph.LoadWith(t.Context(), repo.Dir, loading)
	if err != nil {
		return nil, err
	}
	if words[0] == "adopt" {
		return rewrite.AdoptContext(t.Context(), g, rewrite.Adoption{Only: conversion.Only})
	}
	if words[0] == "convert" {
		return rewrite.ConvertContext(t.Context(), g, conversion)
	}
	if words[0] == "region" {
		addition.Environment, addition.Region = conversion.Environments[0], relocation.Region
		return rewrite.AddRegionContext(t.Context(), g, addition)
	}
	relocation.Environment = conversion.Environments[0]
	return rewrite.RelocateContext(t.Context(), g, relocation)
}
