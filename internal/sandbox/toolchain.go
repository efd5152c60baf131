package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfrewire/tfrewire/internal/fixture"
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
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	installed := cmp.Or(os.Getenv("TFREWIRE_TOOLS"), filepath.Join(cache, "tfrewire-toolchain"))
	var dirs []string
	if c.legacy {
		dirs = append(dirs, filepath.Join(installed, "old", "bin"))
	}
	if slices.ContainsFunc([]string{"terragrunt", "tofu", "terraform"}, missing) {
		dirs = append(dirs, filepath.Join(installed, "new", "bin"))
	}
	return strings.Join(append(dirs, os.Getenv("PATH")), string(filepath.ListSeparator))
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
	binary := filepath.Join(root, "bin", "e2e", "tfrewire")
	fresh := fmt.Sprintf("%s-%d", binary, os.Getpid())
	cmd := exec.Command("go", "build", "-o", fresh, "./cmd/tfrewire")
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tfrewire: %w\n%s", err, output)
	}
	return binary, os.Rename(fresh, binary)
}
