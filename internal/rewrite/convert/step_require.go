package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// variableName names one variable of one module.
type variableName struct{ dir, name string }

// settleVariables makes the sites' variables required, and then those above that feed them. A module that
// held a variable only for a shared block's gate loses it.
func (c *contraction) settleVariables(sites []*site) {
	seen := map[variableName]bool{}
	for _, s := range sites {
		for _, dir := range s.homes() {
			for _, read := range s.slots {
				if v := (variableName{dir, read.Variable}); c.index.stillRead(s, read, dir) {
					c.require(v, seen, s, true)
				} else {
					c.dropVariable(v, seen)
				}
			}
		}
	}
}

func (x *index) stillRead(s *site, read *slot, dir string) bool {
	return slices.ContainsFunc(s.members, func(m *member) bool {
		return m.module.Dir == dir && m.bridge != nil && slices.Contains(m.bridge.Slots, read.Slot)
	})
}

// editVariable visits the block of a generated variable.
func (c *contraction) editVariable(v variableName, visit func(*edit.Doc, *hclsyntax.Block)) {
	declared := c.index.modules.Variants(v.dir)[0].Variables()[v.name]
	if declared != nil && c.index.cannotEdit(declared.Decls[0].File) == nil {
		doc := emit.Open(c.draft, declared.Decls[0].File)
		doc.DropIfEmpty = !c.index.modules.Linked(doc.Path) && c.hasOtherFile(doc.Path)
		for _, block := range syntax.Blocks(doc.Body(), "variable", v.name) {
			visit(doc, block)
		}
	}
}

// require drops a variable's default, if every unit and call gives it a value. It reports whether null can
// still come down from above. A variable that is read, and not just passed on, then refuses it. origin is the
// site that it serves, or nil for one in another repository.
func (c *contraction) require(v variableName, seen map[variableName]bool, origin *site, read bool) bool {
	if nullable, done := seen[v]; done {
		return nullable
	}
	c.settled.Add(v.dir, compare.Variable(v.name))
	if seen[v] = slices.ContainsFunc(c.index.graph.Callers[v.dir], func(caller graph.CallSite) bool {
		return caller.Call.Attr(v.name) == nil
	}); seen[v] {
		return true
	}
	nullable := false
	c.index.eachFeeder(v, func(caller graph.CallSite, from variableName) {
		// vpc_id = try(var.vpc_id[each.key], null) keeps its try while some instance is sent no value.
		guarded := bridge.WithoutTry(caller.Call.Expr(v.name)) != nil &&
			(origin == nil || c.index.someInstanceMisses(caller, origin))
		c.index.eachCallBlock(c.draft, caller.Module.Dir, caller.Call, func(doc *edit.Doc, block *hclsyntax.Block) {
			if attr, ok := block.Body.Attributes[v.name]; ok && bridge.WithoutTry(attr.Expr) != nil && !guarded {
				doc.Replace(attr.Expr.Range(), doc.Text(bridge.WithoutTry(attr.Expr).Range()))
			}
		})
		nullable = c.require(from, seen, origin, false) || guarded || nullable
	})
	if i := slices.IndexFunc(c.index.runners[v.dir], func(u *graph.Unit) bool { return !u.Root.Fed(v.name) }); i >= 0 {
		c.noteOptional(v, c.index.runners[v.dir][i])
		seen[v] = true
		return true
	}
	c.editVariable(v, func(doc *edit.Doc, block *hclsyntax.Block) {
		switch fallback, ok := block.Body.Attributes["default"]; {
		case !ok || !syntax.IsNull(fallback.Expr):
		case nullable && read && block.Body.Attributes["nullable"] == nil && c.index.allowsOptional(origin):
			doc.Replace(fallback.SrcRange, "nullable = false")
		default:
			doc.Remove(fallback.SrcRange)
		}
	})
	seen[v] = nullable
	return nullable
}

// someInstanceMisses reports whether, in some unit, an instance of a call does not lead to a site. No value is
// sent for that one, so the call must go on asking whether there is any.
func (x *index) someInstanceMisses(call graph.CallSite, s *site) bool {
	leads, above := map[*module.Instance]bool{}, x.graph.Above(call.Module.Dir)
	for _, r := range s.reaches {
		for in := r.Instance; in != nil; in = in.Parent {
			leads[in] = true
		}
	}
	var misses func(in *module.Instance) bool
	misses = func(in *module.Instance) bool {
		if in.Module.Dir == call.Module.Dir {
			return slices.ContainsFunc(childrenOf(in, call.Call), func(child *module.Instance) bool {
				return !leads[child]
			})
		}
		return slices.ContainsFunc(in.Module.Calls, func(next *module.Call) bool {
			return slices.Contains(above, next.Dir) && slices.ContainsFunc(in.Children(next).Instances, misses)
		})
	}
	return slices.ContainsFunc(above, func(dir string) bool {
		return slices.ContainsFunc(x.runners[dir], func(u *graph.Unit) bool { return misses(u.Root) })
	})
}

// noteOptional warns of a variable that a unit leaves null because the call that needs it has no instances there.
func (c *contraction) noteOptional(v variableName, u *graph.Unit) {
	if declared := c.index.modules.Variants(v.dir)[0].Variables()[v.name]; declared != nil && len(u.Module.Calls) > 0 {
		c.notes = append(c.notes, diag.Warnf("optional-variable", "A variable stays optional",
			"%s does not reach the lookup, and leaves var.%s null. "+
				"If it switches that part of the module on, give it the dependency and the input too.",
			u.Dir, v.name).With(diag.Note).In(declared.Range().Filename, 0))
	}
}

// eachFeeder visits the calls that pass a generated variable of their own module to v.
func (x *index) eachFeeder(v variableName, visit func(graph.CallSite, variableName)) {
	for _, caller := range x.graph.Callers[v.dir] {
		argument := caller.Call.Expr(v.name)
		if argument == nil || x.cannotEdit(caller.Call.Decls[0].File) != nil {
			continue
		}
		name, _ := bridge.PassedVariable(argument)
		if x.onlyPassedOn(caller.Module, name) || x.isOurs(caller.Module, name) {
			visit(caller, variableName{caller.Module.Dir, name})
		}
	}
}

// dropVariable removes a variable that only gates used, and that nothing sets.
func (c *contraction) dropVariable(v variableName, seen map[variableName]bool) {
	used := slices.ContainsFunc(c.index.modules.Variants(v.dir), func(m *module.Module) bool {
		return slices.ContainsFunc(m.Uses("var", v.name), func(use module.Use) bool {
			return use.Block() == nil || syntax.Label(use.Block()) != module.RemoteState
		})
	})
	passed := slices.ContainsFunc(c.index.graph.Callers[v.dir], func(caller graph.CallSite) bool {
		return caller.Call.Attr(v.name) != nil
	})
	if _, done := seen[v]; !done && !used && !passed {
		seen[v] = false
		c.editVariable(v, func(doc *edit.Doc, block *hclsyntax.Block) { doc.Remove(block.Range()) })
	}
}
