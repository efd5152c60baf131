package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/tfrewire/tfrewire/internal/app/check"
	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// CheckOptions say what is checked, and which findings are accepted.
type CheckOptions struct {
	Selection
	// MaxDepth is how many module calls may nest without a warning.
	MaxDepth int
	// Baseline names the file of accepted findings.
	Baseline *string
	// WriteBaseline makes it accept every finding in scope, and PruneBaseline only drops its stale entries.
	WriteBaseline, PruneBaseline bool
}

// Checked is the report of a check.
type Checked struct {
	Report *check.Report
	// Wrote is the file that Baseline was written to, or "" if it was only read.
	Wrote    string
	Baseline check.Baseline
}

// Check finds what is wrong with the repository, less what the baseline accepts.
func (w *Workspace) Check(ctx context.Context, options CheckOptions) (Checked, error) {
	name := choose(options.Baseline, w.configuredPath(w.defaults().Baseline))
	updates := options.WriteBaseline || options.PruneBaseline
	if name == "" && (updates || options.Baseline != nil) {
		return Checked{}, diag.Errorf("usage", "Missing value", "Name the baseline's file with --baseline FILE.")
	}
	// The config's strict and schema are not for check: they would change the findings that baselines have stored.
	verdicts, err := w.ResolveScan(ScanOptions{Selection: options.Selection, Strict: new(false), Schema: new("")})
	if err != nil {
		return Checked{}, err
	}
	verdicts.History = w.history(ctx)
	var checked Checked
	if name != "" {
		if checked.Baseline, err = w.readBaseline(name, options.WriteBaseline); err != nil {
			return Checked{}, err
		}
	}

	findings := check.Run(w.Graph(), check.Options{
		Convert:  verdicts,
		MaxDepth: options.MaxDepth,
		WentTo:   w.destinations(ctx),
		Ignored:  func(paths []string) []string { return w.checkout.WouldIgnore(ctx, paths) },
	})
	if updates {
		checked.Baseline = findings.Update(checked.Baseline, options.WriteBaseline)
		if err := os.WriteFile(name, checked.Baseline.Bytes(), 0o666); err != nil {
			return Checked{}, diag.Errorf("baseline", "Cannot write the baseline",
				"%v. Correct the path given to --baseline.", err)
		}
		checked.Wrote = name
	}
	checked.Report = findings.Report(checked.Baseline)
	return checked, nil
}

// readBaseline refuses a file that is not a baseline, so that writing never replaces something else.
func (w *Workspace) readBaseline(name string, mayBeNew bool) (check.Baseline, error) {
	src, err := os.ReadFile(name)
	isNew := errors.Is(err, fs.ErrNotExist) || err == nil && len(src) == 0
	switch {
	case isNew && mayBeNew:
		src = check.Baseline{}.Bytes()
	case err != nil:
		return check.Baseline{}, diag.Errorf("baseline", "Cannot read the baseline",
			"%v. Correct the path, or create the file with --write-baseline.", err)
	}
	return check.ParseBaseline(w.checkout.FromRoot(name), src)
}
