package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// The codes of the notes on what only the removed blocks needed.
const (
	unusedVariable = "unused-variable"
	unusedLocal    = "unused-local"
	unusedData     = "unused-data"
)

// leftovers reports what only the removed blocks needed, which a linter will find unused.
func (x *index) leftovers(removed []*site) diag.List {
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
				"If nothing generates %s any more, Terragrunt leaves the old one. "+
					"Delete it, or .terragrunt-cache, wherever these units have run.", file.Name).In(file.Host, 0))
		}
	}
	return found
}

// orphans finds the variables and locals that a member's block read, directly or not, and that nothing else does.
func orphans(m *member, gone map[*hclsyntax.Block]bool) diag.List {
	var found diag.List
	dead := map[string]bool{}
	survives := func(use module.Use) bool {
		switch block := use.Block(); {
		case block == nil:
			return true
		case gone[block] || block.Type == "variable":
			return false
		default:
			return block.Type != "locals" || !dead["local."+use.Attribute().Name]
		}
	}
	for queue := syntax.RefsIn(m.block.Decls[0].Block); len(queue) > 0; queue = queue[1:] {
		kind, name := queue[0].Name(0), queue[0].Name(1)
		if kind == "data" && name != module.RemoteState {
			address := "data." + name + "." + queue[0].Name(2)
			block := m.module.Resources()[address]
			if block != nil && !dead[address] && !m.module.HasUse(survives, kind, name, queue[0].Name(2)) {
				dead[address] = true
				note := diag.Warnf(unusedData, "A data source is no longer used",
					"Only a removed block read %s. Remove it, or convert with --prune-unused.", address)
				found = append(found, note.With(diag.Note).In(block.Range().Filename, 0))
			}
			continue
		}
		declared, local := m.module.Variables()[name], m.module.Locals[name]
		exists := kind == "var" && declared != nil || kind == "local" && local.Attribute != nil
		if !exists || dead[kind+"."+name] || m.module.HasUse(survives, kind, name) {
			continue
		}
		dead[kind+"."+name] = true
		if kind == "local" {
			queue = append(queue, syntax.RefsIn(local.Expr)...)
			note := diag.Warnf(unusedLocal, "A local is no longer used",
				"Only a removed block read local.%s. Remove it, or convert with --prune-unused.", name)
			found = append(found, note.With(diag.Note).In(local.File.Path, 0))
		} else if m.bridge == nil || !slices.Contains(m.bridge.Gate, name) {
			note := diag.Warnf(unusedVariable, "A variable is no longer used",
				"Only a removed block read var.%s. "+
					"Remove it with every argument that passes it, or convert with --prune-unused.",
				name)
			found = append(found, note.With(diag.Note).In(declared.Range().Filename, 0))
		}
	}
	return found
}
