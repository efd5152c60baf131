package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// variables compares what the module receives, from inputs, var files and the environment.
func (r *root) variables() {
	was, now := r.was.Vars, r.now.Vars
	for _, name := range r.changedVariables() {
		mended := r.expect.Mends && slices.Contains(r.declared.Inputs, name)
		if r.receives(name) && !r.pruned(name) && !mended && !r.resupplied(name) && !r.sameTextByAnotherWay(name) {
			r.variableDiffers(name, was.Set[name], now.Set[name])
		}
	}
	if !r.data().Same(was.Rest, now.Rest) {
		r.differ(OfVariable, "the inputs that come from "+eval.Origins(was.Rest, now.Rest).String(), hcl.Range{})
	}
	for _, name := range r.declared.Inputs {
		if _, set := now.Set[name]; !set {
			r.differ(OfVariable, "nothing that sets the new variable "+name, hcl.Range{})
		}
	}
	r.prunedFlags()
	r.declarations()
}

// changedVariables lists the variables that have another value, and the new ones that the step does not declare.
func (r *root) changedVariables() []string {
	if r.keepsSettings() {
		return nil
	}
	was, now := r.was.Vars, r.now.Vars
	matcher := r.data()
	var changed []string
	for name, before := range was.Set {
		after, set := now.Set[name]
		// In the environment a list is text, and from a var file it is a list.
		if !set || before.AsText != after.AsText || !matcher.Same(before.Value, after.Value) {
			changed = append(changed, name)
		}
	}
	for name := range now.Set {
		if _, set := was.Set[name]; !set && !slices.Contains(r.declared.Inputs, name) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// receives reports whether an input may reach the module. Terraform ignores those that it has no variable for, and
// a shared root commonly gives every unit far more than each uses.
func (r *root) receives(name string) bool {
	if r.was.Inspected() && r.now.Inspected() {
		return r.was.Module.Variables()[name] != nil || r.now.Module.Variables()[name] != nil
	}
	// With inputs = merge(include.root.locals, ...) the table of pins becomes an input, which no module declares.
	return !pins.IsTable(name)
}

func (r *root) variableDiffers(name string, before, after unit.Assignment) {
	for _, from := range []string{before.Source, after.Source} {
		if from != "" && from != unit.FromInputs {
			what := fmt.Sprintf("the variable %s, from %s", name, cmp.Or(before.Source, from))
			r.valueDiffers(string(Variable(name)), OfVariable, "", what, hcl.Range{})
			return
		}
	}
	r.valueDiffers(InputName(name), OfInput, name, "the input "+name, inputRange(r.was, name))
}

// declarations checks the variables that the module gains or comes to require.
func (r *root) declarations() {
	if !r.was.Inspected() || !r.now.Inspected() || r.was.Module == r.now.Module {
		return
	}
	if r.declared.Ref == "" && len(r.expect.Code[r.was.ModuleDir()]) == 0 {
		// The step declares no change to this module's variables, and the module is held to that.
		return
	}
	variables := r.now.Module.Variables()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		old := r.was.Module.Variables()[name]
		_, wasSet := r.was.Vars.Set[name]
		_, isSet := r.now.Vars.Set[name]
		switch {
		case old == nil && wasSet && !r.resupplied(name):
			// A root's input that no module used silently fills a new variable of its name.
			r.differ(OfVariable, "whether it sets var."+name+", since it has an input of that name", hcl.Range{})
		case !isSet && variables[name].Required() && !old.Required():
			r.differ(OfValidity, "var."+name+" to be required, which it does not set", hcl.Range{})
		}
	}
}

// inputRange finds where an input is set, or else the inputs of the strongest file that gives it.
func inputRange(u *graph.Unit, name string) hcl.Range {
	var where hcl.Range
	for _, layer := range u.Own.Layers() {
		attr, ok := layer.File.Body().Attributes["inputs"]
		if !ok || eval.Field(layer.Eval(attr.Expr), name).IsNull() {
			continue
		}
		where = attr.SrcRange
		if item := syntax.Entry(attr.Expr, name); item != nil {
			where = item.KeyExpr.Range()
		}
	}
	return where
}
