package statemove

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// survey lists the units that are pinned or were copied, and says from the repository alone which may move.
func survey(g *graph.Graph, options Options) ([]*job, error) {
	held, err := pins.Find(g, options.scope())
	if err != nil {
		return nil, err
	}
	unpinned, err := withoutPins(g, held).Try(compare.NewStateKeys(pins.Units(held)))
	if err != nil {
		return nil, err
	}
	obstacles := obstaclesOf(unpinned, pins.Units(held))
	readers := newReaders(g)
	keys := keys{before: newEnvironments(g), after: newEnvironments(unpinned.After), given: options.Each}
	lost, err := lostPins(g)
	if err != nil {
		return nil, err
	}
	var jobs []*job
	for _, u := range g.Units {
		if !options.covers(u.Dir) {
			continue
		}
		copies, err := recordedCopies(g.Tree, u.Dir)
		if err != nil {
			return nil, err
		}
		own := slices.DeleteFunc(slices.Clone(held), func(pin pins.Pin) bool { return pin.Unit != u })
		if len(own) == 0 && len(copies) == 0 && lost[u] != nil {
			jobs = append(jobs, lost[u])
		}
		if len(own) == 0 {
			for _, copied := range copies {
				jobs = append(jobs, recorded(g, keys.before.unit(u.Dir, copied.Env), copied, readers, options))
			}
			continue
		}
		envs, unlisted := keys.of(u.Dir)
		for _, env := range envs {
			j := planned(keys, u.Dir, env)
			j.pins = own
			j.earlier = copyFrom(copies, j.To)
			j.block(cmp.Or(obstacle(g, unpinned.After, j), obstacles[u.Dir], unlisted))
			if j.Status == Ready {
				j.block(readers.of(u, j, options))
			}
			jobs = append(jobs, j)
		}
	}
	if options.RepointLookups {
		repointLookups(g, jobs)
	}
	keepTogether(jobs)
	return jobs, nil
}

// lostPins gives a blocked job to each unit that has left its state, as when a merge drops its pin.
func lostPins(g *graph.Graph) (map[*graph.Unit]*job, error) {
	strays, err := pins.Astray(g)
	jobs := map[*graph.Unit]*job{}
	for _, stray := range strays {
		j := &job{unit: stray.Unit, unreachable: true}
		j.Row = Row{Unit: stray.Unit.Dir, From: stray.Want, To: stray.Unit.Location.String()}
		j.block(stray.Cause() + " tfrewire check says how to mend that.")
		jobs[stray.Unit] = j
	}
	return jobs, err
}

func copyFrom(copies []pins.Copied, location string) *pins.Copied {
	for _, copied := range copies {
		if copied.From == location {
			return &copied
		}
	}
	return nil
}

// withoutPins begins the step that takes pins out.
func withoutPins(g *graph.Graph, held []pins.Pin) *draft.Draft {
	d := draft.New(g)
	emit.RemovePins(d.Session, held)
	return d
}

// planned prepares the job of one key of a pinned unit.
func planned(keys keys, dir string, env map[string]string) *job {
	j := &job{unit: keys.before.unit(dir, env), next: keys.after.unit(dir, env)}
	j.Row = Row{Unit: dir, From: j.unit.Location.String(), To: j.next.Location.String(), Status: Ready, Env: env}
	j.rekey = compare.Rekey{From: j.unit.Location, To: j.next.Location}
	files := keys.before.graph.Tree
	was, next := statestore.Evaluated(files, j.unit), statestore.Evaluated(files, j.next)
	j.copied = pins.Copied{
		From:       j.From,
		To:         j.To,
		Settings:   was.ChangesTo(next),
		Workspaces: map[string]pins.Snapshot{},
		Env:        env,
	}
	if was.Equal(next) && len(j.unit.Location.Unknowns()) == 0 {
		// key = try(local.own.key, lookup(local.pinned_state, ...))
		j.Status = SameKey
	}
	return j
}

// obstacle says why a state cannot move although its pin may go, or gives "".
func obstacle(g, final *graph.Graph, j *job) string {
	if broken := j.unit.Broken; broken != nil {
		return fmt.Sprintf("%s does not load: %s. Repair it first.", broken.File, broken.Summary)
	}
	for _, other := range slices.Concat(g.Owners(j.unit.Location), final.Owners(j.unit.Location)) {
		if other.Dir != j.Unit {
			return sharedKey(other.Dir, j.unit.Location)
		}
	}
	return ""
}

func sharedKey(other string, location backend.Location) string {
	return fmt.Sprintf("%s also uses %s. Give each unit a key of its own.", other, location)
}

// obstaclesOf says, by unit, why the removal of its pin would do more than change its key.
func obstaclesOf(unpinned *draft.Trial, pinned []*graph.Unit) map[string]string {
	var all []string
	for _, u := range pinned {
		all = append(all, u.Dir)
	}
	obstacles := map[string]string{}
	for _, d := range unpinned.Differences {
		const remedy = "Only a state key may read a pin"
		detail := fmt.Sprintf("%s with the pin. %s: give that a value of its own.", d, remedy)
		switch {
		case d.Subject == compare.OfOwner:
			detail = sharedKey(d.Name, unpinned.After.Unit(d.Dir).Location)
		case d.Subject == compare.OfInput && slices.Contains(all, d.Dir):
			detail = fmt.Sprintf("The input %s would change with the pin. %s: give the input a value of its own.",
				d.Name, remedy)
		}
		// A unit with no pin may read another's key, or the whole table. Where it is not clear whose, all must wait.
		blamed := all
		if i := slices.IndexFunc(d.Suspects(), func(dir string) bool { return slices.Contains(all, dir) }); i >= 0 {
			blamed = d.Suspects()[i : i+1]
		}
		for _, dir := range blamed {
			obstacles[dir] = cmp.Or(obstacles[dir], detail)
		}
	}
	return obstacles
}

// recorded prepares the job of a state that an earlier run copied.
func recorded(g *graph.Graph, u *graph.Unit, copied pins.Copied, readers *readers, options Options) *job {
	j := &job{unit: u, copied: copied}
	j.Row = Row{Unit: u.Dir, From: copied.From, To: copied.To, Status: Current, Env: copied.Env}
	j.copied.Workspaces = map[string]pins.Snapshot{}
	maps.Copy(j.copied.Workspaces, copied.Workspaces)
	if len(u.Location.Unknowns()) == 0 && !describes(copied, u.Location) {
		j.unreachable = true
		j.block(foreignRecord(copied, u.Location))
		return j
	}
	former, ok := statestore.FormerLocation(g.Tree, u, copied.Settings)
	if ok && !former.Same(u.Location) {
		j.rekey = compare.Rekey{From: former, To: u.Location}
		j.block(cmp.Or(newOwner(g, u, former), readers.certain(nil, j, options)))
	}
	return j
}

// describes reports whether a record is of a move to this location.
func describes(copied pins.Copied, location backend.Location) bool {
	if slices.Contains([]string{"pg", "consul", "kubernetes"}, location.Backend) {
		// Records spell the servers of these in more than one way. Their settings are compared all the same.
		return strings.HasPrefix(copied.To, location.Backend+":")
	}
	return statestore.Fits(copied.To, location.String())
}

func foreignRecord(copied pins.Copied, location backend.Location) string {
	return fmt.Sprintf("The record is not this unit's: it tells of a move to %s, and the unit's state is %s. "+
		"If the unit was copied from another environment, take it out of %s; if its key has changed, restore that.",
		copied.To, location, pins.RecordFile)
}

// newOwner reports a unit that was put at a vacated path, and so took over a state that was left as a backup.
func newOwner(g *graph.Graph, moved *graph.Unit, former backend.Location) string {
	for _, other := range g.Owners(former) {
		if other.Dir != moved.Dir {
			return fmt.Sprintf("%s now uses the old key, and would plan to destroy this unit's resources. "+
				"Give it another key, or delete the old state.", other.Dir)
		}
	}
	return ""
}
