package workspace

import (
	"cmp"
	"context"

	"github.com/tfrewire/tfrewire/internal/live/typepull"
)

// PullOptions say whose producers are read, and how.
type PullOptions struct {
	Selection
	ToolOptions
}

// PulledTypes is what was read from the producers' states, and the change that records it.
type PulledTypes struct {
	*typepull.Result
	Change Change
}

// PullTypes reads the types of the outputs that the lookups in scope use. It needs credentials.
func (w *Workspace) PullTypes(ctx context.Context, options PullOptions, write WriteOptions) (PulledTypes, error) {
	resolved := typepull.Options{Progress: options.Progress}
	var err error
	if resolved.Scope, err = w.scope(options.Selection); err != nil {
		return PulledTypes{}, err
	}
	if resolved.Options, resolved.Timeout, err = w.resolveTools(options.ToolOptions); err != nil {
		return PulledTypes{}, err
	}
	if !write.NoCommit {
		// A refusal should come before the long part, not after it.
		if err := cmp.Or(w.checkout.RequireClean(), typepull.RequireTracked(w.checkout.Tree)); err != nil {
			return PulledTypes{}, err
		}
	}
	result, err := typepull.Run(ctx, resolved)
	if err != nil {
		return PulledTypes{}, err
	}
	record, err := result.Plan(w.checkout.Tree)
	return PulledTypes{Result: result, Change: w.NewChange(record, defaultBranch("types"))}, err
}
