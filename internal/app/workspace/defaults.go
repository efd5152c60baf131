package workspace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/config"
)

// choose gives what the caller said, or else the fallback.
func choose[T any](given *T, fallback T) T {
	if given != nil {
		return *given
	}
	return fallback
}

// isOn decides a switch that is off unless the caller, or else the config, turns it on.
func isOn(given, configured *bool) bool { return choose(given, choose(configured, false)) }

// Given makes an option of a value whose zero leaves the choice to the config.
func Given[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func defaultsOf(settings *config.Config) config.Defaults {
	return choose(settings.Defaults, config.Defaults{})
}

func (w *Workspace) defaults() config.Defaults { return defaultsOf(w.Graph().Options.Config) }

// configuredPath resolves a path of the config, which starts at the repository's root. An empty one stays empty.
func (w *Workspace) configuredPath(name string) string {
	if name == "" {
		return ""
	}
	return w.checkout.Tree.Abs(w.checkout.Tree.Join(".", name))
}

func (w *Workspace) varFiles(settings *config.Config) []string {
	if len(w.options.VarFiles) > 0 {
		return w.options.VarFiles
	}
	var names []string
	for _, name := range defaultsOf(settings).VarFiles {
		if name != "" {
			names = append(names, w.configuredPath(name))
		}
	}
	return names
}

// sourceMap gives the clones of other repositories, as URL=DIR.
func (w *Workspace) sourceMap(settings *config.Config) []string {
	if len(w.options.SourceMap) > 0 {
		return w.options.SourceMap
	}
	configured := defaultsOf(settings).SourceMap
	var pairs []string
	for _, url := range slices.Sorted(maps.Keys(configured)) {
		pairs = append(pairs, url+"="+w.configuredPath(cmp.Or(configured[url], ".")))
	}
	return pairs
}

// invalidDefault is raised only by a verb that uses the value, so that it stops no other.
func (w *Workspace) invalidDefault(key, value, takes string) error {
	return diag.Errorf(config.Invalid, "Invalid default",
		"%s takes %s, not %q. Correct it in the defaults block.",
		key, takes, value).In(w.Graph().Options.ConfigPath(), 0)
}
