package relocate

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/term"
)

// outcome is the planned repository, as relocate leaves it and as `state move` will.
type outcome struct {
	pinned, final *graph.Graph
	differences   []difference
}

// prove compares every unit with the planned tree. It keeps the inputs that no repair could, and reports what is left.
func (p *planner) prove() (*graph.Graph, error) {
	result, err := p.compare()
	if err == nil && p.keepInputs(result.differences) {
		if err = p.flush(); err == nil {
			result, err = p.compare()
		}
	}
	if err != nil {
		return nil, err
	}
	p.reportDifferences(result.differences)
	if !p.refused() {
		p.checkUnique(result)
	}
	for i := range p.result.Moves {
		move := &p.result.Moves[i]
		if was, next := p.graph.Unit(move.From), result.final.Unit(move.To); !p.refused() && !was.Stateless {
			move.State = was.Location.String()
			if move.Pinned = next.Location != result.pinned.Unit(move.To).Location; move.Pinned {
				move.NextState = next.Location.String()
			}
		}
	}
	return result.pinned, nil
}

func (p *planner) compare() (outcome, error) {
	options := p.graph.Options
	if src, edited := p.edited[p.configFile()]; edited {
		var err error
		if options.Config, err = config.Parse(p.configFile(), src); err != nil {
			return outcome{}, err
		}
	}
	result := outcome{pinned: p.graph.ReloadWith(p.planned(), options)}
	held, err := pins.Find(result.pinned, p.move.Environment)
	if err != nil {
		return outcome{}, err
	}
	held = slices.DeleteFunc(held, func(pin pins.Pin) bool {
		return !slices.ContainsFunc(p.result.Moves, func(move Move) bool { return move.To == pin.Unit.Dir })
	})
	removal, err := pins.Remove(result.pinned, held)
	result.final, result.differences = result.pinned, p.differences(result.pinned, nil)
	if len(removal) > 0 {
		result.final = result.pinned.Reload(result.pinned.Tree.With(removal))
		result.differences = append(result.differences, p.differences(result.final, result.pinned)...)
	}
	return result, err
}

// differences compares each root with its twin. Given the graph with the pins, after is that without them.
func (p *planner) differences(after, pinned *graph.Graph) []difference {
	twins := map[string]*graph.Unit{}
	for _, u := range after.Roots {
		twins[u.Dir] = u
	}
	return slices.Concat(parallel.Map(p.graph.Roots, func(u *graph.Unit) []difference {
		if u.Role == graph.Caller || u.Stack != "" {
			return nil
		}
		c := comparison{move: p.move, lookout: &p.lookout, was: u, now: twins[p.move.Path(u.Dir)], pinned: pinned == nil}
		if pinned != nil && c.now != nil && !p.move.Moves(u.Dir) {
			if same := pinned.Unit(u.Dir); same != nil && same.Own == c.now.Own {
				return nil // It saw no pin, and so was not evaluated again.
			}
		}
		return c.run()
	})...)
}

// reportDifferences gives one message for each place, however many units meet it.
func (p *planner) reportDifferences(differences []difference) {
	type finding struct {
		what            string
		where           hcl.Range
		follows, lookup bool
	}
	units := map[finding][]string{}
	for _, d := range differences {
		if key := (finding{d.what, d.where, d.follows, d.lookup}); !slices.Contains(units[key], d.unit.Dir) {
			units[key] = append(units[key], d.unit.Dir)
		}
	}
	for found, dirs := range units {
		if found.follows {
			p.report(diag.Warnf("path-follows", "A path that reaches Terraform follows the move",
				"In %s, %s leads to the same file by its new path. If the path itself is stored, the next plan shows that.", term.Some(dirs, 1), found.what).At(found.where))
			continue
		}
		remedy := "Write it so that it does not depend on the unit's directory"
		if found.lookup {
			remedy = "Replace the lookup with tfrewire convert"
		}
		p.report(diag.Errorf("value-changes", "The move would change a value",
			"In %s, the move would change %s, and no repair keeps it. %s, and run relocate again.", term.Some(dirs, 1), found.what, remedy).At(found.where))
	}
}

// checkUnique refuses a new state key that another unit has, with its pin or without.
func (p *planner) checkUnique(result outcome) {
	owners := map[string][]*graph.Unit{}
	for _, u := range slices.Concat(result.pinned.Roots, result.final.Roots) {
		if !u.Stateless && u.Stack == "" {
			owners[u.Location.Key] = append(owners[u.Location.Key], u)
		}
	}
	for _, move := range p.result.Moves {
		was, next := result.pinned.Unit(move.To), result.final.Unit(move.To)
		for _, u := range []*graph.Unit{was, next} {
			i := slices.IndexFunc(owners[u.Location.Key], func(other *graph.Unit) bool { return other.Dir != u.Dir && other.Location.Same(u.Location) })
			if u.Stateless || i < 0 {
				continue
			}
			problem := diag.Errorf("shared-state", "Two units would share a state", "%s and %s would both use %s. Give each a key of its own, and run relocate again.",
				move.To, owners[u.Location.Key][i].Dir, u.Location)
			if u.Location == was.Location {
				problem = diag.Warnf("shared-state", "Two units share a state", "%s and %s both use %s, as they did before the move. Give each a key of its own.",
					move.To, owners[u.Location.Key][i].Dir, u.Location)
			}
			p.report(problem.In(p.graph.Unit(move.From).Own.File.Path, 0))
		}
	}
}

func (p *planner) configFile() string { return cmp.Or(p.options.ConfigFile, config.FileName) }
