package state

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// conclude plans the commit: the pins of the states that moved go, and the record says so.
func conclude(g *graph.Graph, options Options, jobs []*job) (Result, error) {
	result := Result{Environment: options.Environment, Units: rows(jobs), Diagnostics: diag.List{}}
	done := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !slices.Contains([]Status{Ready, Moved, NoState, CaughtUp}, j.Status) })
	var released []pins.Pin
	for _, j := range done {
		released = append(released, j.pins...)
	}
	changes, err := pins.Remove(g, released)
	if err != nil {
		return Result{}, err
	}
	records, err := recordChanges(g.Tree, options.Environment, done)
	if err != nil {
		return Result{}, err
	}
	title := "Record the states of " + path.Base(options.Environment) + " as copied again"
	if len(released) > 0 {
		title, result.Caches = "Use the new state keys in "+path.Base(options.Environment), caches(g, pins.Units(released))
		result.Diagnostics = append(result.Diagnostics, diag.Warnf("other-repositories", "Other repositories cannot be seen",
			"The old keys keep their last state, so whatever reads them from outside this repository goes stale without an error. Point it at the new keys."))
	}
	result.Plan.Add(title, message(done), append(changes, records...))
	return result, nil
}

func recordChanges(files *tree.Tree, fallback string, done []*job) ([]tree.Change, error) {
	records := map[string]*pins.Record{}
	for _, j := range done {
		_, environment, err := pins.RecordOf(files, j.Unit)
		if environment = cmp.Or(environment, fallback); err == nil && records[environment] == nil {
			records[environment], err = pins.ReadRecord(files, environment)
		}
		if err != nil {
			return nil, err
		}
		name := tree.Rel(environment, j.Unit)
		records[environment].Units[name] = pins.Moved{From: cmp.Or(records[environment].Units[name].From, name), State: &j.copied}
	}
	var changes []tree.Change
	for _, environment := range slices.Sorted(maps.Keys(records)) {
		change, err := records[environment].Change(environment)
		if err != nil {
			return nil, err
		}
		if old, _ := files.Read(change.Path); string(old) != string(change.Data) {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func message(done []*job) string {
	text := fmt.Sprintf("Copied %s. Each is still at its old key too.\n\n", term.Count(len(done), "state"))
	for _, j := range done {
		text += fmt.Sprintf("  %s -> %s\n", j.From, j.To)
	}
	return text + "\nAfter pulling this, delete .terragrunt-cache and .terraform in these units\nand in those that depend on them. Run `tfrewire state check` before merging."
}

// caches lists the directories that hold the backend of the units, in them and in the units that depend on them.
func caches(g *graph.Graph, units []*graph.Unit) []string {
	var found []string
	for _, u := range g.Units {
		if !slices.ContainsFunc(units, func(moved *graph.Unit) bool { return moved == u || u.Declares(moved.Dir) }) {
			continue
		}
		for _, name := range []string{tree.TerragruntCache, tree.TerraformCache} {
			if dir := path.Join(u.Dir, name); g.Tree.Stat(dir) == tree.Dir {
				found = append(found, dir)
			}
		}
	}
	return found
}
