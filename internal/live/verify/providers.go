package verify

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/live/verify/planfile"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// borrowProviders gives the environment in which the init of a unit installs no provider that the worker, or another,
// has installed already. Each side still runs an init of its own, and so chooses its own versions.
func (v *verifier) borrowProviders(ctx context.Context, workdir *scratch.Workdir, on *side, u *graph.Unit) []string {
	// A package that the repository holds can change and keep its version.
	isPackage := func(name string) bool { return strings.HasPrefix(path.Base(name), "terraform-provider-") }
	if slices.ContainsFunc(v.paths, isPackage) || v.space.Tools.SharesProviders(ctx, engineOf(u)) {
		return nil
	}
	env := workdir.BorrowProviders(on.lockedBy(u))
	// Without this, Terraform takes from its cache only what a lock file vouches for. With it, it fails on a lock file
	// that was made on another platform. The setting reaches the init of each dependency too.
	mayBeLocked := func(other *graph.Unit) bool { return !other.Inspected() || len(on.lockedBy(other)) > 0 }
	if !slices.ContainsFunc(append(on.dependencies(u), u), mayBeLocked) {
		env = append(env, "TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE=true")
	}
	return env
}

// lockedBy gives the versions in the lock file of a unit, or of its module.
func (s *side) lockedBy(u *graph.Unit) map[string]string {
	versions := map[string]string{}
	for _, dir := range []string{u.ModuleDir(), u.Dir} {
		src, _ := s.graph.Tree.Read(path.Join(dir, planfile.LockFile))
		maps.Copy(versions, planfile.Locked(src))
	}
	return versions
}
