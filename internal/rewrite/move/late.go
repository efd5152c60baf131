package move

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/move/mend"
)

// forerunner is a unit that made the same move earlier.
type forerunner struct {
	*graph.Unit
	from string
}

func forerunnersIn(g *graph.Graph, dir string) ([]forerunner, error) {
	history, err := pins.History(g.Tree)
	var all []forerunner
	for _, u := range g.Units {
		if former := history[u.Dir]; len(former) > 0 && tree.Within(dir, u.Dir) {
			all = append(all, forerunner{u, former[0]})
		}
	}
	return all, err
}

// keepSettled takes back the repairs of the shared files that an earlier move has repaired already. Where all the
// units of root.hcl went a level down, it says
//
//	inputs = { env = basename(dirname(dirname(get_terragrunt_dir()))) }
//
// which is wrong for a unit that has come late, until that is where the others are. Its present value is not to be kept.
func keepSettled(m *mapping, joins string, result Result) (Result, error) {
	earlier, err := forerunnersIn(m.graph, joins)
	if err != nil {
		return Result{}, err
	}
	at := slices.IndexFunc(result.Plan.Steps, func(step plan.Step) bool { return step.Kind == plan.Move })
	if at < 0 {
		return result, nil
	}
	changes := result.Plan.Steps[at].Changes
	var undone []tree.Change
	for _, change := range changes {
		if file := settledFile(m, earlier, result.After, change); file != nil {
			undone = append(undone, tree.Change{Path: change.Path, Data: file.Src})
		}
	}
	if len(undone) == 0 {
		return result, nil
	}

	// The pins have gone with the repairs.
	pinned, err := mend.All(result.After.Reload(result.After.Tree.With(undone)), mend.Options{})
	if err != nil {
		return Result{}, err
	}
	var names []string
	for i, change := range undone {
		names = append(names, change.Path)
		if undone[i].Data, err = pinned.After.Tree.Read(change.Path); err != nil {
			return Result{}, err
		}
	}
	after := result.After.Reload(result.After.Tree.With(undone))
	if !servesAll(m, earlier, result.After, after) {
		return Result{}, diag.Errorf("late-unit", "Cannot tell what a late unit was meant to have",
			"%s was repaired for the units that moved earlier, and gives another value at the old path of %s. "+
				"Move it on a branch from before that repair, or state its key in its own file, %s.",
			names[0], words.Some(m.moved(), 2), m.runAgain()).In(names[0], 0)
	}

	changes = slices.DeleteFunc(slices.Clone(changes), func(c tree.Change) bool { return slices.Contains(names, c.Path) })
	for _, change := range undone {
		if src, _ := m.Before.Read(change.Path); string(src) != string(change.Data) {
			changes = append(changes, change)
		}
		result.Diagnostics = append(result.Diagnostics, diag.Warnf("late-unit", "A late unit joins the others",
			"This file gives %s other values at the old path than at the new. It serves the units that moved earlier, "+
				"so the new values are taken to be the right ones. Check the next plan.",
			words.Some(m.moved(), 2)).In(change.Path, 0))
	}
	slices.SortFunc(changes, func(a, b tree.Change) int { return strings.Compare(a.Path, b.Path) })
	result.Plan.Steps[at].Changes, result.After = changes, after
	result.Values.Permanent = slices.DeleteFunc(result.Values.Permanent, func(p Permanent) bool {
		return !slices.ContainsFunc(p.Files, func(file string) bool { return !slices.Contains(names, file) })
	})
	return result, nil
}

// settledFile gives the file that a change repairs, if it serves a forerunner without telling it from other units.
// One that does tell them apart is right for a unit at the old path, and needs the repair.
func settledFile(m *mapping, earlier []forerunner, after *graph.Graph, change tree.Change) *syntax.File {
	isIt := func(config *unit.Config) bool { return config.File.Path == change.Path }
	isRead := slices.ContainsFunc(m.units, func(u *graph.Unit) bool { return slices.ContainsFunc(u.Configs(), isIt) })
	if change.From != "" || change.Data == nil || !isRead {
		return nil
	}
	file := m.graph.Syntax.Read(m.Before, change.Path)
	if pins.OnlyPinsDiffer(file, after.Syntax.Read(after.Tree, change.Path)) {
		return nil
	}
	code, serves := pins.WithoutPins(file), false
	for _, u := range earlier {
		if !slices.ContainsFunc(u.Configs(), isIt) {
			continue
		}
		serves = true
		for name := range strings.SplitSeq(u.Dir, "/") {
			isNew := !slices.Contains(strings.Split(u.from, "/"), name)
			if isNew && (strings.Contains(code, name+"/") || strings.Contains(code, "/"+name)) {
				return nil
			}
		}
	}
	if !serves {
		return nil
	}
	return file
}

// servesAll reports whether only the late units differ without the repairs, and each keeps a key that it can have had.
func servesAll(m *mapping, earlier []forerunner, repaired, settled *graph.Graph) bool {
	for _, d := range compare.Step(repaired, settled, nil, compare.Expect{}).Differences {
		isLate := slices.ContainsFunc(m.units, func(u *graph.Unit) bool { return m.Path(u.Dir) == d.Dir })
		if d.Root != nil && d.Root.Role == graph.Terragrunt && !isLate {
			return false
		}
	}
	for _, u := range m.units {
		now := settled.Unit(m.Path(u.Dir))
		if now == nil || settled.StateKey(now) != repaired.StateKey(repaired.Unit(now.Dir)) {
			return false
		}
		// A key that a repaired value goes into is itself wrong at the old path. It then lacks a name, or has one
		// too many, where that of a forerunner does not.
		key := settled.StateKey(now)
		isLike := func(other forerunner) bool {
			environment := strings.Split(commonParent([]string{u.Dir, other.from}), "/")
			return !slices.ContainsFunc(environment, func(name string) bool {
				return strings.Contains(key, name) != strings.Contains(settled.StateKey(other.Unit), name)
			})
		}
		if strings.Contains(key, path.Base(u.Dir)) && !slices.ContainsFunc(earlier, isLike) {
			return false
		}
	}
	return true
}
