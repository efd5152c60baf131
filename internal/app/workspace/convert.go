package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/release"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// ConvertOptions say what to convert, and what to write.
type ConvertOptions struct {
	ScanOptions
	// Mocks gives new dependency blocks mock outputs.
	Mocks *bool
	// PruneUnused also removes what only removed lookups used.
	PruneUnused *bool
	// Forward says which outputs of nested modules are re-exported, in a spelling that ParseForward takes.
	Forward *string
	// ModuleTag names the converted versions of other repositories' modules.
	ModuleTag *string
	// CatchUp mends what merges broke, and converts nothing else.
	CatchUp bool
	// NoReleases keeps the lookups that only a new version of another repository could convert.
	NoReleases bool
}

// ParseForward reads a value of --forward-outputs.
func ParseForward(text string) (forward convert.Forward, ok bool) {
	switch text {
	case "true", "needed":
		return convert.ForwardNeeded, true
	case "all":
		return convert.ForwardAll, true
	}
	return convert.ForwardNone, text == "false"
}

// Conversion is a planned conversion, with the lookups as they stand before it. Its JSON is a contract.
type Conversion struct {
	Scan
	Totals convert.Totals `json:"totals"`
	Change Change         `json:"-"`
}

// Convert plans to turn lookups into variables, dependency blocks and inputs. It moves no ref.
func (w *Workspace) Convert(ctx context.Context, options ConvertOptions, write WriteOptions) (Conversion, error) {
	resolved, releasing, err := w.ResolveConvert(ctx, options, write)
	if err != nil {
		return Conversion{}, err
	}
	if err := w.RequireClean(write); err != nil {
		return Conversion{}, err
	}
	if w.earlier.releases() {
		return Conversion{}, diag.Errorf("unpublished-version", "An earlier plan makes new versions of modules",
			"A conversion reads them from their clones. Commit that plan, and load the repository again.")
	}
	if !write.NoCommit {
		w.checkout.Prepare(ctx)
	}
	var planned *release.Conversion
	resolved.CatchUpOnly = options.CatchUp
	if options.NoReleases || options.CatchUp {
		planned, err = release.ConvertLocal(ctx, w.view, resolved)
	} else {
		planned, err = release.Convert(ctx, w.view, resolved, releasing)
	}
	if err != nil {
		return Conversion{}, err
	}

	change := w.NewChange(planned.Plan, defaultBranch("convert", options.Environments...))
	if len(planned.Releases) > 0 {
		change.Releases = planned.Releases
		change.released = planned.View
	}
	messages := w.Messages()
	if planned.Totals.Mended > 0 {
		messages = stillTrue(messages, planned.After.Diagnostics)
	}
	found := Scan{
		Lookups:     planned.Rows,
		Diagnostics: append(messages, planned.Diagnostics...).Sorted(),
		Summary:     Summarise(w.Graph(), resolved.Scope, planned.Rows),
	}
	return Conversion{Scan: found, Totals: planned.Totals, Change: change}, nil
}

// stillTrue drops the messages about what a plan mends, such as a list's entry that has no dependency block yet.
func stillTrue(before, after diag.List) diag.List {
	return slices.DeleteFunc(before, func(old diag.Diagnostic) bool {
		return !slices.ContainsFunc(after, func(now diag.Diagnostic) bool {
			return now.File == old.File && now.Detail == old.Detail
		})
	})
}

// ResolveConvert completes the options from the config: those of the conversion, and those of its new versions.
func (w *Workspace) ResolveConvert(
	ctx context.Context, options ConvertOptions, write WriteOptions,
) (convert.Options, deliver.ReleaseOptions, error) {
	defaults := w.defaults()
	releasing := deliver.ReleaseOptions{
		Branch:  deliver.BranchName{Name: "tfrewire/modules"},
		Tag:     choose(options.ModuleTag, defaults.ModuleTag),
		Command: write.Command,
		DryRun:  write.DryRun,
	}
	resolved, err := w.ResolveScan(options.ScanOptions)
	if err != nil {
		return resolved, releasing, err
	}
	resolved.Mocks = isOn(options.Mocks, defaults.Mocks)
	resolved.PruneUnused = isOn(options.PruneUnused, defaults.PruneUnused)
	resolved.History = w.history(ctx)

	spelling := choose(options.Forward, cmp.Or(defaults.ForwardOutputs, "false"))
	forward, ok := ParseForward(spelling)
	switch {
	case ok:
		resolved.Forward = forward
	case options.Forward == nil:
		err = w.invalidDefault("forward_outputs", spelling, `true, false, "needed" or "all"`)
	default:
		err = diag.Errorf("usage", "Invalid option",
			"%q is no choice of outputs to forward. Give needed or all.", spelling)
	}
	return resolved, releasing, err
}
