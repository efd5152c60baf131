// Package gittest makes repositories for tests, and looks at them with the real git.
package gittest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// T is what the helpers need of a test. Both *testing.T and *rapid.T have it.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Files maps paths to content. Content "-> target" makes a link, and a "#!" line an executable.
type Files map[string]string

// Repo is a directory that a test owns.
type Repo struct {
	T   T
	Dir string
}

// Isolate keeps the user's git configuration out of this process and its children. Call it from TestMain.
func Isolate() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") || name == "EMAIL" {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	_ = os.Setenv("XDG_CONFIG_HOME", os.DevNull)
}

// Plain makes a directory outside git.
func Plain(t T, files Files) *Repo {
	t.Helper()
	r := &Repo{T: t}
	parent, err := os.MkdirTemp("", "gittest-")
	r.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	parent, err = filepath.EvalSymlinks(parent)
	r.must(err)
	r.Dir = filepath.Join(parent, "repo")
	r.must(os.Mkdir(r.Dir, 0o777))
	r.Write(files)
	return r
}

// New makes a repository whose branch main has one commit of the files.
func New(t T, files Files, initFlags ...string) *Repo {
	t.Helper()
	r := Plain(t, files)
	r.Git(append([]string{"init", "-q", "-b", "main", "--template="}, initFlags...)...)
	r.Identify()
	r.Commit("Start")
	return r
}

// Identify gives the repository an author.
func (r *Repo) Identify() {
	r.Git("config", "user.name", "Test")
	r.Git("config", "user.email", "test@example.com")
}

// At is another directory, relative to this one. The parent is the test's too.
func (r *Repo) At(name string) *Repo { return &Repo{T: r.T, Dir: r.Path(name)} }

// Path is the absolute form of a name.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

func (r *Repo) must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatalf("%v", err)
	}
}

// Write creates or replaces files.
func (r *Repo) Write(files Files) {
	r.T.Helper()
	for name, content := range files {
		r.must(os.MkdirAll(filepath.Dir(r.Path(name)), 0o777))
		_ = os.Remove(r.Path(name))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			r.must(os.Symlink(target, r.Path(name)))
		} else if strings.HasPrefix(content, "#!") {
			r.must(os.WriteFile(r.Path(name), []byte(content), 0o777))
		} else {
			r.must(os.WriteFile(r.Path(name), []byte(content), 0o666))
		}
	}
}

// Read gives a file's content.
func (r *Repo) Read(name string) string {
	r.T.Helper()
	data, err := os.ReadFile(r.Path(name))
	r.must(err)
	return string(data)
}

// Commit commits everything that is not ignored.
func (r *Repo) Commit(message string) {
	r.T.Helper()
	r.Git("add", "-A")
	r.Git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", message)
}

// Git runs git, which must succeed, and gives its output without the last newline.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
	return r.git(nil, "", args...)
}

func (r *Repo) git(env []string, input string, args ...string) string {
	r.T.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.Dir, append(os.Environ(), env...), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		r.T.Fatalf("git %s: %v\n%s%s\n%s", strings.Join(args, " "), err, out, &stderr, input)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Patched gives the tree that `git apply --cached` makes of a patch on top of a commit.
func (r *Repo) Patched(base, patch string, flags ...string) string {
	r.T.Helper()
	index := r.Path("../patched-index")
	defer func() { _ = os.Remove(index) }()
	env := []string{"GIT_INDEX_FILE=" + index}
	r.git(env, "", "read-tree", base)
	if patch != "" {
		r.git(env, patch, append([]string{"apply", "--cached", "--whitespace=nowarn"}, flags...)...)
	}
	return r.git(env, "", "write-tree")
}

// Disk describes every file, link and directory outside .git, with permissions and content.
func (r *Repo) Disk() string {
	r.T.Helper()
	var text strings.Builder
	r.must(fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil || entry.Name() == ".git" {
			return err
		}
		content, _ := os.Readlink(r.Path(name))
		if info.Mode().IsRegular() {
			content = r.Read(name)
		}
		fmt.Fprintf(&text, "%q %s %q\n", name, info.Mode(), content)
		return nil
	}))
	return text.String()
}

// State describes all that a refusal must leave alone: refs, HEAD, the index and the disk.
func (r *Repo) State() string {
	r.T.Helper()
	if _, err := os.Lstat(r.Path(".git")); err != nil {
		return r.Disk()
	}
	return strings.Join([]string{
		r.Git("for-each-ref"), r.Git("--no-optional-locks", "status", "--porcelain=v2", "--branch"), r.Git("ls-files", "--stage"), r.Disk(),
	}, "\n")
}
