package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/scratch"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tool"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

// Options say whose outputs to read, and how.
type Options struct {
	scratch.Options
	// Scope selects the consumers. Their producers are read wherever they are.
	Scope graph.Scope
	// Timeout limits the time for one producer, unless it is zero.
	Timeout time.Duration
	// Progress may be nil.
	Progress io.Writer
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
	r.Diagnostics = append(r.Diagnostics, diag.Warnf("unreadable-producer", "Cannot read the outputs of "+u.Dir, "%v\n\n%s", found.err, remedy).In(u.Own.File.Path, 0))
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
	progress := term.NewProgress(options.Progress, "Reading outputs", len(units))
	defer progress.Close()
	readings, workTree := make([]reading, len(units)), &scratch.Version{}
	return readings, space.Each(ctx, len(units), func(ctx context.Context, desk *scratch.Desk, i int) error {
		if err := desk.Show(ctx, workTree); err != nil {
			return err
		}
		readings[i].outputs, readings[i].err = read(ctx, desk, units[i].Dir, options.Timeout)
		progress.Step()
		return nil
	})
}

var errNotApplied = errors.New("the unit has no state, so it has never been applied here")

func read(ctx context.Context, desk *scratch.Desk, dir string, timeout time.Duration) (map[string]typefile.Output, error) {
	printed, err := desk.Terragrunt(ctx, dir, tool.Command{Args: []string{"output", "-json"}, Timeout: timeout})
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
	if printed, err = desk.Terragrunt(ctx, dir, tool.Command{Args: []string{"state", "pull"}, Timeout: timeout}); err != nil {
		return nil, err
	}
	var state struct{ Serial int }
	if document, _ = printed.JSON(tool.HasFields("serial")); json.Unmarshal(document, &state) != nil || state.Serial == 0 {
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
		"Commit the file, after `git add --force %s`, or delete it, and pull again. To update it in place, pass --no-commit.", typefile.Name).In(typefile.Name, 0)
}

// Plan writes the record. It is empty when the file holds the same already.
func (r *Result) Plan(files *tree.Tree) (plan.Plan, error) {
	var p plan.Plan
	data, err := r.File.Bytes()
	if err != nil {
		return p, err
	}
	if earlier, err := typefile.Read(files); err == nil && files.Stat(typefile.Name) == tree.File {
		if same, _ := earlier.Bytes(); bytes.Equal(same, data) {
			return p, nil
		}
	}
	p.Add("Record the types of producers' outputs",
		"The file holds types, never values. With it, convert declares each\nvariable with the exact type that the state has.",
		[]tree.Change{{Path: typefile.Name, Data: data}})
	return p, nil
}
