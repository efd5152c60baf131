package convert

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// Forward says which outputs of nested modules are re-exported.
type Forward string

// The choices. ForwardAll includes ForwardNeeded.
const (
	ForwardNone   Forward = ""
	ForwardNeeded Forward = "needed"
	ForwardAll    Forward = "all"
)

// nestedOutput gives the calls down to the one nested module that declares an output.
func (x *index) nestedOutput(m *module.Module, name string) ([]graph.CallSite, bool) {
	var routes [][]graph.CallSite
	visits := 0
	var search func(from *module.Module, route []graph.CallSite)
	search = func(from *module.Module, route []graph.CallSite) {
		for _, call := range from.Calls {
			visits++
			if call.Dir == "" || call.Repeated() || len(route) > module.MaxCallDepth || visits > module.MaxInstances {
				continue
			}
			child := x.graph.Loader.Load(call.Dir)
			longer := append(slices.Clip(route), graph.CallSite{Module: from, Call: call})
			if output := child.Outputs()[name]; output == nil {
				search(child, longer)
			} else if !output.Ephemeral() {
				routes = append(routes, longer)
			}
		}
	}
	search(m, nil)
	if len(routes) != 1 {
		return nil, false
	}
	return routes[0], true
}

func callNames(route []graph.CallSite) []string {
	names := make([]string, len(route))
	for i, caller := range route {
		names[i] = caller.Call.Name
	}
	return names
}

// forwarder adds outputs, each once.
type forwarder struct {
	index *index
	draft *draft.Draft
	added map[variableName]bool
	notes diag.List
}

// forwarded is what a re-exported output takes from the original.
type forwarded struct {
	description string
	sensitive   bool
}

func (x *index) forwarded(m *module.Module, name string) forwarded {
	description, _ := syntax.Literal(m.Outputs()[name].Expr("description"))
	return forwarded{description, sensitivity{x.graph, map[hclsyntax.Expression]bool{}}.output(m, name)}
}

func (f *forwarder) canAddOutput(caller graph.CallSite) bool {
	dir := caller.Module.Dir
	if source.Mounted(dir) || caller.Module.Broken != nil || caller.Call.Decls[0].File.Origin != module.Own {
		return false
	}
	return f.index.mayEdit(f.index.modules.FileFor(dir, "output"))
}

// add exports, as name, the output inner of a call.
func (f *forwarder) add(caller graph.CallSite, name, inner string, original forwarded) {
	dir := caller.Module.Dir
	if f.added[variableName{dir, name}] {
		return
	}
	f.added[variableName{dir, name}] = true
	f.index.modules.AddOutput(f.draft, dir, emit.Output{
		Name:        name,
		Description: original.description,
		Value:       exportOf(caller.Call, inner),
		Sensitive:   original.sensitive,
	})
	for _, u := range f.index.runners[dir] {
		if u.Role == graph.Terragrunt {
			warning := diag.Warnf("apply-first", "Apply a producer first",
				"%s has new outputs, which its plan will show. Apply it before you plan the units that read them.",
				u.Dir)
			f.notes = append(f.notes, warning.In(u.Own.File.Path, 0))
		}
	}
}

// code names the outputs that were added.
func (f *forwarder) code() compare.Code {
	code := compare.Code{}
	for output := range f.added {
		code.Add(output.dir, compare.Output(output.name))
	}
	return code
}

func exportOf(call *module.Call, output string) string {
	switch call.Repetition().Repeat {
	case module.Count:
		return fmt.Sprintf("module.%s[*].%s", call.Name, output)
	case module.ForEach:
		return fmt.Sprintf("{ for key, instance in module.%s : key => instance.%s }", call.Name, output)
	default:
		// A call that lifecycle { enabled } switches off is null.
		if call.Switched() {
			return fmt.Sprintf("one(module.%s[*].%s)", call.Name, output)
		}
		return fmt.Sprintf("module.%s.%s", call.Name, output)
	}
}

// forwardNeeded re-exports the outputs that lookups in scope read and that only a nested module declares.
func (v *Verdicts) forwardNeeded(d *draft.Draft) (diag.List, compare.Code) {
	f := &forwarder{index: v.index, draft: d, added: map[variableName]bool{}}
	for _, r := range v.index.reaches {
		if v.problems[r] == nil || v.problems[r].Reason != MissingOutput || !v.index.reachInScope(r) {
			continue
		}
		for _, name := range v.index.missingOutputs(r) {
			for _, lookup := range r.Lookups {
				route, ok := v.index.nestedOutput(lookup.Producer.Module, name)
				if !ok || slices.ContainsFunc(route, func(caller graph.CallSite) bool {
					return !f.canAddOutput(caller)
				}) {
					continue
				}
				for _, caller := range route {
					declaring := v.index.graph.Loader.Load(route[len(route)-1].Call.Dir)
					f.add(caller, name, name, v.index.forwarded(declaring, name))
				}
			}
		}
	}
	return f.notes, f.code()
}

// forwardAll re-exports every output of the given modules from all the modules above them.
func (x *index) forwardAll(d *draft.Draft, dirs []string) (diag.List, compare.Code) {
	f := &forwarder{index: x, draft: d, added: map[variableName]bool{}}
	raised := map[variableName]bool{}
	var raise func(dir, name string, original forwarded, depth int)
	raise = func(dir, name string, original forwarded, depth int) {
		if raised[variableName{dir, name}] || depth > module.MaxCallDepth {
			return
		}
		raised[variableName{dir, name}] = true
		for _, caller := range x.graph.Callers[dir] {
			if f.canAddOutput(caller) {
				raise(caller.Module.Dir, f.export(caller, name, original), original, depth+1)
			}
		}
	}
	for _, dir := range dirs {
		outputs := x.modules.Variants(dir)[0].Outputs()
		for _, name := range slices.Sorted(maps.Keys(outputs)) {
			// No state stores an ephemeral value, and a unit's own module may not export one.
			if !outputs[name].Ephemeral() {
				raise(dir, name, x.forwarded(x.modules.Variants(dir)[0], name), 0)
			}
		}
	}
	return f.notes, f.code()
}

// export gives the name under which a module exports an output of its call, adding one if there is none.
func (f *forwarder) export(caller graph.CallSite, inner string, original forwarded) string {
	outputs := caller.Module.Outputs()
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if outputs[name].Source("value") == exportOf(caller.Call, inner) {
			return name
		}
	}
	taken := func(name string) bool { return outputs[name] != nil || f.added[variableName{caller.Module.Dir, name}] }
	name := spell.FreeName(taken, inner, joined(identifier(caller.Call.Name, "module"), inner))
	f.add(caller, name, inner, original)
	return name
}
