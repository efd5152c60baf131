package workspace

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/release"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types/providers"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// ScanOptions are what the verdicts on lookups depend on.
type ScanOptions struct {
	Selection
	// Strict keeps the lookups whose values could change type.
	Strict *bool
	// Schema names a file with the output of `providers schema -json`.
	Schema *string
	// KeepBridges has a conversion remove nothing that a run without Terragrunt needs.
	KeepBridges *bool
}

// Scan is the verdict on each lookup in scope. Its JSON is a contract.
type Scan struct {
	Lookups     []convert.Row `json:"lookups"`
	Diagnostics diag.List     `json:"diagnostics"`
	Summary     Summary       `json:"summary"`
	// Adoption is nil where there is no plain root, and in a conversion.
	Adoption *Forecast `json:"adoption,omitempty"`
}

// Scan judges the lookups, and plans nothing.
func (w *Workspace) Scan(ctx context.Context, options ScanOptions) (Scan, error) {
	return parallel.Await(ctx, func() (Scan, error) {
		found, _, err := w.scan(options, mayGainByAdoption(w.Graph()))
		return found, err
	})
}

// ScanAllRoots is Scan with a forecast also for plain roots that no lookup has to do with. It gives the scope too.
func (w *Workspace) ScanAllRoots(options ScanOptions) (Scan, graph.Scope, error) {
	return w.scan(options, true)
}

func (w *Workspace) scan(options ScanOptions, withRoots bool) (Scan, graph.Scope, error) {
	found := Scan{Diagnostics: w.Messages()}
	var adoption adopt.Result
	if withRoots {
		var err error
		if adoption, err = w.TryAdoption(); err != nil {
			found.Diagnostics = append(found.Diagnostics, adoptionFailed(err))
		}
	}
	scope, err := w.scope(options.Selection)
	if err != nil && len(adoption.Units) > 0 {
		// --env may name an environment that is still plain.
		scope, err = adoption.After.Scope(w.Dir(), options.Environments, options.Only)
	}
	if err != nil {
		return Scan{}, scope, err
	}
	options.Selection = Selection{}
	resolved, err := w.ResolveScan(options)
	if err != nil {
		return Scan{}, scope, err
	}
	resolved.Scope = scope
	found.Lookups = convert.Analyse(w.Graph(), resolved).Rows()
	found.Summary = Summarise(w.Graph(), scope, found.Lookups)
	found.Adoption = forecast(adoption, resolved, found.Lookups)
	return found, scope, nil
}

// WithoutRoots gives the rows that the forecast does not account for, and their summary.
func (s Scan) WithoutRoots() ([]convert.Row, Summary) {
	rows := slices.DeleteFunc(slices.Clone(s.Lookups), func(row convert.Row) bool { return row.Root != "" })
	sum := countRows(rows)
	sum.Units, sum.NotInspected = s.Summary.Units, s.Summary.NotInspected
	return rows, sum
}

// ResolveScan completes the options from the config, and reads the sources of types.
func (w *Workspace) ResolveScan(options ScanOptions) (convert.Options, error) {
	resolved := convert.Options{Strict: isOn(options.Strict, w.defaults().Strict), Refs: release.Limits(w.view, "")}
	resolved.KeepBridges = isOn(options.KeepBridges, w.defaults().KeepBridges)
	var err error
	if resolved.Scope, err = w.scope(options.Selection); err != nil {
		return resolved, err
	}
	if resolved.Types.Recorded, err = typefile.Read(w.Graph().Tree); err != nil {
		return resolved, err
	}
	if name := choose(options.Schema, w.configuredPath(w.defaults().Schema)); name != "" {
		resolved.Types.Schemas, err = readSchemas(name)
	}
	return resolved, err
}

func readSchemas(name string) (*providers.Schemas, error) {
	document, err := os.ReadFile(name)
	if err != nil {
		return nil, diag.Errorf("usage", "Cannot read the schema", "%v. Correct the path given to --schema.", err)
	}
	schemas, err := providers.Parse(document)
	if problem, ok := errors.AsType[diag.Diagnostic](err); ok {
		return nil, problem.In(name, problem.Line)
	}
	return schemas, err
}
