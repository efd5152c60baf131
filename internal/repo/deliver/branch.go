package deliver

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// BranchName is a branch that was asked for.
type BranchName struct {
	Name string
	// Given is set when a person chose the name, so that no other may stand in for it.
	Given bool
}

// ref is an existing branch.
type ref struct {
	hash, tree string
	checkedOut bool
}

// refs holds branches by their short names.
type refs map[string]ref

func readBranches(ctx context.Context, r git.Repository) (refs, error) {
	out, err := r.Run(ctx, "for-each-ref",
		"--format=%(refname) %(objectname) %(tree) %(if)%(worktreepath)%(then)*%(end)", git.Heads)
	all := refs{}
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), " "); len(fields) == 4 {
			all[strings.TrimPrefix(fields[0], git.Heads)] = ref{fields[1], fields[2], fields[3] != ""}
		}
	}
	return all, err
}

// clash gives the branch that keeps name from being created. Refs are files, so "a" rules out "a/b",
// and on some systems "A".
func (r refs) clash(name string) string {
	wanted := strings.ToLower(name) + "/"
	for _, existing := range slices.Sorted(maps.Keys(r)) {
		taken := strings.ToLower(existing) + "/"
		if strings.HasPrefix(wanted, taken) || strings.HasPrefix(taken, wanted) {
			return existing
		}
	}
	return ""
}

var unfitForRef = regexp.MustCompile(`(?:[^\pL\pN_./+-]|\.\.+|/[./-]+|\.lock\b)+`)

// usable checks a given name, and repairs a default one, which may hold the name of a directory.
func (b BranchName) usable() (string, error) {
	name := b.Name
	if !b.Given {
		name = strings.Trim(unfitForRef.ReplaceAllString(name, "-"), "./-")
	}
	return name, checkRefName("branch", git.Heads, name)
}

func checkRefName(kind, prefix, name string) error {
	if name == "HEAD" || strings.HasPrefix(name, "-") || plumbing.ReferenceName(prefix+name).Validate() != nil {
		return diag.Errorf("bad-ref-name", "Invalid "+kind+" name",
			"Git does not allow %q as the name of a %s. Choose another.", name, kind)
	}
	return nil
}

// holds reports whether a commit with that tree is the series' result, on its base.
func (s *series) holds(ctx context.Context, commit, tree string) (bool, error) {
	if tree != s.result() || s.unborn {
		return false, nil
	}
	_, err := s.repo.Run(ctx, "merge-base", "--is-ancestor", s.base, commit)
	if git.AnsweredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// chooseBranch gives the branch for the series, and its tip if it holds the result already.
// It reuses only a branch that fits, and keeps clear of the names that are reserved.
func (s *series) chooseBranch(
	ctx context.Context, wanted BranchName, reserved []string, fits func(ref) bool,
) (name, tip string, err error) {
	if name, err = wanted.usable(); err != nil {
		return "", "", err
	}
	existing, err := readBranches(ctx, s.repo)
	if err != nil {
		return "", "", err
	}
	for _, other := range reserved {
		existing[other] = ref{}
	}
	if clash := existing.clash(name); !wanted.Given && clash != "" && len(clash) < len(name) {
		// No suffix gets past a branch that is named like our directory.
		name = strings.ReplaceAll(name, "/", "-")
	}
	family := regexp.MustCompile("^" + regexp.QuoteMeta(name) + `(-\d+)?$`)
	for _, candidate := range slices.Sorted(maps.Keys(existing)) {
		branch := existing[candidate]
		named := candidate == name || !wanted.Given && family.MatchString(candidate)
		if named && fits(branch) {
			if same, err := s.holds(ctx, branch.hash, branch.tree); same || err != nil {
				return candidate, branch.hash, err
			}
		}
	}
	name, err = existing.free(name, wanted.Given)
	return name, "", err
}

func (r refs) free(name string, given bool) (string, error) {
	if clash := r.clash(name); given && clash != "" {
		cause := "exists, and does not hold this result on this base"
		if clash != name {
			cause = "exists, and git cannot keep both names"
		} else if r[clash].checkedOut {
			cause = "is checked out in a work tree"
		}
		return "", diag.Errorf("branch-taken", "The branch name "+name+" is taken",
			"The branch %s %s. Pass another name to --branch, or delete that branch.", clash, cause)
	}
	candidate := name
	for suffix := 2; r.clash(candidate) != ""; suffix++ {
		candidate = fmt.Sprintf("%s-%d", name, suffix)
	}
	return candidate, nil
}
