package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// isPreviewed reports whether a command writes without reading any state, so that its dry run must predict it.
func isPreviewed(args []string) bool {
	switch {
	case slices.Contains(args, "--dry-run"):
		return false
	case args[0] == "rollout":
		return !slices.Contains(args, "next") && !slices.Contains(args, "status")
	}
	return slices.Contains([]string{"convert", "relocate", "mv", "adopt", "region"}, args[0])
}

// dryRun puts the flag after a directory, where a careless parser would drop it and write.
func dryRun(args []string) []string {
	// The arguments of mv are FROM and TO, and it takes no directory.
	if args[0] == "mv" {
		return slices.Concat(args, []string{"--dry-run"})
	}
	return slices.Concat(args, []string{".", "--dry-run"})
}

// migrate runs tfrewire, and holds the run to every invariant.
func (r *runner) migrate(args []string, codes ...int) error {
	before := r.Everything()
	var preview sandbox.Result
	if isPreviewed(args) {
		var err error
		if preview, err = r.callIdle("the dry run", before, dryRun(args), codes...); err != nil {
			return err
		}
		codes = []int{preview.Code}
	}

	result, err := r.call(r.Dir, args, codes...)
	if err != nil {
		return err
	}
	after := r.Everything()
	r.results = append(r.results, result)
	r.record(args, before.Head(), preview, result)
	if result.Code == 1 {
		return requireUnchanged("a refusal", before, after)
	}
	if err := r.requireSound(before, after); err != nil {
		return err
	}

	if isPreviewed(args) {
		if err := r.requirePredicted(before.Head(), preview.Stdout); err != nil {
			return err
		}
		if _, err := r.callIdle("a second run", after, asJSON(args), result.Code); err != nil {
			return err
		}
	}

	if r.IsOffline() {
		return r.requireWellFormed(before.Head())
	}
	// A run that changed no file, ref or state, such as a check, cannot have changed a plan.
	if r.planned && len(before.Diff(after)) == 0 {
		return nil
	}
	return r.planEveryCommit(before.Head())
}

// asJSON also takes the place of another format, as in graph --format mermaid.
func asJSON(args []string) []string {
	if i := slices.Index(args, "--format"); i >= 0 {
		args = slices.Concat(args[:i], args[i+2:])
	}
	return slices.Concat(args, []string{"--format=json"})
}

// callIdle runs a command that must change nothing.
func (r *runner) callIdle(what string, before fixture.Snapshot, args []string, codes ...int) (sandbox.Result, error) {
	result, err := r.call(r.Dir, args, codes...)
	if err != nil {
		return result, fmt.Errorf("%s: %w", what, err)
	}
	return result, requireUnchanged(what, before, r.Everything())
}

func requireUnchanged(what string, before, after fixture.Snapshot) error {
	if changed := before.Diff(after); len(changed) > 0 {
		return fmt.Errorf("%s changed %q", what, changed)
	}
	return nil
}

func (r *runner) requireSound(before, after fixture.Snapshot) error {
	const main = "ref refs/heads/main"
	if before[main] != after[main] {
		return errors.New("main moved")
	}
	if status := r.Git("status", "--porcelain"); status != "" {
		return fmt.Errorf("the work tree is dirty:\n%s", status)
	}
	_, err := r.TryGit("fsck", "--strict")
	return err
}

// otherRepository starts the part of a diff that belongs to modules in other repositories.
var otherRepository = regexp.MustCompile(`(?m)^diff --git a/(\.\./|@[0-9a-f]{12}/)`)

func (r *runner) requirePredicted(base, diff string) error {
	diff = otherRepository.Split(diff, 2)[0]
	tree, err := r.PatchedTree(base, diff)
	if err != nil {
		return fmt.Errorf("the dry run's diff does not apply: %w", err)
	}
	if difference := r.Git("diff", tree, "HEAD"); difference != "" {
		return fmt.Errorf("the dry run's diff gives another tree:\n%s", difference)
	}
	return nil
}

// planEveryCommit plans at each commit after base, and at HEAD. It uses the one checkout, since the ignored
// files and the local state are there.
func (r *runner) planEveryCommit(base string) error {
	commits := r.Commits(base)
	if len(commits) > 1 && !r.tipOnly {
		if err := r.planAt(commits[:len(commits)-1]); err != nil {
			return err
		}
	}
	err := r.Plan()
	r.planned = err == nil
	return err
}

func (r *runner) planAt(commits []string) error {
	defer r.Git("checkout", "-q", r.Git("branch", "--show-current"))
	for _, commit := range commits {
		r.Git("checkout", "-q", commit)
		if err := r.Plan(); err != nil {
			return fmt.Errorf("at the commit %q: %w", r.Git("log", "-1", "--format=%s"), err)
		}
	}
	return nil
}

func isHCL(name string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".hcl"}, path.Ext(name))
}

// requireWellFormed stands in for the plans where there is no real tool. Each commit after base must leave a
// file parsable if it was, and formatted if it was. A new file must be both.
func (r *runner) requireWellFormed(base string) error {
	for _, file := range r.Revisions(base) {
		if !isHCL(file.Path) || bytes.Equal(file.Before, file.After) {
			continue
		}
		parses := func(src []byte) bool { return syntax.Parse(file.Path, src).Err == nil }
		if !parses(file.After) && parses(file.Before) {
			return fmt.Errorf("at the commit %q: %s does not parse", file.Title, file.Path)
		}
		if edit.Formatted(file.After) || !edit.Formatted(file.Before) {
			continue
		}
		// A new file takes the indentation of its neighbours, whatever fmt thinks of it.
		if file.New && r.indentsWithTabs(base) {
			continue
		}
		return fmt.Errorf("at the commit %q: %s is not formatted", file.Title, file.Path)
	}
	return nil
}

func (r *runner) indentsWithTabs(commit string) bool {
	_, err := r.TryGit("grep", "-q", "^\t", commit, "--", "*.tf")
	return err == nil
}
