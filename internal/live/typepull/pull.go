package typepull

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/progress"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
)

// Options say whose outputs to read, and how.
type Options struct {
	scratch.Options
	// Scope selects the consumers. Their producers are read wherever they are.
	Scope graph.Scope
	// Timeout limits the time for one producer, unless it is zero.
	Timeout time.Duration
	// Progress may be nil.
	Progress progress.Reporter
}

// Result is the new record, and how each producer fared.
type Result struct {
	File *typefile.File
	// Pulled and Failed are the producers that were read and that were not. Dropped are units that no longer exist.
	Pulled, Failed, Dropped []string
	Diagnostics             diag.List
}

// Run reads the producers of the used lookups in scope, and merges them into the checkout's record.
func Run(ctx context.Context, options Options) (*Result, error) {
	file, err := typefile.Read(options.Checkout.Tree)
	if err != nil {
		return nil, err
	}
	result := &Result{File: file, Pulled: []string{}, Failed: []string{}, Dropped: []string{}}
	for _, dir := range slices.Sorted(maps.Keys(file.Units)) {
		if options.Graph.Unit(dir) == nil {
			result.Dropped = append(result.Dropped, dir)
			delete(file.Units, dir)
		}
	}
	units := producers(options.Graph, options.Scope)
	readings, err := readAll(ctx, options, units)
	for i, found := range readings {
		result.add(units[i], found)
	}
	return result, err
}

func (r *Result) add(u *graph.Unit, found reading) {
	if found.err == nil {
		r.Pulled, r.File.Units[u.Dir] = append(r.Pulled, u.Dir), found.outputs
		return
	}
	remedy := "Make `terragrunt output` work in that unit, and pull again."
	if errors.Is(found.err, errNotApplied) {
		remedy = "Apply it, and pull again."
	}
	r.Failed = append(r.Failed, u.Dir)
	warning := diag.Warnf("unreadable-producer", "Cannot read the outputs of "+u.Dir, "%v\n\n%s", found.err, remedy)
	r.Diagnostics = append(r.Diagnostics, warning.In(u.Own.File.Path, 0))
}

func producers(g *graph.Graph, scope graph.Scope) []*graph.Unit {
	wanted := map[*graph.Unit]bool{}
	for _, u := range g.Units {
		for lookup := range u.Lookups() {
			if lookup.Reach.Used && scope.Has(u) {
				wanted[lookup.Producer] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool { return !wanted[u] })
}

type reading struct {
	outputs map[string]typefile.Output
	err     error
}

func readAll(ctx context.Context, options Options, units []*graph.Unit) ([]reading, error) {
	if len(units) == 0 {
		return nil, nil
	}
	space, err := scratch.Open(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	defer space.Close()
	if err := space.Tools.Check(ctx); err != nil {
		return nil, err
	}
	task := progress.Or(options.Progress).Start("Reading outputs", len(units))
	defer task.Close()
	readings, workTree := make([]reading, len(units)), &scratch.Version{}
	return readings, space.Each(ctx, len(units), func(ctx context.Context, workdir *scratch.Workdir, i int) error {
		if err := workdir.Show(ctx, workTree); err != nil {
			return err
		}
		readings[i].outputs, readings[i].err = read(ctx, workdir, units[i], options.Timeout)
		task.Step()
		return nil
	})
}

var errNotApplied = errors.New("the unit has no state, or only an empty first one, so it has never been applied here")

func read(
	ctx context.Context, workdir *scratch.Workdir, u *graph.Unit, timeout time.Duration,
) (map[string]typefile.Output, error) {
	printed, err := workdir.Terragrunt(ctx, u.Dir, tool.Command{Args: []string{"output", "-json"}, Timeout: timeout})
	if err != nil {
		return nil, err
	}
	document, err := printed.JSON(tool.IsOutputs)
	if err != nil {
		return nil, err
	}
	outputs, err := describe(document)
	if err != nil || len(outputs) > 0 {
		return outputs, err
	}
	// A missing state prints no outputs too, and recording that would say that they are all absent.
	printed, err = workdir.Terragrunt(ctx, u.Dir, tool.Command{Args: []string{"state", "pull"}, Timeout: timeout})
	if err != nil {
		return nil, err
	}
	var state struct {
		Serial    int
		Resources []json.RawMessage
	}
	document, _ = printed.JSON(tool.HasFields("serial"))
	if json.Unmarshal(document, &state) != nil || state.Serial == 0 {
		return nil, errNotApplied
	}
	// gcs, azurerm, pg and consul write an empty first state as soon as they are opened. Of a module that declares
	// no output, it says all that an applied one would.
	blank := state.Serial == 1 && len(state.Resources) == 0
	if blank && (!u.Inspected() || len(u.Module.Outputs()) > 0) {
		return nil, errNotApplied
	}
	return outputs, nil
}

// RequireTracked refuses a record that only this checkout has, since a commit never overwrites such a file.
func RequireTracked(files *tree.Tree) error {
	if files.Lstat(typefile.Name) != tree.File || files.Writable(typefile.Name) {
		return nil
	}
	return diag.Errorf("types-file", "Git does not track the recorded types",
		"Commit the file, after `git add --force %s`, or delete it, and pull again. "+
			"To update it in place, pass --no-commit.", typefile.Name).In(typefile.Name, 0)
}

// Plan writes the record. It is empty when the file holds the same already.
func (r *Result) Plan(files *tree.Tree) (plan.Plan, error) {
	var p plan.Plan
	data, err := r.File.Bytes()
	if err != nil {
		return p, err
	}
	// Even an empty record is written, since a script may go on to read the file or to push the branch.
	if earlier, err := typefile.Read(files); err == nil && files.Stat(typefile.Name) == tree.File {
		if same, _ := earlier.Bytes(); bytes.Equal(same, data) {
			return p, nil
		}
	}
	p.Add(plan.Record, "Record the types of producers' outputs",
		"The file holds types, never values. With it, convert declares each\n"+
			"variable with the exact type that the state has.",
		[]tree.Change{{Path: typefile.Name, Data: data}})
	return p, nil
}
