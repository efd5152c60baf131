package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// modules checks each module once for each form in which it runs, or as it is when no unit runs it.
func (c *checker) modules() {
	seen, run := map[*module.Module]bool{}, map[string]bool{}
	chains, origins := chains{}, &origins{loader: c.graph.Loader, memo: map[originKey]string{}}
	visit := func(m *module.Module, root bool) {
		if seen[m] {
			return
		}
		seen[m] = true
		if c.parses(m) {
			c.calls(m)
			c.removedLookups(m)
			c.providers(m, origins)
			c.chain(m, chains, root)
		}
	}
	for _, u := range c.graph.Roots {
		run[u.ModuleDir()] = true
		if u.Inspected() && !u.Excluded && u.Broken == nil {
			visit(u.Module, true)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(c.graph.Modules)) {
		if m := c.graph.Modules[dir]; !run[dir] || len(c.graph.Callers[dir]) > 0 {
			visit(m, false)
		} else {
			c.parses(m)
		}
	}
}

func (c *checker) parses(m *module.Module) bool {
	for _, file := range m.Files {
		if file.Err == nil || file.Shadowed {
			continue
		}
		problem := file.Err.With(diag.Error)
		if file.Origin == module.Generated {
			// The text was rendered with stand-ins for what is not known offline.
			problem.Severity = diag.Warning
		}
		c.addCode(m.Dir, file.Name, problem)
	}
	return m.Broken == nil
}

func (c *checker) calls(m *module.Module) {
	for _, call := range m.Calls {
		if text, ok := syntax.Literal(call.Expr("source")); ok && call.Dir == "" && source.IsLocal(text) {
			target := c.graph.Tree.Join(m.Dir, text)
			c.addCode(m.Dir, "module."+call.Name, diag.Errorf(DanglingPath, "Dangling path in module."+call.Name,
				"It leads to %s, which is not a directory. Correct the path.", target).At(call.Range()), target)
		}
	}
	for _, fault := range m.CallFaults(c.graph.Loader) {
		message := diag.Errorf(UnknownArgument, fault.What, "Remove the argument, or declare the variable.")
		if fault.Missing {
			message = diag.Errorf(MissingInput, fault.What,
				"Pass it, from a variable that the unit sets if it comes from another unit.")
		}
		c.addCode(m.Dir, fault.What, message.At(fault.Where))
	}
}

// removedLookups finds what a branch from before a conversion leaves when it is merged after it.
func (c *checker) removedLookups(m *module.Module) {
	for _, use := range m.Uses("data", module.RemoteState) {
		name := "data." + module.RemoteState + "." + use.Name(2)
		if m.Resources()[name] == nil && !use.File.Shadowed {
			c.addCode(m.Dir, name, diag.Errorf(RemovedLookup, "No block for "+name,
				"If the lookup was converted, read the variable that replaced it, "+
					"or add one and set it from a dependency block.").At(use.Expr.SrcRange))
		}
	}
}

// chains holds the longest run of calls below each module, by directory. A nil entry is still being followed.
type chains map[string]*[]*module.Call

func (c *checker) chain(m *module.Module, known chains, root bool) {
	longest := c.longest(m, known)
	if !root || len(longest) <= c.options.MaxDepth {
		return
	}
	names := make([]string, len(longest))
	for i, call := range longest {
		names[i] = "module." + call.Name
	}
	c.addCode(m.Dir, "", diag.Warnf(LongChain, "A long chain of modules",
		"%s is %d calls deep, and a value from another unit must be passed down each. "+
			"Call the inner modules from higher up, or raise --max-depth.",
		strings.Join(names, "."), len(longest)).At(longest[0].Range()))
}

func (c *checker) longest(m *module.Module, known chains) (longest []*module.Call) {
	for _, call := range m.Calls {
		below, seen := known[call.Dir]
		if !seen {
			below = new([]*module.Call)
			known[call.Dir] = nil
			if call.Dir != "" {
				*below = c.longest(c.graph.Loader.Load(call.Dir), known)
			}
			known[call.Dir] = below
		}
		if below == nil {
			c.addCode(m.Dir, "module."+call.Name, diag.Errorf(Cycle, "Modules call each other",
				"module.%s calls %s, which leads back here. Remove one of the calls.",
				call.Name, call.Dir).At(call.Range()))
		} else if len(*below) >= len(longest) {
			longest = append([]*module.Call{call}, *below...)
		}
	}
	return longest
}
