package verify

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/roots"
)

// A unit that was adopted since the base is compared with its plain root, which the engine alone plans.

// pairAdopted gives each new unit the run of a plain root that it has taken over, if there is one.
func (c *change) pairAdopted(pairs []*pair) {
	added := slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return p.base != nil || p.original != "" })
	if len(added) == 0 {
		return
	}
	// A unit whose record cannot be read is still found by its state.
	moves, _ := pins.History(c.head.graph.Tree)
	var known []string
	for _, p := range added {
		if p.head.Adopted() {
			known = slices.Concat(known, moves[p.head.Dir], []string{p.head.ModuleDir()})
		}
	}
	plain := c.base.graph.PlainRoots(c.runSettings(), known...)
	for _, p := range added {
		trail := history(moves).trail(p.head)
		if p.run = runOf(p.head, trail, plain); p.run != nil {
			p.base = c.base.graph.Evaluate(*p.run)
			continue
		}
		for _, root := range plain {
			if root.Dir == p.head.ModuleDir() || slices.Contains(trail, root.Dir) {
				p.unexplained = root.Unexplained
			}
		}
	}
}

// runSettings gives the adopt blocks of the work tree, and after a move those of the base that it lacks, since a move
// renames the roots that a block names.
func (c *change) runSettings() *config.Config {
	settings := *c.head.graph.Options.Config
	if !slices.ContainsFunc(c.paths, isRecord) {
		return &settings
	}
	name := c.head.graph.Options.ConfigPath()
	src, readErr := c.base.graph.Tree.Read(name)
	former, parseErr := config.Parse(name, src)
	if errors.Join(readErr, parseErr) != nil {
		return &settings
	}
	dropped := slices.DeleteFunc(former.Adopts, func(was config.Adopt) bool {
		return slices.ContainsFunc(settings.Adopts, func(is config.Adopt) bool { return is.Roots == was.Roots })
	})
	// A later block wins.
	settings.Adopts = slices.Concat(dropped, settings.Adopts)
	return &settings
}

// runOf finds a unit's run by the directories that the unit has had, or else by its state.
func runOf(u *graph.Unit, trail []string, plain []roots.Root) *roots.Run {
	var sameState *roots.Run
	for _, root := range plain {
		for i, run := range root.Runs {
			if slices.Contains(trail, run.Dir) {
				return &root.Runs[i]
			}
			if !u.Stateless && u.Location.Same(run.Location) {
				sameState = &root.Runs[i]
			}
		}
	}
	return sameState
}

// planRoot plans a plain root as its run does, with the engine that its unit uses.
func (v *verifier) planRoot(ctx context.Context, workdir *scratch.Workdir, p *pair, refresh bool) (*savedPlan, error) {
	if err := v.base.show(ctx, workdir); err != nil {
		return nil, err
	}
	args, env := p.base.VariableFlags(v.Graph.Options.VarFlags)
	ofRun := p.run.Environment()
	for _, name := range slices.Sorted(maps.Keys(ofRun)) {
		env = slices.Insert(env, 0, name+"="+ofRun[name])
	}
	env = slices.Concat(env, v.collectLess(), v.borrowProviders(ctx, workdir, v.head, p.head))
	run := func(ctx context.Context, arguments ...string) (tool.Result, error) {
		command := tool.Command{Engine: engineOf(p.head), Args: arguments, Env: env, Accept: []int{2}}
		return workdir.Terraform(ctx, p.run.Root, command)
	}
	initArguments := append([]string{"init", "-input=false", "-no-color"}, p.run.InitArguments()...)
	if _, err := run(ctx, initArguments...); err != nil {
		return nil, v.base.cannotPlan(err)
	}
	saved := newSavedPlan(workdir, v.base, p.base)
	saved.show = func(ctx context.Context) (tool.Result, error) { return run(ctx, "show", "-json", saved.file) }
	arguments := slices.Concat([]string{"plan"}, p.run.PlanArguments(), planArguments(saved.file, refresh), args)
	printed, err := run(ctx, arguments...)
	if err != nil {
		saved.remove()
		return nil, v.base.cannotPlan(err)
	}
	return saved, saved.open(printed)
}

// engineOf gives a unit's terraform_binary, or "".
func engineOf(u *graph.Unit) string {
	for _, layer := range slices.Backward(u.Own.Layers()) {
		name := eval.Text(layer.Attribute(layer.File.Body(), "terraform_binary"))
		if name != "" && eval.KnownText(name) {
			return name
		}
	}
	return ""
}

// shareUnitState gives an adopted unit the state in its cache, if it has been applied there. Its root does not see
// that one.
func (v *verifier) shareUnitState(p *pair) {
	name, found := cachedStates(v.Checkout.Tree, p.head, p.head.Dir)
	p.cachedStates = found
	if len(found) == 1 {
		v.head.version.Files[path.Join(p.head.Dir, name)] = found[0]
	}
}
