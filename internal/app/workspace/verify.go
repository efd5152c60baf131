package workspace

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/live/verify"
)

// VerifyOptions say which units are planned, and against what.
type VerifyOptions struct {
	Selection
	ToolOptions
	// Base is a commit. Empty means the merge base with the default branch.
	Base  string
	Shard verify.Shard
	// NoCache plans again the units that passed in an earlier run.
	NoCache bool
	// Refresh refreshes in every plan.
	Refresh bool
}

// Verify runs real plans at the base and in the work tree, and compares them.
func (w *Workspace) Verify(ctx context.Context, options VerifyOptions) (*verify.Report, error) {
	resolved, err := w.ResolveVerify(options)
	if err != nil {
		return nil, err
	}
	return verify.Run(ctx, resolved)
}

// ResolveVerify completes the options from the config.
func (w *Workspace) ResolveVerify(options VerifyOptions) (verify.Options, error) {
	resolved := verify.Options{
		Base:     options.Base,
		Shard:    options.Shard,
		NoCache:  options.NoCache,
		Refresh:  options.Refresh,
		Progress: options.Progress,
	}
	var err error
	if resolved.Options, resolved.Timeout, err = w.resolveTools(options.ToolOptions); err != nil {
		return resolved, err
	}
	resolved.Scope, err = w.scope(options.Selection)
	return resolved, err
}
