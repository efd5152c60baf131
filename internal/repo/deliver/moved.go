package deliver

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// KindOf gives the kind of step that a commit is, or "" for one that tfrewire did not write.
func KindOf(ctx context.Context, checkout *git.Checkout, commit string) (plan.Kind, error) {
	kind, err := checkout.Repo().Trailer(ctx, commit, stepKey)
	return plan.Kind(kind), err
}
