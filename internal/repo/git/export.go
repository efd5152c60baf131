package git

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Export writes below dir, as a checkout would, the commit's version of each file that may differ in the work
// tree. It gives their paths, and those of the files that the commit lacks. Ignored files are not among them.
// It writes nothing in the repository.
func (c *Checkout) Export(ctx context.Context, commit, dir string) ([]string, error) {
	names, err := export(ctx, c.Repo(), commit, dir)
	slices.Sort(names)
	return slices.Compact(names), err
}

func export(ctx context.Context, repo Repository, commit, dir string) ([]string, error) {
	// `git diff` would refresh the user's index.
	raw, err := repo.Run(ctx, "diff-index", "-z", "--no-renames", "--ignore-submodules=none", commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := repo.Run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	// A name that ends in a slash is a nested repository, which no commit describes.
	names := slices.DeleteFunc(Records(untracked), func(name string) bool { return strings.HasSuffix(name, "/") })
	var entries []string
	for pair := range slices.Chunk(Records(raw), 2) {
		// ":OLDMODE NEWMODE OLDHASH NEWHASH STATUS"
		fields, name := strings.Fields(pair[0][1:]), pair[1]
		switch {
		case fields[0] == "160000":
			inner, err := exportSubmodule(ctx, repo, name, fields[2], dir)
			if err != nil {
				return nil, err
			}
			names = append(names, inner...)
		case fields[0] != "000000":
			names = append(names, name)
			entries = append(entries, fields[0]+" "+fields[2]+"\t"+name)
		case fields[1] != "160000":
			names = append(names, name)
		}
	}
	return names, checkOut(ctx, repo, entries, dir)
}

func exportSubmodule(ctx context.Context, parent Repository, name, commit, dir string) ([]string, error) {
	inner := Repository{Dir: filepath.Join(parent.Dir, name)}
	if hash, _ := inner.Peek(ctx, commit+"^{commit}"); hash == "" || !Exists(filepath.Join(inner.Dir, ".git")) {
		return nil, cmp.Or[error](ctx.Err(), diag.Errorf("incomplete-clone", "A submodule lacks the base's commit",
			"The base has %s at %.12s. Check the submodule out and fetch that commit, or choose a later base.",
			name, commit))
	}
	names, err := export(ctx, inner, commit, filepath.Join(dir, name))
	for i := range names {
		names[i] = path.Join(name, names[i])
	}
	return names, err
}

// checkOut writes index entries below dir through an index of its own, so that git applies its filters and line ends.
func checkOut(ctx context.Context, repo Repository, entries []string, dir string) error {
	if len(entries) == 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	index := dir + ".index"
	defer func() { _ = os.Remove(index) }()
	repo = repo.With("GIT_INDEX_FILE=" + index)
	apart := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor="}
	_, err := repo.Feed(ctx, Terminated(entries), append(apart, "update-index", "-z", "--index-info")...)
	if err == nil {
		_, err = repo.Run(ctx, append(apart, "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/")...)
	}
	if err != nil {
		return cmp.Or[error](ctx.Err(), diag.Errorf("incomplete-clone", "Cannot read the files of the base",
			"%v\n\ntfrewire never fetches. In a partial clone, check the base out once, or use a full clone.", err))
	}
	return nil
}
