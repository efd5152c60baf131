package scratch

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Terraform writes to its cache of providers without a lock, and even over a program that another run has started. So
// each worker has a cache that it alone uses, and workers pass packages to each other by copying them, through a store.
// The store is the user's own cache if there is one. A package enters it whole, by a rename, and never changes there.
//
// Both hold HOST/NAMESPACE/TYPE/VERSION/PLATFORM. A cache has no say in which version init chooses.

const platform = runtime.GOOS + "_" + runtime.GOARCH

func (w *Workdir) providerCache() string { return w.File("providers") }

func (s *Space) providerStore() string {
	return cmp.Or(graph.Environ(s.options.Env)[tool.PluginCacheDir], s.Path("providers"))
}

// BorrowProviders fills the worker's cache with what the store has of some versions, which are given by the provider's
// address. It gives the environment in which a run uses that cache.
func (w *Workdir) BorrowProviders(versions map[string]string) []string {
	if os.MkdirAll(w.providerCache(), 0o700) != nil {
		return nil
	}
	for address, version := range versions {
		copyPackage(w.space.providerStore(), w.providerCache(), filepath.Join(address, version, platform))
	}
	return []string{tool.PluginCacheDir + "=" + w.providerCache()}
}

// ShareProviders adds to the store what it lacks of these versions. Call it only with those that a run has just
// used with success, since one that was cut short may have left half a package.
func (w *Workdir) ShareProviders(versions map[string]string) {
	for address, version := range versions {
		copyPackage(w.providerCache(), w.space.providerStore(), filepath.Join(address, version, platform))
	}
}

// copyPackage drops its errors: without the copy, init installs the package itself.
func copyPackage(from, to, name string) {
	source, target := filepath.Join(from, name), filepath.Join(to, name)
	info, err := os.Lstat(source)
	// A link leads into a local mirror, from which init can link as fast.
	if err != nil || !info.IsDir() || !filepath.IsLocal(name) {
		return
	}
	if _, err := os.Lstat(target); err == nil || os.MkdirAll(filepath.Dir(target), 0o777) != nil {
		return
	}
	staging, err := os.MkdirTemp(to, ".tfrewire-")
	if err != nil {
		return
	}
	defer removeAll(staging)
	copied := filepath.Join(staging, platform)
	if os.CopyFS(copied, os.DirFS(source)) == nil {
		_ = os.Rename(copied, target)
	}
}
