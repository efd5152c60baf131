package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// blockFacts is what holds for a block in every unit that reaches it.
type blockFacts struct {
	bridge *bridge.Bridge
	used   bool
}

// walk finds the lookups that a root reaches. It follows only the calls that lead to one.
func (g *Graph) walk(u *Unit) {
	if u.Root != nil {
		g.visit(u, u.Root)
	} else if additions := g.Loader.LoadFor(u.Unit, u.Dir); len(additions.Lookups)+len(additions.TFELookups) > 0 {
		// The module cannot be read, but the unit's own lookups can still be listed.
		run := &module.Run{Loader: g.Loader, Dir: u.Dir, Vars: u.Vars, Workspace: u.Backend.Workspace}
		g.visit(u, run.Root(additions))
	}
}

func (g *Graph) visit(u *Unit, in *module.Instance) {
	for _, block := range in.Module.Lookups {
		u.Reaches = append(u.Reaches, g.reach(u, in, block))
	}
	for _, block := range in.Module.TFELookups {
		u.TFEReaches = append(u.TFEReaches, g.reachTFE(u, in, block))
	}
	for _, call := range in.Module.Calls {
		if !g.holds[call.Dir] {
			continue
		}
		children := in.Children(call)
		if children.Err != nil && !slices.ContainsFunc(u.Cut, func(cut Cut) bool { return cut.Call == call }) {
			u.Cut = append(u.Cut, Cut{call, children.Err})
		}
		if children.Err == nil && len(children.Instances) == 0 {
			u.emptyCalls = append(u.emptyCalls, emptyCall{in, call})
		}
		for _, child := range children.Instances {
			g.visit(u, child)
		}
	}
}

func (g *Graph) reach(u *Unit, in *module.Instance, block *module.Item) *Reach {
	facts := g.facts.Get(block, func() blockFacts {
		return blockFacts{bridge.Find(in.Module, block), len(in.Module.LookupUses(block.Name)) > 0}
	})
	r := &Reach{Unit: u, Instance: in, Block: block, Bridge: facts.bridge, Used: facts.used || !u.Inspected()}
	r.Keep = g.Options.Config.KeepFor(r.Site(), u.Dir)
	r.Converted = r.Bridge != nil && slices.ContainsFunc(r.Bridge.Gate, in.Fed) && !g.fedFromOutside(u)
	instances, err := in.Expand(r.Repetition())
	if err != nil {
		r.Problem = Problemf(Limit, "The block cannot be expanded: %v. Split it, or keep it.", err)
	}
	for _, each := range instances {
		r.Lookups = append(r.Lookups, g.locate(r, each))
	}
	return r
}

// fedFromOutside reports whether this run's own environment or flags set a bridge's variable. That converts
// nothing, since the next run may lack them.
func (g *Graph) fedFromOutside(u *Unit) bool {
	for name, assignment := range u.Vars.Set {
		_, ambient := g.Options.Env[assignment.Source]
		flagged := slices.ContainsFunc(g.Options.VarFlags, func(flag string) bool {
			return strings.HasPrefix(flag, "-var="+name+"=") || flag == "-var-file="+g.Tree.Abs(assignment.Source)
		})
		if (ambient || flagged) && u.Inspected() {
			variable := u.Module.Variables()[name]
			if variable != nil && variable.Attr("default") != nil && bridge.Owns(u.Module, name, g.Loader.Load) {
				return true
			}
		}
	}
	return false
}

func (g *Graph) locate(r *Reach, each module.Each) *Lookup {
	attr := func(name string) cty.Value { return r.Instance.Eval(r.Block.Expr(name), each) }
	config := backend.Config{Type: eval.Text(attr("backend")), Settings: attr("config"), Dir: r.Instance.Run.StartDir(),
		Workspace: cmp.Or(eval.Text(attr("workspace")), eval.Text(attr("environment")))}
	config.Env = r.Unit.BackendEnvironment()
	lookup := &Lookup{Reach: r, Each: each}
	_, lookup.relative = config.RelativeFile()
	var supported bool
	lookup.Location, supported = backend.Locate(g.Tree, config)
	switch {
	case !eval.KnownText(each.Key):
		lookup.Problem = unknown(lookup, "The block's instances depend", eval.Origins(cty.StringVal(each.Key)))
	case !eval.KnownText(config.Type):
		lookup.Problem = unknown(lookup, "The backend depends", eval.Origins(cty.StringVal(config.Type)))
	case !supported:
		lookup.Problem = Problemf(UnsupportedBackend,
			"tfrewire does not know which settings identify a state in the %q backend. "+
				"Name the producer in the config.",
			config.Type).WithConfig(producerLines(lookup, ""))
	}
	return lookup
}

// unknown is the problem of a lookup that needs values which are not known offline.
func unknown(lookup *Lookup, subject string, origins eval.OriginList) *Problem {
	if slices.ContainsFunc(origins, eval.Origin.FromState) {
		return Problemf(UnknownLocation,
			"%s on another lookup's output (%s), which only the state knows. Name the producer in the config.",
			subject, origins).WithConfig(producerLines(lookup, ""))
	}
	problem := Problemf(UnknownLocation,
		"%s on %s, which is not known offline. Give the value in the environment, with --var or in the config, "+
			"or name the producer there.",
		subject, origins).WithConfig(cmp.Or(valueLines(origins), producerLines(lookup, "")))
	problem.unknowns = origins
	return problem
}
