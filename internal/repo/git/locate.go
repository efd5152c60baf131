package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Place is where a directory stands. Outside git, it is its own root.
type Place struct {
	// Root is the absolute path of the work tree.
	Root string
	// Dir is the directory that was asked for, relative to Root, with forward slashes.
	Dir string
	// GitDir belongs to this work tree, and CommonDir to all of them. Both are absolute, or empty outside git.
	GitDir, CommonDir string
	// disowned is set for a directory that the repository around it ignores.
	disowned bool
}

// InGit reports whether the directory belongs to a repository.
func (p Place) InGit() bool { return p.GitDir != "" }

// Repo runs git at the root.
func (p Place) Repo() Repository { return Repository{Dir: p.Root} }

// Abs gives the place on the disk of a path from the root.
func (p Place) Abs(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Locate finds the work tree that holds dir, or else takes dir as a root outside git.
func Locate(ctx context.Context, dir string) (Place, error) {
	abs, err := realDir(dir)
	if err != nil {
		return Place{}, err
	}
	alone := Place{Root: abs, Dir: "."}
	out, err := Repository{Dir: abs}.Run(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir",
		"--show-prefix")
	switch lines := strings.SplitN(out, "\n", 4); {
	case err == nil && len(lines) == 4:
		if !filepath.IsAbs(lines[2]) {
			lines[2] = filepath.Join(abs, lines[2])
		}
		found := Place{
			Root:      filepath.Clean(lines[0]),
			GitDir:    filepath.Clean(lines[1]),
			CommonDir: filepath.Clean(lines[2]),
			Dir:       path.Clean(lines[3]),
		}
		alone.disowned = found.ignoresScope(ctx)
		if alone.disowned {
			return alone, nil
		}
		return found, nil
	case ctx.Err() != nil:
		return Place{}, ctx.Err()
	case isOutsideGit(err, abs):
		return alone, nil
	}
	return Place{}, diag.Errorf("git-unreadable", "Cannot read the git repository",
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
func (p Place) ignoresScope(ctx context.Context) bool {
	if p.Dir == "." {
		return false
	}
	_, err := p.Repo().Run(ctx, "check-ignore", "--quiet", "--", "./"+p.Dir)
	return err == nil
}

// isOutsideGit tells a plain directory from a repository that git cannot open.
func isOutsideGit(err error, dir string) bool {
	if failed, ok := errors.AsType[*failure](err); ok {
		return strings.Contains(failed.stderr, "not a git repository (or any")
	}
	for ; !Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return errors.Is(err, exec.ErrNotFound)
		}
	}
	return false
}

// Exists reports whether anything is at a path on the disk.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// FromRoot respells a path that was typed in the working directory.
func (p Place) FromRoot(name string) string {
	abs, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	// The directories above a new path need not exist yet, so links are resolved in the deepest that does.
	for dir := filepath.Dir(abs); ; dir = filepath.Dir(dir) {
		resolved, err := filepath.EvalSymlinks(dir)
		if err == nil {
			return tree.Rel(p.Root, filepath.Join(resolved, strings.TrimPrefix(abs, dir)))
		}
		if dir == filepath.Dir(dir) {
			return name
		}
	}
}
