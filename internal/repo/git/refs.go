package git

import (
	"cmp"
	"context"
	"strings"
)

// The prefixes of the full names of branches and tags.
const (
	Heads = "refs/heads/"
	Tags  = "refs/tags/"
)

// MoveRef changes a ref only if it still is at from. An empty hash is a ref that does not exist.
func (r Repository) MoveRef(ctx context.Context, name, from, to string) error {
	args := []string{name, to, from}
	if to == "" {
		args = []string{"-d", name, from}
	}
	_, err := r.Run(ctx, append([]string{"update-ref", "-m", "tfrewire"}, args...)...)
	return err
}

// Peek gives the object that a revision names, or "" when there is none.
func (r Repository) Peek(ctx context.Context, revision string) (string, error) {
	hash, err := r.Run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if AnsweredNo(err) {
		return "", nil
	}
	return hash, err
}

// DropRef deletes a ref that was created at hash, unless it has moved on or was never made.
func (r Repository) DropRef(ctx context.Context, name, hash string) error {
	if now, err := r.Peek(ctx, name); err != nil || now != hash {
		return err
	}
	return r.MoveRef(ctx, name, hash, "")
}

// HeadIs reports whether HEAD is at the commit, and on the branch.
func (r Repository) HeadIs(ctx context.Context, commit, branch string) (bool, error) {
	out, err := r.Run(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	return strings.HasPrefix(strings.Replace(out, Heads, "", 1), commit+"\n"+cmp.Or(branch, "HEAD")+"\n"), err
}
