package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// variable names one variable of one module.
type variable struct{ dir, name string }

// settleVariables makes the sites' variables required, and then those above that feed them. A module that
// held a variable only for a shared block's gate loses it.
func (a *Analysis) settleVariables(sites []*site) {
	seen := map[variable]bool{}
	for _, s := range sites {
		for _, dir := range s.homes() {
			for _, read := range s.slots {
				if v := (variable{dir, read.Variable}); a.stillRead(s, read, dir) {
					a.require(v, seen, s, true)
				} else {
					a.dropVariable(v, seen)
				}
			}
		}
	}
}

func (a *Analysis) stillRead(s *site, read *slot, dir string) bool {
	return slices.ContainsFunc(s.members, func(m *member) bool {
		return m.module.Dir == dir && m.bridge != nil && slices.Contains(m.bridge.Slots, read.Slot)
	})
}

// editVariable visits the block of a generated variable.
func (a *Analysis) editVariable(v variable, visit func(*edit.Doc, *hclsyntax.Block)) {
	if declared := a.variants[v.dir][0].Variables()[v.name]; declared != nil && a.cannotEdit(declared.Decls[0].File) == nil {
		doc := a.files.open(declared.Decls[0].File)
		doc.DropIfEmpty = !a.linked[doc.Path] && a.hasOtherFile(doc.Path)
		for _, block := range syntax.Blocks(doc.Body(), "variable", v.name) {
			visit(doc, block)
		}
	}
}

// require drops a variable's default, if every unit and call gives it a value. It reports whether null can
// still come down from above. A variable that is read, and not just passed on, then refuses it. origin is the
// site that it serves, or nil for one in another repository.
func (a *Analysis) require(v variable, seen map[variable]bool, origin *site, read bool) bool {
	if nullable, done := seen[v]; done {
		return nullable
	}
	if seen[v] = slices.ContainsFunc(a.graph.Callers[v.dir], func(site graph.CallSite) bool { return site.Call.Attr(v.name) == nil }); seen[v] {
		return true
	}
	nullable := false
	a.eachFeeder(v, func(site graph.CallSite, from variable) {
		guarded := withoutTry(site.Call.Expr(v.name)) != nil && (origin == nil || a.someInstanceMisses(site, origin))
		a.eachCallBlock(site.Module.Dir, site.Call, func(doc *edit.Doc, block *hclsyntax.Block) {
			if attr, ok := block.Body.Attributes[v.name]; ok && withoutTry(attr.Expr) != nil && !guarded {
				doc.Replace(attr.Expr.Range(), doc.Text(withoutTry(attr.Expr).Range()))
			}
		})
		nullable = a.require(from, seen, origin, false) || guarded || nullable
	})
	if i := slices.IndexFunc(a.runners[v.dir], func(u *graph.Unit) bool { return !u.Root.Fed(v.name) }); i >= 0 {
		a.noteOptional(v, a.runners[v.dir][i])
		seen[v] = true
		return true
	}
	a.editVariable(v, func(doc *edit.Doc, block *hclsyntax.Block) {
		switch fallback, ok := block.Body.Attributes["default"]; {
		case !ok || !syntax.IsNull(fallback.Expr):
		case nullable && read && block.Body.Attributes["nullable"] == nil && a.allowsOptional(origin):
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
func (a *Analysis) someInstanceMisses(call graph.CallSite, s *site) bool {
	leads, above := map[*module.Instance]bool{}, a.above(call.Module.Dir)
	for _, r := range s.reaches {
		for in := r.Instance; in != nil; in = in.Parent {
			leads[in] = true
		}
	}
	var misses func(in *module.Instance) bool
	misses = func(in *module.Instance) bool {
		if in.Module.Dir == call.Module.Dir {
			return slices.ContainsFunc(childrenOf(in, call.Call), func(child *module.Instance) bool { return !leads[child] })
		}
		return slices.ContainsFunc(in.Module.Calls, func(next *module.Call) bool {
			return slices.Contains(above, next.Dir) && slices.ContainsFunc(in.Children(next).Instances, misses)
		})
	}
	return slices.ContainsFunc(above, func(dir string) bool {
		return slices.ContainsFunc(a.runners[dir], func(u *graph.Unit) bool { return misses(u.Root) })
	})
}

// noteOptional warns of a variable that a unit leaves null because the call that needs it has no instances there.
func (a *Analysis) noteOptional(v variable, u *graph.Unit) {
	if declared := a.variants[v.dir][0].Variables()[v.name]; declared != nil && len(u.Module.Calls) > 0 {
		a.notes = append(a.notes, diag.Warnf("optional-variable", "A variable stays optional",
			"%s does not reach the lookup, and leaves var.%s null. If it switches that part of the module on, give it the dependency and the input too.",
			u.Dir, v.name).With(diag.Note).In(declared.Range().Filename, 0))
	}
}

// eachFeeder visits the calls that pass a generated variable of their own module to v.
func (a *Analysis) eachFeeder(v variable, visit func(graph.CallSite, variable)) {
	for _, site := range a.graph.Callers[v.dir] {
		argument := site.Call.Expr(v.name)
		if argument == nil || a.cannotEdit(site.Call.Decls[0].File) != nil {
			continue
		}
		name, _ := passedVariable(argument)
		if from := site.Module.Variables()[name]; from != nil && bridge.Described(from.Decls[0].Block) {
			visit(site, variable{site.Module.Dir, name})
		}
	}
}

// dropVariable removes a variable that only gates used, and that nothing sets.
func (a *Analysis) dropVariable(v variable, seen map[variable]bool) {
	used := slices.ContainsFunc(a.variants[v.dir], func(m *module.Module) bool {
		return slices.ContainsFunc(m.Uses("var", v.name), func(use module.Use) bool {
			return use.Block() == nil || syntax.Label(use.Block()) != module.RemoteState
		})
	})
	passed := slices.ContainsFunc(a.graph.Callers[v.dir], func(site graph.CallSite) bool { return site.Call.Attr(v.name) != nil })
	if _, done := seen[v]; !done && !used && !passed {
		seen[v] = false
		a.editVariable(v, func(doc *edit.Doc, block *hclsyntax.Block) { doc.Remove(block.Range()) })
	}
}
