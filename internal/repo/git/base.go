package git

import (
	"cmp"
	"context"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Base is the commit that a work tree is compared with.
type Base struct {
	// Ref is the name that was given, or the default branch whose merge base this is.
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

var defaultBranches = []string{
	"refs/remotes/origin/HEAD",
	Heads + "main",
	Heads + "master",
	"refs/remotes/origin/main",
	"refs/remotes/origin/master",
}

// Base resolves ref. The empty ref is the commit at which HEAD left the default branch.
func (c *Checkout) Base(ctx context.Context, ref string) (Base, error) {
	if !c.InGit() || c.Head() == "" {
		return Base{}, diag.Errorf("not-a-repository", "There is no commit to compare with",
			"No repository has a commit of %s. Commit the files as they were before the change.", c.Root)
	}
	if ref == "" {
		return c.forkPoint(ctx)
	}
	hash, err := c.Repo().Peek(ctx, ref+"^{commit}")
	if hash == "" {
		return Base{}, cmp.Or[error](ctx.Err(),
			diag.Errorf("unknown-ref", "Unknown base",
				"%q names no commit here. Correct it, or fetch it: a CI checkout often has one branch only.", ref))
	}
	return Base{ref, hash}, err
}

// forkPoint takes the newest merge base with the default branch, of which the local or the remote copy may lag.
func (c *Checkout) forkPoint(ctx context.Context) (Base, error) {
	repo := c.Repo()
	var best Base
	for _, ref := range c.defaultBranch(ctx) {
		fork, err := repo.Run(ctx, "merge-base", c.Head(), ref)
		// On the default branch itself, the change is what has not been pushed.
		if err != nil || best.Commit != "" && (fork == best.Commit || ref == Heads+c.Branch()) {
			continue
		}
		if _, err := repo.Run(ctx, "merge-base", "--is-ancestor", cmp.Or(best.Commit, fork), fork); err == nil {
			best = Base{strings.TrimPrefix(strings.TrimPrefix(ref, Heads), "refs/remotes/"), fork}
		}
	}
	if best.Commit == "" {
		return best, cmp.Or[error](ctx.Err(), diag.Errorf("unknown-ref", "Cannot find the default branch",
			"HEAD shares no commit with origin/HEAD, main or master. "+
				"Name the commit before the change with --base; a shallow clone needs its history fetched."))
	}
	return best, nil
}

// defaultBranch gives the remote and the local ref of the default branch.
func (c *Checkout) defaultBranch(ctx context.Context) []string {
	repo := c.Repo()
	for _, ref := range defaultBranches {
		if full, err := repo.Run(ctx, "rev-parse", "--quiet", "--verify", "--symbolic-full-name", ref); err == nil {
			name := strings.TrimPrefix(strings.TrimPrefix(full, Heads), "refs/remotes/origin/")
			return []string{"refs/remotes/origin/" + name, Heads + name}
		}
	}
	return nil
}

// mostUnmerged bounds the history that is read where there is no default branch to stop at.
const mostUnmerged = "--max-count=1000"

// Unmerged lists the commits from HEAD down its first parents that the default branch lacks, newest first.
func (c *Checkout) Unmerged(ctx context.Context) ([]CommitInfo, error) {
	if c.Head() == "" {
		return nil, nil
	}
	span := c.Head()
	if fork, err := c.forkPoint(ctx); err == nil {
		span = fork.Commit + ".." + span
	}
	out, err := c.Repo().Run(ctx, "log", "-z", "--first-parent", "--no-show-signature", mostUnmerged, "--format=%P%n%B",
		span, "--")
	var commits []CommitInfo
	for _, record := range Records(out) {
		parents, message, _ := strings.Cut(record, "\n")
		commits = append(commits, CommitInfo{Message: message, Parents: strings.Fields(parents)})
	}
	return commits, err
}
