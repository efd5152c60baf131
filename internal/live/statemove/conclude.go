package statemove

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// conclude plans the commit: the pins of the states that moved go, and the record says so.
func conclude(g *graph.Graph, options Options, jobs []*job) (Result, error) {
	result := Result{Environment: options.scope(), Units: rows(jobs), Diagnostics: diag.List{}}
	done := where(jobs, (*job).done)
	released := pinsOf(done)
	records, err := recordChanges(g.Tree, options.Environment, jobs)
	if err != nil {
		return Result{}, err
	}
	d := unpinning(g, done)
	expect := compare.NewStateKeys(pins.Units(released))
	for _, record := range records {
		d.Write(record.Path, record.Data)
		expect.Files = append(expect.Files, record.Path)
	}
	for _, file := range filesOf(done) {
		expect.Files = append(expect.Files, file.Path)
	}
	repoint(d, &expect, where(jobs, (*job).atNewKey), repointingsOf(jobs))
	result.Repointed = repointed(jobs)
	kind := plan.Record
	title := "Record the states" + named(" of ", options) + " as copied again"
	if len(released) > 0 {
		kind = plan.Unpin
		title = "Use the new state keys" + named(" in ", options)
	}
	if len(done) == 0 {
		kind = plan.Mend
		title = "Point lookups at the new state keys" + named(" of ", options)
	}
	body := message(done)
	if len(result.Repointed) > 0 {
		body = strings.TrimSpace(body + "\n\nThese lookups now read the new keys:\n\n" + words.Listed(result.Repointed))
	}
	if rekeyed := pinsOf(where(done, func(j *job) bool { return j.Status != SameKey })); len(rekeyed) > 0 {
		result.Caches = caches(g, pins.Units(rekeyed))
		result.Diagnostics = append(result.Diagnostics, diag.Warnf(
			"other-repositories", "Other repositories cannot be seen",
			"The old keys keep their last state, so whatever reads them from outside this repository "+
				"goes stale without an error. Point it at the new keys."))
	}
	if err := d.Step(draft.Message{Kind: kind, Title: title, Body: body}, expect); err != nil {
		return Result{}, err
	}
	result.Plan = d.Plan()
	return result, nil
}

// repointed describes the lookups that the commit edits.
func repointed(jobs []*job) []string {
	var names []string
	for _, j := range where(jobs, (*job).atNewKey) {
		for _, lookup := range j.readers {
			names = append(names, describe(lookup))
		}
	}
	return names
}

// named gives the environment's name after a preposition, or "" for a run on all.
func named(preposition string, options Options) string {
	if options.Environment == "" {
		return ""
	}
	return preposition + path.Base(options.Environment)
}

// unpinning begins the step that takes the jobs' pins out, and adds the local states that git is to track.
func unpinning(g *graph.Graph, done []*job) *draft.Draft {
	d := withoutPins(g, pinsOf(done))
	for _, file := range filesOf(done) {
		d.Write(file.Path, file.Data)
	}
	return d
}

func pinsOf(jobs []*job) []pins.Pin {
	var all []pins.Pin
	for i, j := range jobs {
		// The jobs of one unit follow each other.
		if i == 0 || jobs[i-1].Unit != j.Unit {
			all = append(all, j.pins...)
		}
	}
	return all
}

func filesOf(jobs []*job) []tree.Change {
	var all []tree.Change
	for _, j := range jobs {
		all = append(all, j.files...)
	}
	return all
}

// stateOf gives the record of one unit's jobs. It is nil where there is no old state to tell of.
func stateOf(own []*job) *pins.Copied {
	var copies []pins.Copied
	for _, j := range own {
		if j.Status != SameKey {
			copies = append(copies, j.copied)
		}
	}
	if len(copies) == 0 {
		return nil
	}
	copies[0].Others = copies[1:]
	return &copies[0]
}

func recordChanges(files *tree.Tree, fallback string, jobs []*job) ([]tree.Change, error) {
	records := map[string]*pins.Record{}
	for _, j := range where(jobs, (*job).done) {
		_, environment, err := pins.RecordOf(files, j.Unit)
		environment = cmp.Or(environment, fallback, j.unit.Environment, ".")
		if err == nil && records[environment] == nil {
			records[environment], err = pins.ReadRecord(files, environment)
		}
		if err != nil {
			return nil, err
		}
		name := tree.Rel(environment, j.Unit)
		moved := records[environment].Units[name]
		moved.From = cmp.Or(moved.From, name)
		if state := stateOf(where(jobs, func(other *job) bool { return other.Unit == j.Unit })); state != nil {
			moved.State = state
		}
		records[environment].Units[name] = moved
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

// message counts states, of which a unit has one for each workspace, or none.
func message(done []*job) string {
	var copied, empty, same []string
	states := 0
	for _, j := range done {
		states += j.written
		line := fmt.Sprintf("  %s -> %s\n", j.From, j.To)
		switch {
		case j.Status == SameKey:
			same = append(same, "  "+j.From+"\n")
		case j.Status == NoState:
			empty = append(empty, line)
		case len(j.Workspaces) > 0:
			copied = append(copied, line+"    with the workspaces "+strings.Join(j.Workspaces, ", ")+"\n")
		default:
			copied = append(copied, line)
		}
	}
	section := func(heading string, lines []string) string {
		if len(lines) == 0 {
			return ""
		}
		return heading + "\n\n" + strings.Join(lines, "") + "\n"
	}
	text := section("Copied "+words.Count(states, "state")+". Each is still at its old key too.", copied) +
		section("There was no state to copy here:", empty) +
		section("The key is the same without the pin here:", same)
	if len(same) == len(done) {
		return strings.TrimSpace(text)
	}
	return text + "After pulling this, delete .terragrunt-cache and .terraform in these units\n" +
		"and in those that depend on them. Run `tfrewire state check` before merging."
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
