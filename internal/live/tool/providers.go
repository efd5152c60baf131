package tool

import (
	"context"
	"regexp"
	"strconv"
	"time"

	"github.com/hashicorp/go-version"
)

// PluginCacheDir is the variable that names the engine's cache of providers.
const PluginCacheDir = "TF_PLUGIN_CACHE_DIR"

var (
	providerCache = setting{"TG_PROVIDER_CACHE", "TERRAGRUNT_PROVIDER_CACHE"}
	noAutoCache   = setting{current: "TG_NO_AUTO_PROVIDER_CACHE_DIR"}

	tofuVersion = regexp.MustCompile(`OpenTofu v(\d+\.\d+)`)
	// firstLocking is the first OpenTofu that locks its cache. No Terraform does.
	firstLocking = version.Must(version.NewVersion("1.10"))
)

// SharesProviders reports whether runs of Terragrunt with this engine, which may be "", already have a cache of
// providers that several of them can fill at once.
func (t *Tools) SharesProviders(ctx context.Context, engine string) bool {
	if t.isOn(providerCache) {
		return true
	}
	d, err := t.terragrunt(ctx)
	if err != nil {
		return false
	}
	hasCache := t.env.get(PluginCacheDir) != "" || d.cachesProviders && !t.isOn(noAutoCache)
	return hasCache && t.locksCache(ctx, engine)
}

func (t *Tools) isOn(s setting) bool {
	current, _ := strconv.ParseBool(t.env.get(s.current))
	legacy, _ := strconv.ParseBool(t.env.get(s.legacy))
	return current || legacy
}

func (t *Tools) locksCache(ctx context.Context, engine string) bool {
	return t.locking.Get(engine, func() bool {
		printed, _ := t.Terraform(ctx, Command{Engine: engine, Args: []string{"version"}, Timeout: time.Minute})
		found := tofuVersion.FindSubmatch(printed.Stdout)
		if found == nil {
			return false
		}
		release, err := version.NewVersion(string(found[1]))
		return err == nil && release.GreaterThanOrEqual(firstLocking)
	})
}
