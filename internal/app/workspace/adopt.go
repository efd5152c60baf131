package workspace

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
)

// AdoptOptions say which of the plain roots below Dir to adopt.
type AdoptOptions struct {
	// Only holds globs of roots, or of their units.
	Only []string
}

// AdoptedUnit is a new unit.
type AdoptedUnit = adopt.Unit

// LeftRoot is a root that is not adopted.
type LeftRoot = adopt.Left

// Adoption is the planned adoption of plain roots. Its JSON is a contract.
type Adoption struct {
	adopt.Result
	Change Change `json:"-"`
}

// Adopt plans to give plain roots a terragrunt.hcl. The result's After is the graph that it would leave.
func (w *Workspace) Adopt(ctx context.Context, options AdoptOptions) (Adoption, error) {
	result, err := parallel.Await(ctx, func() (adopt.Result, error) {
		return adopt.Plan(w.Graph(), adopt.Options{Dir: w.Dir(), Only: options.Only, OutsideGit: !w.checkout.InGit()})
	})
	if err != nil {
		return Adoption{}, err
	}
	return Adoption{Result: result, Change: w.NewChange(result.Plan, defaultBranch("adopt"))}, nil
}

// ScanRoots is ScanAllRoots for a caller that may give up waiting.
func (w *Workspace) ScanRoots(ctx context.Context, options ScanOptions) (Scan, error) {
	return parallel.Await(ctx, func() (Scan, error) {
		found, _, err := w.ScanAllRoots(options)
		return found, err
	})
}
