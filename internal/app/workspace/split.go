package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/live/statemove"
	"github.com/tfrewire/tfrewire/internal/rewrite/split"
)

// SplitOptions say what is split, and how. Directories start at the repository's root, or are absolute.
type SplitOptions = split.Options

// SplitHalf is one of the two new units.
type SplitHalf = split.Half

// UnitSplit is what a split did, or would do. Its JSON is a contract.
type UnitSplit struct {
	split.Result
	// Unclean lists the units that would not plan clean with the divided state. With any, there is no commit.
	Unclean []statemove.Unclean `json:"unclean"`
	Change  Change              `json:"-"`

	planned *split.Planned
}

// PreviewSplit plans the code of a split from the repository alone. Its change is not to be committed: the halves have
// no states, and the variables no types.
func (w *Workspace) PreviewSplit(ctx context.Context, options SplitOptions) (UnitSplit, error) {
	planned, err := parallel.Await(ctx, func() (*split.Planned, error) {
		made, err := split.Earlier(w.Graph(), options)
		if err != nil {
			return nil, err
		}
		if made != nil {
			return split.Again(w.Graph(), *made)
		}
		division, err := split.Divide(w.Graph(), options, nil)
		if err != nil {
			return nil, err
		}
		return division.Plan(nil)
	})
	if err != nil {
		return UnitSplit{}, err
	}
	return w.unitSplit(planned), nil
}

func (w *Workspace) unitSplit(planned *split.Planned) UnitSplit {
	name := strings.Trim(notInBranch.ReplaceAllString(planned.Unit, "-"), "-")
	change := w.NewChange(planned.Plan, defaultBranch("split", name))
	return UnitSplit{Result: planned.Result, Unclean: []statemove.Unclean{}, Change: change, planned: planned}
}

// Split makes two units of one, and divides its state between two new keys. A dry run reads the state, and writes
// none. Where it cannot, it gives the preview.
func (w *Workspace) Split(
	ctx context.Context, options SplitOptions, tools ToolOptions, write WriteOptions,
) (UnitSplit, Delivered, error) {
	resolved, err := w.resolveStates(StateOptions{ToolOptions: tools})
	if err != nil {
		return UnitSplit{}, Delivered{}, err
	}
	preview, previewErr := w.PreviewSplit(ctx, options)
	if previewErr != nil && !hasCode(previewErr, split.UnusedProvider) {
		return UnitSplit{}, Delivered{}, previewErr
	}
	if err := w.RequireClean(write); err != nil && !write.DryRun {
		return UnitSplit{}, Delivered{}, err
	}
	writer := &splitWriter{workspace: w, options: options, write: write, planned: preview.planned}
	var divided statemove.Divided
	if preview.AlreadySplit {
		divided, err = statemove.DivideAgain(ctx, w.Graph(), resolved, writer.halves(), write.DryRun)
	} else {
		whole := w.Graph().Unit(w.Graph().Tree.Join(".", options.Unit))
		divided, err = statemove.Divide(ctx, w.Graph(), resolved, whole, writer, write.DryRun)
	}

	result := preview
	switch isUnreachable := hasCode(err, statemove.Unreachable, "missing-tool"); {
	case isUnreachable && previewErr != nil:
		return UnitSplit{}, Delivered{}, previewErr
	case isUnreachable && write.DryRun:
		problem, _ := errors.AsType[diag.Diagnostic](err)
		result.Diagnostics = append(diag.List{problem.With(diag.Warning)}, result.Diagnostics...)
	case err != nil:
		return UnitSplit{}, Delivered{}, err
	default:
		if err := writer.planned.Record(divided.Record, divided.Files); err != nil {
			return UnitSplit{}, Delivered{}, err
		}
		result = w.unitSplit(writer.planned)
		result.Diagnostics = append(result.Diagnostics, divided.Diagnostics...)
	}
	if len(divided.Unclean) > 0 {
		result.Unclean, result.Change.Plan = divided.Unclean, plan.Plan{}
	}
	done, err := result.Change.Deliver(ctx, write)
	return result, done, err
}

func hasCode(err error, codes ...string) bool {
	problem, ok := errors.AsType[diag.Diagnostic](err)
	return ok && slices.Contains(codes, problem.Code)
}

// splitWriter is the statemove.Splitter of one command.
type splitWriter struct {
	workspace *Workspace
	options   SplitOptions
	write     WriteOptions
	division  *split.Division
	planned   *split.Planned
}

func (s *splitWriter) Probes(providers map[string][]string) (probes []string, err error) {
	if s.division, err = split.Divide(s.workspace.Graph(), s.options, providers); err != nil {
		return nil, err
	}
	return s.division.Probes(), nil
}

func (s *splitWriter) Write(ctx context.Context, values map[string]cty.Value) (halves statemove.Halves, err error) {
	if s.planned, err = s.division.Plan(values); err != nil {
		return halves, err
	}
	// Whatever would refuse the commit must do so before any state is written.
	_, err = s.workspace.unitSplit(s.planned).Change.Rehearse(ctx, s.write)
	if err != nil && !mayHoldResult(err, s.write) {
		return halves, err
	}
	return s.halves(), nil
}

func (s *splitWriter) halves() statemove.Halves {
	p := s.planned
	return statemove.Halves{
		Changes: p.Changes(), After: p.After, Split: p.Split, Units: p.Halves(), Readers: p.Readers, Outputs: p.Outputs,
	}
}
