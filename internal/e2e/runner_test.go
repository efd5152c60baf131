package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/internal/sandbox"
)

// runner takes one case through its steps. A fault of the program is an error rather than a failed test, so
// that the runner can itself be tested.
type runner struct {
	*sandbox.Sandbox
	firstOutputs []string
	// judge stands in for the plans when the real tools are not used.
	judge func() error
	// said is what the last run wrote to stderr.
	said string
}

// Plan requires the checkout to be sound.
func (r *runner) Plan() error {
	if r.judge != nil {
		return r.judge()
	}
	return r.Sandbox.Plan()
}

var steps = map[string]func(*runner, string) error{
	"run":      (*runner).run,
	"try":      (*runner).try,
	"left":     (*runner).left,
	"kept":     (*runner).kept,
	"has":      (*runner).has,
	"lacks":    (*runner).lacks,
	"same":     (*runner).same,
	"exists":   (*runner).exists,
	"commits":  (*runner).commits,
	"oneshot":  (*runner).oneshot,
	"rebuild":  (*runner).rebuild,
	"says":     (*runner).says,
	"row":      (*runner).row,
	"edit":     (*runner).edit,
	"s3":       readElsewhere,
	"not-unit": readElsewhere,
	"unknown":  readElsewhere,
}

func readElsewhere(*runner, string) error { return nil }

func (r *runner) do(step fixture.Step) error {
	if do := steps[step.Key]; do != nil {
		return do(r, step.Value)
	}
	return errors.New("no such step")
}

func (r *runner) run(value string) error {
	line, expected, _ := strings.Cut(value, " => ")
	code, err := strconv.Atoi(cmp.Or(expected, "0"))
	if err != nil {
		return err
	}
	return r.migrate(r.words(line), code)
}

func (r *runner) try(line string) error { return r.migrate(r.words(line), 0, 1, 2) }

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
		return result, fmt.Errorf("tfrewire %s exited %d, not %v\n%s%s", strings.Join(args, " "), result.Code, codes, result.Stdout, result.Stderr)
	}
	return result, nil
}

func (r *runner) migrate(args []string, codes ...int) error {
	base, before := r.Head(), r.Snapshot()
	rewrites := args[0] == "convert" || args[0] == "relocate" ||
		args[0] == "rollout" && !slices.Contains(args, "next") && !slices.Contains(args, "status")
	var preview sandbox.Result
	if rewrites {
		var err error
		// The flag follows the directory, where a careless parser would drop it and write.
		if preview, err = r.call(r.Dir, slices.Concat(args, []string{".", "--dry-run"}), codes...); err != nil {
			return err
		}
		if err := r.unchanged(before, "the dry run"); err != nil {
			return err
		}
		codes = []int{preview.Code}
	}
	result, err := r.call(r.Dir, args, codes...)
	if err != nil {
		return err
	}
	if r.said = result.Stderr; result.Code == 1 {
		return r.unchanged(before, "a refusal")
	}
	if err := r.sound(); err != nil {
		return err
	}
	if rewrites {
		if err := cmp.Or(r.predicted(base, preview.Stdout), r.settled(args, result.Code), r.planBetween(base)); err != nil {
			return err
		}
	}
	return r.Plan()
}

func (r *runner) unchanged(before fixture.Snapshot, culprit string) error {
	if changed := before.Diff(r.Snapshot()); len(changed) > 0 {
		return fmt.Errorf("%s changed %q", culprit, changed)
	}
	return nil
}

func (r *runner) sound() error {
	if r.Git("rev-parse", "main") != r.Start {
		return errors.New("main moved")
	}
	if status := r.Git("status", "--porcelain"); status != "" {
		return fmt.Errorf("the work tree is dirty:\n%s", status)
	}
	_, err := r.TryGit("fsck", "--strict")
	return err
}

// otherRepository starts the part of a diff that belongs to pinned modules.
var otherRepository = regexp.MustCompile(`(?m)^diff --git a/(\.\./|@[0-9a-f]{12}/)`)

func (r *runner) predicted(base, diff string) error {
	diff = otherRepository.Split(diff, 2)[0]
	tree, err := r.PatchedTree(base, diff)
	if err != nil {
		return fmt.Errorf("the dry run's diff does not apply: %w", err)
	}
	if tree != r.Tree("HEAD") {
		return fmt.Errorf("the dry run's diff gives another tree:\n%s", r.Git("diff", tree, "HEAD"))
	}
	return nil
}

func (r *runner) settled(args []string, code int) error {
	before := r.Snapshot()
	if _, err := r.call(r.Dir, slices.Concat(args, []string{"--format=json"}), code); err != nil {
		return fmt.Errorf("a second run: %w", err)
	}
	return r.unchanged(before, "a second run")
}

// planBetween plans at the commits after base and before HEAD. It uses the one checkout, since the ignored
// files and the local state are there.
func (r *runner) planBetween(base string) error {
	commits := r.Commits(base)
	if len(commits) < 2 {
		return nil
	}
	defer r.Git("checkout", "-q", r.Git("branch", "--show-current"))
	for _, commit := range commits[:len(commits)-1] {
		r.Git("checkout", "-q", commit)
		if err := r.Plan(); err != nil {
			return fmt.Errorf("at the commit %q: %w", r.Git("log", "-1", "--format=%s"), err)
		}
	}
	return nil
}
