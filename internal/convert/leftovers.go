package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// leftovers reports what only the removed blocks needed. Callers still pass such variables, so they are left for a person.
func (a *Analysis) leftovers(removed []*site) diag.List {
	gone := map[*hclsyntax.Block]bool{}
	var members []*member
	for _, s := range removed {
		for _, m := range s.members {
			for _, decl := range m.block.Decls {
				gone[decl.Block] = true
			}
			members = append(members, m)
		}
	}
	found := slices.Concat(parallel.Map(members, func(m *member) diag.List { return orphans(m, gone) })...)
	for _, m := range members {
		if file := m.block.Decls[0].File; file.Origin == module.Generated {
			found = append(found, diag.Warnf("stale-generated-file", "A generated file may linger",
				"If nothing generates %s any more, Terragrunt leaves the old one. Delete it, or .terragrunt-cache, wherever these units have run.", file.Name).In(file.Host, 0))
		}
	}
	return found
}

// orphans finds the variables and locals that a member's block read, directly or not, and that nothing else does.
func orphans(m *member, gone map[*hclsyntax.Block]bool) diag.List {
	var found diag.List
	dead := map[string]bool{}
	for queue := syntax.RefsIn(m.block.Decls[0].Block); len(queue) > 0; queue = queue[1:] {
		kind, name := queue[0].Name(0), queue[0].Name(1)
		declared, local := m.module.Variables()[name], m.module.Locals[name]
		if dead[kind+"."+name] || kind == "var" && declared == nil || kind == "local" && local.Attribute == nil || kind != "var" && kind != "local" ||
			m.module.HasUse(func(use module.Use) bool {
				block := use.Block()
				return block == nil || !gone[block] && block.Type != "variable" && (block.Type != "locals" || !dead["local."+use.Attribute().Name])
			}, kind, name) {
			continue
		}
		dead[kind+"."+name] = true
		if kind == "local" {
			queue = append(queue, syntax.RefsIn(local.Expr)...)
			found = append(found, diag.Warnf("unused-local", "A local is no longer used", "Only a removed block read local.%s. Remove it when convenient.", name).With(diag.Note).In(local.File.Path, 0))
		} else if m.bridge == nil || !slices.Contains(m.bridge.Gate, name) {
			found = append(found, diag.Warnf("unused-variable", "A variable is no longer used",
				"Only a removed block read var.%s. Remove it when convenient, with every argument that passes it.", name).With(diag.Note).In(declared.Range().Filename, 0))
		}
	}
	return found
}
