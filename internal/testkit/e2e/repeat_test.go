package e2e

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// describeAsJSON runs the commands that only read. The sandbox holds their JSON against its schema. A refusal
// prints none, and so is a fault here.
func (r *runner) describeAsJSON() error {
	lines := []string{"scan", "graph", "check"}
	config, _ := os.ReadFile(r.Path(configFile))
	if bytes.Contains(config, []byte(`environment "`)) {
		lines = append(lines, "rollout status")
	}
	for _, line := range lines {
		if _, err := r.call(r.Dir, asJSON(r.words(line)), 0, 2); err != nil {
			return err
		}
	}
	return nil
}

// repeat takes a fresh copy of a case through the runs that first has made, and requires the same exit codes
// and the same tree at every commit. It asks for JSON, so each run is also held against its schema.
func (r *runner) repeat(first *runner) error {
	// The result must not depend on how the work is scheduled.
	r.Setenv("GOMAXPROCS", "1")
	steps, rest := splitOffline(r.Case)
	results := first.results
	for _, step := range steps {
		var err error
		switch {
		case isChange(step):
			err = r.do(step)
		case isRun(step):
			err = r.runAsJSON(r.arguments(step), results[0].Code)
			results = results[1:]
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	const trees = "--format=%T %s"
	if got, want := r.Git("log", trees), first.Git("log", trees); got != want {
		return fmt.Errorf("the trees are\n%s\nand not\n%s", got, want)
	}
	// Where the case goes on to move states, the dry run of that needs no tool.
	if len(rest) > 0 && rest[0].Key == "run" && strings.HasPrefix(rest[0].Value, "state move") {
		_, err := r.call(r.Dir, asJSON(dryRun(r.arguments(rest[0]))), 0, 2)
		return err
	}
	return nil
}

func (r *runner) runAsJSON(args []string, code int) error {
	if isPreviewed(args) {
		if _, err := r.call(r.Dir, asJSON(dryRun(args)), code); err != nil {
			return err
		}
	}
	_, err := r.call(r.Dir, asJSON(args), code)
	return err
}
