package module

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/syntax"
)

// Fault is something in a module that Terraform would reject.
type Fault struct {
	What  string
	Where hcl.Range
	// Missing marks a required argument that a call leaves out.
	Missing bool
}

// DanglingReferences finds the references to variables, locals and lookups that are not declared.
func (m *Module) DanglingReferences() []Fault {
	var faults []Fault
	for _, file := range m.Files {
		if file.Shadowed {
			continue
		}
		for _, ref := range file.Refs() {
			_, local := m.Locals[ref.Name(1)]
			name := ref.Name(0) + "." + ref.Name(1)
			switch {
			case ref.Is("data", RemoteState) && m.Lookup(ref.Name(2)) == nil:
				name += "." + ref.Name(2)
			case ref.Is("var") && m.Variables[ref.Name(1)] == nil, ref.Is("local") && !local:
			default:
				continue
			}
			faults = append(faults, Fault{What: name + " is not declared", Where: ref.Expr.SrcRange})
		}
	}
	return faults
}

// IsMetaArgument reports whether an attribute of a module block is Terraform's own, and not a variable.
func IsMetaArgument(name string) bool {
	return slices.Contains([]string{"source", "version", "count", "for_each", "providers", "depends_on"}, name)
}

// CallFaults finds the calls that miss a required variable, or pass one that is not declared.
func (m *Module) CallFaults(loader *Loader) []Fault {
	var faults []Fault
	for _, call := range m.Calls {
		if call.Dir == "" || loader.Load(call.Dir).Broken != nil {
			continue
		}
		variables := loader.Load(call.Dir).Variables
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if variables[name].Attr("default") == nil && call.Attr(name) == nil {
				faults = append(faults, Fault{What: fmt.Sprintf("module.%s lacks the required argument %s", call.Name, name), Where: call.Range(), Missing: true})
			}
		}
		for _, attr := range syntax.Attributes(call.Decls[0].Block.Body) {
			if variables[attr.Name] == nil && !IsMetaArgument(attr.Name) {
				faults = append(faults, Fault{What: fmt.Sprintf("module.%s has no variable %s", call.Name, attr.Name), Where: attr.SrcRange})
			}
		}
	}
	return faults
}
