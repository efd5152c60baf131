package convert

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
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
func (a *Analysis) nestedOutput(m *module.Module, name string) ([]graph.CallSite, bool) {
	var routes [][]graph.CallSite
	visits := 0
	var search func(from *module.Module, route []graph.CallSite)
	search = func(from *module.Module, route []graph.CallSite) {
		for _, call := range from.Calls {
			if visits++; call.Dir == "" || call.Repeated() || len(route) > module.MaxCallDepth || visits > module.MaxInstances {
				continue
			}
			child, longer := a.graph.Loader.Load(call.Dir), append(slices.Clip(route), graph.CallSite{Module: from, Call: call})
			if child.Outputs()[name] != nil {
				routes = append(routes, longer)
			} else {
				search(child, longer)
			}
		}
	}
	if search(m, nil); len(routes) != 1 {
		return nil, false
	}
	return routes[0], true
}

func callNames(route []graph.CallSite) []string {
	names := make([]string, len(route))
	for i, site := range route {
		names[i] = site.Call.Name
	}
	return names
}

// forwarder adds outputs, each once.
type forwarder struct {
	*Analysis
	added map[variable]bool
	notes diag.List
}

// forwarded is what a re-exported output takes from the original.
type forwarded struct {
	description string
	sensitive   bool
}

func (a *Analysis) forwarded(m *module.Module, name string) forwarded {
	description, _ := syntax.Literal(m.Outputs()[name].Expr("description"))
	return forwarded{description, sensitivity{a.graph, map[hclsyntax.Expression]bool{}}.output(m, name)}
}

func (f *forwarder) canAddOutput(site graph.CallSite) bool {
	dir := site.Module.Dir
	return !graph.Pinned(dir) && site.Module.Broken == nil && site.Call.Decls[0].File.Origin == module.Own && f.cannotWrite(f.fileFor(dir, "output")) == nil
}

// add exports, as name, the output inner of a call.
func (f *forwarder) add(site graph.CallSite, name, inner string, original forwarded) {
	dir := site.Module.Dir
	if f.added[variable{dir, name}] {
		return
	}
	f.added[variable{dir, name}] = true
	text := "output " + edit.Quote(name) + " {\n"
	if original.description != "" {
		text += "description = " + edit.Quote(original.description) + "\n"
	}
	text += "value = " + exportOf(site.Call, inner) + "\n"
	if original.sensitive {
		text += "sensitive = true\n"
	}
	f.files.inModule(dir, f.fileFor(dir, "output")).Append(text + "}")
	for _, u := range f.runners[dir] {
		if u.Role == graph.Terragrunt {
			f.notes = append(f.notes, diag.Warnf("apply-first", "Apply a producer first", "%s has new outputs, which its plan will show. Apply it before you plan the units that read them.", u.Dir).In(u.Own.File.Path, 0))
		}
	}
}

func exportOf(call *module.Call, output string) string {
	switch call.Repetition().Repeat {
	case module.Count:
		return fmt.Sprintf("module.%s[*].%s", call.Name, output)
	case module.ForEach:
		return fmt.Sprintf("{ for key, instance in module.%s : key => instance.%s }", call.Name, output)
	default:
		return fmt.Sprintf("module.%s.%s", call.Name, output)
	}
}

// forwardNeeded re-exports the outputs that lookups in scope read and that only a nested module declares.
func (a *Analysis) forwardNeeded() diag.List {
	f := &forwarder{Analysis: a, added: map[variable]bool{}}
	for _, r := range a.reaches {
		if r.problem == nil || r.problem.Reason != graph.MissingOutput || !a.reachInScope(r) {
			continue
		}
		for _, name := range a.missingOutputs(r) {
			for _, lookup := range r.Lookups {
				route, ok := a.nestedOutput(lookup.Producer.Module, name)
				if !ok || slices.ContainsFunc(route, func(site graph.CallSite) bool { return !f.canAddOutput(site) }) {
					continue
				}
				for _, site := range route {
					f.add(site, name, name, a.forwarded(a.graph.Loader.Load(route[len(route)-1].Call.Dir), name))
				}
			}
		}
	}
	return f.notes
}

// forwardAll re-exports every output of the given modules from all the modules above them.
func (a *Analysis) forwardAll(dirs []string) diag.List {
	f := &forwarder{Analysis: a, added: map[variable]bool{}}
	raised := map[variable]bool{}
	var raise func(dir, name string, original forwarded, depth int)
	raise = func(dir, name string, original forwarded, depth int) {
		if raised[variable{dir, name}] || depth > module.MaxCallDepth {
			return
		}
		raised[variable{dir, name}] = true
		for _, site := range a.graph.Callers[dir] {
			if f.canAddOutput(site) {
				raise(site.Module.Dir, f.export(site, name, original), original, depth+1)
			}
		}
	}
	for _, dir := range dirs {
		outputs := a.variants[dir][0].Outputs()
		for _, name := range slices.Sorted(maps.Keys(outputs)) {
			raise(dir, name, a.forwarded(a.variants[dir][0], name), 0)
		}
	}
	return f.notes
}

// export gives the name under which a module exports an output of its call, adding one if there is none.
func (f *forwarder) export(site graph.CallSite, inner string, original forwarded) string {
	outputs := site.Module.Outputs()
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if outputs[name].Source("value") == exportOf(site.Call, inner) {
			return name
		}
	}
	name := firstFree(func(name string) bool { return outputs[name] != nil || f.added[variable{site.Module.Dir, name}] }, inner, joined(identifier(site.Call.Name, "module"), inner))
	f.add(site, name, inner, original)
	return name
}
