package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
)

// place is where a directory stands. Outside git, it is its own root.
type place struct {
	root string
	// scope is the directory, relative to the root.
	scope string
	// gitDir belongs to this work tree, and commonDir to all of them. Both are empty outside git.
	gitDir, commonDir string
	// disowned is set for a directory that the repository around it ignores.
	disowned bool
}

func (p place) repo() repository { return repository{dir: p.root} }

// home is the directory that is locked, and that holds the journal.
func (p place) home() string { return cmp.Or(p.gitDir, p.root) }

func (p place) abs(name string) string { return filepath.Join(p.root, filepath.FromSlash(name)) }

func locate(ctx context.Context, dir string) (place, error) {
	abs, err := realDir(dir)
	if err != nil {
		return place{}, err
	}
	alone := place{root: abs, scope: "."}
	out, err := repository{dir: abs}.run(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
	switch lines := strings.SplitN(out, "\n", 4); {
	case err == nil && len(lines) == 4:
		if !filepath.IsAbs(lines[2]) {
			lines[2] = filepath.Join(abs, lines[2])
		}
		found := place{root: filepath.Clean(lines[0]), gitDir: filepath.Clean(lines[1]), commonDir: filepath.Clean(lines[2]), scope: path.Clean(lines[3])}
		if alone.disowned = found.ignoresScope(ctx); alone.disowned {
			return alone, nil
		}
		return found, nil
	case ctx.Err() != nil:
		return place{}, ctx.Err()
	case isOutsideGit(err, abs):
		return alone, nil
	}
	return place{}, diag.Errorf("git-unreadable", "Cannot read the git repository",
		"%v\n\ntfrewire needs git on PATH, and a work tree in which `git status` runs.", err).In(dir, 0)
}

func realDir(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if info, statErr := os.Stat(abs); err != nil || statErr != nil || !info.IsDir() {
		return "", diag.Errorf("no-directory", "No such directory", "%s is not a directory that can be read.", dir)
	}
	return abs, nil
}

// ignoresScope is false for a directory that holds a tracked file, whatever the patterns say.
func (p place) ignoresScope(ctx context.Context) bool {
	if p.scope == "." {
		return false
	}
	_, err := p.repo().run(ctx, "check-ignore", "--quiet", "--", "./"+p.scope)
	return err == nil
}

// isOutsideGit tells a plain directory from a repository that git cannot open.
func isOutsideGit(err error, dir string) bool {
	if failed, ok := errors.AsType[*failure](err); ok {
		return strings.Contains(failed.stderr, "not a git repository (or any")
	}
	for ; !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return errors.Is(err, exec.ErrNotFound)
		}
	}
	return false
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
