package workspace

import (
	"strconv"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/progress"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
)

// The limits on real tools, where neither the caller nor the config gives any.
const (
	DefaultParallelism = 4
	DefaultTimeout     = 30 * time.Minute
)

// ToolOptions say how a verb runs Terragrunt in many units.
type ToolOptions struct {
	// Parallelism is 1 or more.
	Parallelism *int
	// Timeout is for one unit, and 0 for none.
	Timeout *time.Duration
	// Env is the environment of the tools, as os.Environ spells it.
	Env      []string
	Progress progress.Reporter
}

// resolveTools completes the options from the config.
func (w *Workspace) resolveTools(options ToolOptions) (resolved scratch.Options, timeout time.Duration, err error) {
	defaults := w.defaults()
	resolved = scratch.Options{
		Checkout:    w.checkout,
		Graph:       w.Graph(),
		Env:         options.Env,
		SourceMap:   w.sourceMap(w.Graph().Options.Config),
		Parallelism: choose(options.Parallelism, DefaultParallelism),
	}
	if options.Parallelism == nil && defaults.Parallelism != "" {
		resolved.Parallelism, err = strconv.Atoi(defaults.Parallelism)
		if err != nil || resolved.Parallelism < 1 {
			return resolved, 0, w.invalidDefault("parallelism", defaults.Parallelism, "a number from 1 up")
		}
	}
	timeout = choose(options.Timeout, DefaultTimeout)
	if options.Timeout == nil && defaults.Timeout != "" {
		timeout, err = time.ParseDuration(defaults.Timeout)
		if err != nil || timeout < 0 {
			return resolved, 0, w.invalidDefault("timeout", defaults.Timeout, `a duration such as "10m"`)
		}
	}
	return resolved, timeout, nil
}
