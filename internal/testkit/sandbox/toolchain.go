package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// Toolchain is a Terragrunt and the program that it wraps.
type Toolchain struct {
	Name   string
	binary string
	legacy bool
}

// The toolchains that `make e2e` provides. Only Tofu is given S3.
var (
	Tofu      = Toolchain{Name: "tofu", binary: "tofu"}
	Terraform = Toolchain{Name: "terraform", binary: "terraform"}
	// Legacy is Terragrunt 0.67 with Terraform.
	Legacy = Toolchain{Name: "legacy", binary: "terraform", legacy: true}
)

// path gives the PATH of a toolchain: the user's own if it has all the tools, else led by those that
// `make tools` installed.
func (c Toolchain) path() string {
	var dirs []string
	if c.legacy {
		dirs = append(dirs, installed("old", "bin"))
	}
	if slices.ContainsFunc([]string{"terragrunt", "tofu", "terraform"}, missing) {
		dirs = append(dirs, installed("new", "bin"))
	}
	if missing("tflint") {
		dirs = append(dirs, installed("tflint", "bin"))
	}
	return strings.Join(append(dirs, os.Getenv("PATH")), string(filepath.ListSeparator))
}

// installed gives a path below the directory into which the Makefile installs.
func installed(names ...string) string {
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	tools := cmp.Or(os.Getenv("TFREWIRE_TOOLS"), filepath.Join(cache, "tfrewire-toolchain"))
	return filepath.Join(tools, filepath.Join(names...))
}

func missing(program string) bool {
	_, err := exec.LookPath(program)
	return err != nil
}

var built struct {
	once sync.Once
	path string
	err  error
}

// Binary builds tfrewire, once for all the tests of a package, and gives its path.
func Binary(t testing.TB) string {
	t.Helper()
	root := fixture.Root(t)
	built.once.Do(func() { built.path, built.err = build(root) })
	if built.err != nil {
		t.Fatal(built.err)
	}
	return built.path
}

// build renames its result into place, since the tests of another package may be running the last one.
func build(root string) (string, error) {
	if err := noteSources(root); err != nil {
		return "", err
	}
	flags := buildFlags()
	binary := filepath.Join(root, "bin", "e2e"+strings.Join(flags, ""), "tfrewire")
	fresh := fmt.Sprintf("%s-%d", binary, os.Getpid())
	// Go spares the linker when its output is there and up to date, and otherwise replaces the link.
	_ = os.Link(binary, fresh)
	defer func() { _ = os.Remove(fresh) }()
	args := slices.Concat([]string{"build", "-o", fresh}, flags, []string{"./cmd/tfrewire"})
	cmd := exec.Command("go", args...)
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tfrewire: %w\n%s", err, output)
	}
	return binary, os.Rename(fresh, binary)
}

// noteSources lists the program's directories. Go repeats a cached result unless something that the test itself opened
// has changed, and it does not see what `go build` reads.
func noteSources(root string) error {
	visit := func(_ string, _ fs.DirEntry, err error) error { return err }
	return errors.Join(
		filepath.WalkDir(filepath.Join(root, "cmd"), visit),
		filepath.WalkDir(filepath.Join(root, "internal"), visit),
	)
}

// buildFlags instrument the program as the tests are: it gets the race detector when they have it, and
// counts the statements that it reaches when `make cover` has named a directory for that.
func buildFlags() []string {
	var flags []string
	info, ok := debug.ReadBuildInfo()
	if ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = append(flags, "-race")
	}
	if os.Getenv("GOCOVERDIR") != "" {
		flags = append(flags, "-cover")
	}
	return flags
}
