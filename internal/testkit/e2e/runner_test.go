package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// runner takes one case through its steps. A fault of the program is an error rather than a failed test, so
// that the runner can itself be tested.
type runner struct {
	*sandbox.Sandbox
	firstOutputs []string
	// tipOnly leaves out the plans at a run's earlier commits.
	tipOnly bool
	// planned says that every unit has planned clean since the last change.
	planned bool
	// results are those of the runs so far, and transcript is what they printed and committed.
	results    []sandbox.Result
	transcript strings.Builder
	// tracked and scanned are kept from one check to the next, until an action drops them.
	tracked []string
	scanned []scannedRow
}

// The steps of a case, by key. doc.go describes them.
var (
	// runs run tfrewire, and changes are what a person does between them.
	runs = map[string]func(*runner, string) error{
		"run": (*runner).run,
		"try": (*runner).try,
	}
	changes = map[string]func(*runner, string) error{
		"edit":  (*runner).edit,
		"add":   (*runner).add,
		"apply": (*runner).apply,
		"sh":    (*runner).Shell,
	}
	checks = map[string]func(*runner, string) error{
		"says":    (*runner).says,
		"left":    (*runner).left,
		"units":   (*runner).units,
		"kept":    (*runner).kept,
		"row":     (*runner).row,
		"has":     (*runner).has,
		"lacks":   (*runner).lacks,
		"same":    (*runner).same,
		"becomes": (*runner).becomes,
		"exists":  (*runner).exists,
		"commits": (*runner).commits,
		"oneshot": (*runner).oneshot,
		"output":  (*runner).output,
		"fails":   (*runner).fails,
		"plain":   (*runner).plain,
		"rebuild": (*runner).rebuild,
	}
	// settings are read by the sandbox, or by the tests of the evaluator.
	settings = []string{"s3", "provider", "root", "not-unit", "pending", "unknown"}
)

func isRun(step fixture.Step) bool    { return runs[step.Key] != nil }
func isChange(step fixture.Step) bool { return changes[step.Key] != nil }

func (r *runner) do(step fixture.Step) error {
	switch {
	case isRun(step):
		r.tracked, r.scanned = nil, nil
		return runs[step.Key](r, step.Value)
	case isChange(step):
		r.tracked, r.scanned = nil, nil
		r.planned = false
		return changes[step.Key](r, step.Value)
	case checks[step.Key] != nil:
		return checks[step.Key](r, step.Value)
	case slices.Contains(settings, step.Key):
		return nil
	}
	return errors.New("no such step")
}

func (r *runner) doAll(steps []fixture.Step) error {
	for _, step := range steps {
		if err := r.do(step); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}

func (r *runner) run(value string) error {
	line, expected, _ := strings.Cut(value, " => ")
	code, err := strconv.Atoi(cmp.Or(expected, "0"))
	if err != nil {
		return err
	}
	return r.migrate(r.words(line), code)
}

// misspelt is a refusal that says nothing about the repository.
var misspelt = regexp.MustCompile(`(?i)unknown (command|flag)`)

func (r *runner) try(line string) error {
	if err := r.migrate(r.words(line), 0, 1, 2); err != nil {
		return err
	}
	if misspelt.MatchString(r.said()) {
		return errors.New(r.said())
	}
	return nil
}

// said is what the last run printed.
func (r *runner) said() string {
	if len(r.results) == 0 {
		return ""
	}
	last := r.results[len(r.results)-1]
	return last.Stdout + last.Stderr
}

// arguments gives the command line of a run step.
func (r *runner) arguments(step fixture.Step) []string {
	line, _, _ := strings.Cut(step.Value, " => ")
	return r.words(line)
}

var (
	shellWord  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
	shellQuote = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// words splits a command at the spaces outside quotes.
func (r *runner) words(line string) []string {
	words := shellWord.FindAllString(line, -1)
	for i, word := range words {
		words[i] = strings.ReplaceAll(shellQuote.ReplaceAllString(word, "$1$2"), "$WORK", r.Work)
	}
	return words
}

func (r *runner) call(dir string, args []string, codes ...int) (sandbox.Result, error) {
	result := r.RunIn(dir, args...)
	if !slices.Contains(codes, result.Code) {
		return result, fmt.Errorf("tfrewire %s exited %d, not %v\n%s%s",
			strings.Join(args, " "), result.Code, codes, result.Stdout, result.Stderr)
	}
	return result, nil
}
