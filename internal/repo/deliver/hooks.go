package deliver

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// commitHooks are those that git would have run for commits on a new branch.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-checkout"}

// skippedHooks says that the checkout's hooks did not run, if it has any.
func skippedHooks(ctx context.Context, c *git.Checkout) diag.List {
	dir := hooksDir(ctx, c)
	var names []string
	for _, name := range commitHooks {
		info, err := os.Stat(filepath.Join(dir, name))
		if err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return diag.List{diag.Warnf("hooks-not-run", "Git hooks did not run",
		"The commits were made without %s. Run what they check before you push.",
		strings.Join(names, ", ")).With(diag.Note)}
}

func hooksDir(ctx context.Context, c *git.Checkout) string {
	out, _ := c.Repo().Run(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath")
	// The last value is the one by which tfrewire switches hooks off.
	values := git.Records(out)
	if len(values) < 2 {
		return filepath.Join(c.CommonDir, "hooks")
	}
	dir := values[len(values)-2]
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(c.Root, dir)
}
