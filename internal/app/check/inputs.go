package check

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// inputs finds the variables that a unit needs and does not set.
func (c *checker) inputs(units []*graph.Unit) {
	peers := map[string][]*graph.Unit{}
	for _, u := range units {
		peers[u.ModuleDir()] = append(peers[u.ModuleDir()], u)
	}
	for _, u := range units {
		if _, unreadInputs := eval.Fields(u.Inputs); !readable(u) || !unreadInputs.IsNull() {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(u.Module.Variables())) {
			if _, set := u.Vars.Set[name]; !set && u.Module.Variables()[name].Required() {
				c.missingInput(u, u.Module.Variables()[name], peers[u.ModuleDir()])
			}
		}
		c.halfFedBridges(u)
	}
}

// missingInput weighs the signs that a run supplies the variable. None excuses one that tfrewire wrote.
func (c *checker) missingInput(u *graph.Unit, variable *module.Item, peers []*graph.Unit) {
	name := variable.Name
	message := diag.Errorf(MissingInput, "No value for var."+name,
		"%s requires it, and the unit does not set it.", u.ModuleDir()).At(inputsOf(u))
	peer := slices.IndexFunc(peers, func(other *graph.Unit) bool { return other.Vars.Set[name].Source == "inputs" })
	message.Detail += " Add it to inputs"
	if peer >= 0 {
		message.Detail += ", as " + peers[peer].Dir + " does"
	}
	if bridge.Owns(u.Module, name, c.graph.Loader.Load) {
		message.Detail += ", from a dependency block."
		c.addUnit(u, "var."+name, message)
		return
	}
	if c.outside == nil {
		c.outside = findOutsideValues(c.graph)
	}
	switch supplied := c.outside.supplies(u, name); {
	case supplied && peer < 0:
		return
	case supplied || !u.Vars.Rest.IsNull() || variable.Source("sensitive") == "true":
		message.Severity = diag.Warning
	}
	message.Detail += ". If each run supplies it, say so with a values block in the config, " +
		"or accept it in the baseline."
	absent := slices.DeleteFunc(slices.Clone(u.Vars.Files), func(file string) bool {
		return c.graph.Tree.Stat(file) != tree.Missing
	})
	c.addUnit(u, "var."+name, message, absent...)
}

func inputsOf(u *graph.Unit) hcl.Range {
	if attr := u.Own.File.Body().Attributes["inputs"]; attr != nil {
		return attr.SrcRange
	}
	return hcl.Range{Filename: u.Own.File.Path}
}

// halfFedBridges finds a unit that switches a block off with one variable, and so reads null from the others.
func (c *checker) halfFedBridges(u *graph.Unit) {
	for _, r := range u.Reaches {
		if !r.Converted {
			continue
		}
		for _, slot := range r.Bridge.Slots {
			if value, err := r.Instance.Var(slot.Variable); err == nil && value.IsNull() {
				name := r.Instance.Address() + "var." + slot.Variable
				c.addUnit(u, name, diag.Errorf(MissingInput, "No value for "+name,
					"The unit sets another variable of the bridge of %s, which switches the lookup off, "+
						"so this one reads as null. Set all of them.", r.Address()).At(inputsOf(u)))
			}
		}
	}
}
