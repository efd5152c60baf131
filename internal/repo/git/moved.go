package git

import (
	"context"
	"slices"
	"strings"
)

// Departure is the last that history knows of a directory which the work tree no longer has.
type Departure struct {
	// Files are those that left it, from the directory.
	Files []string
	// Commit took them away. It is "" while HEAD still has them.
	Commit string
}

// Departure finds what was last in dir. It has no files if the directory was never committed.
func (c *Checkout) Departure(ctx context.Context, dir string) (Departure, error) {
	if c.Head() == "" {
		return Departure{}, nil
	}
	repo := c.Repo().With("GIT_LITERAL_PATHSPECS=1")
	last, err := repo.Run(ctx, "rev-list", "-1", c.Head(), "--", dir)
	last = strings.TrimSpace(last)
	if err != nil || last == "" {
		return Departure{}, err
	}
	// The first asks what the work tree lacks, and the second what the commit took away.
	deleted := []string{"-r", "-z", "--name-only", "--no-renames", "--diff-filter=D", "--relative=" + dir + "/"}
	out, err := repo.Run(ctx, slices.Concat([]string{"diff-index"}, deleted, []string{c.Head()})...)
	if err != nil || out != "" {
		return Departure{Files: Records(out)}, err
	}
	out, err = repo.Run(ctx, slices.Concat([]string{"diff-tree", "--no-commit-id"}, deleted, []string{last})...)
	return Departure{Files: Records(out), Commit: last}, err
}

// Destination gives the directory to which the last commit in dir renamed its files, or "".
func (c *Checkout) Destination(ctx context.Context, dir string) (string, error) {
	last, err := c.Departure(ctx, dir)
	if err != nil || last.Commit == "" {
		return "", err
	}
	out, err := c.Repo().Run(ctx, "diff-tree", "--no-commit-id", "-r", "-z", "-M", "--name-status", "--diff-filter=R",
		last.Commit)
	if err != nil {
		return "", err
	}
	// Each rename is a score, the old path and the new.
	for rename := range slices.Chunk(Records(out), 3) {
		name, inside := strings.CutPrefix(rename[1], dir+"/")
		if to, kept := strings.CutSuffix(rename[2], "/"+name); inside && kept {
			return to, nil
		}
	}
	return "", nil
}

// Trailer gives the value of a commit's trailer, or "".
func (r Repository) Trailer(ctx context.Context, commit, key string) (string, error) {
	out, err := r.Run(ctx, "log", "-1", "--no-show-signature", "--format=%(trailers:valueonly,key="+key+")", commit)
	return strings.TrimSpace(out), err
}
