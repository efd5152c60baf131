package module

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Fault is something in a module that Terraform would reject.
type Fault struct {
	What  string
	Where hcl.Range
	// Missing marks a required argument that a call leaves out.
	Missing bool
}

// DanglingReferences finds the references to variables, locals and lookups that are not declared.
func (m *Module) DanglingReferences() []Fault { return m.danglingIn(m.Files) }

// DanglingSince is DanglingReferences, for the files in which an edit of an earlier version can have caused one.
func (m *Module) DanglingSince(earlier *Module) []Fault {
	unchanged := func(file *File) bool {
		return slices.ContainsFunc(earlier.Files, func(was *File) bool {
			return was.File == file.File && was.Shadowed == file.Shadowed
		})
	}
	changed := func(file *File) bool { return !unchanged(file) }
	if len(m.Files) == len(earlier.Files) && !slices.ContainsFunc(m.Files, changed) {
		return nil
	}
	now := m.declared()
	lost := slices.DeleteFunc(earlier.declared(), func(name [2]string) bool { return slices.Contains(now, name) })
	return m.danglingIn(slices.DeleteFunc(slices.Clone(m.Files), func(file *File) bool {
		mentioned := func(name [2]string) bool { return file.MayMention(name[:]...) }
		return unchanged(file) && !slices.ContainsFunc(lost, mentioned)
	}))
}

// declared lists the variables, locals and lookups, each as the words that a reference to it must hold.
func (m *Module) declared() [][2]string {
	var names [][2]string
	for name := range m.Variables() {
		names = append(names, [2]string{"var", name})
	}
	for name := range m.Locals {
		names = append(names, [2]string{"local", name})
	}
	for _, lookup := range m.Lookups {
		names = append(names, [2]string{RemoteState, lookup.Name})
	}
	return names
}

func (m *Module) danglingIn(files []*File) []Fault {
	var faults []Fault
	for _, file := range files {
		if file.Shadowed {
			continue
		}
		for _, ref := range file.Refs() {
			_, local := m.Locals[ref.Name(1)]
			name := ref.Name(0) + "." + ref.Name(1)
			switch {
			case ref.Is("data", RemoteState) && m.Lookup(ref.Name(2)) == nil:
				name += "." + ref.Name(2)
			case ref.Is("var") && m.Variables()[ref.Name(1)] == nil, ref.Is("local") && !local:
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
		variables := loader.Load(call.Dir).Variables()
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if variables[name].Required() && call.Attr(name) == nil {
				what := fmt.Sprintf("module.%s lacks the required argument %s", call.Name, name)
				faults = append(faults, Fault{What: what, Where: call.Range(), Missing: true})
			}
		}
		for _, attr := range syntax.Attributes(call.Decls[0].Block.Body) {
			if variables[attr.Name] == nil && !IsMetaArgument(attr.Name) {
				what := fmt.Sprintf("module.%s has no variable %s", call.Name, attr.Name)
				faults = append(faults, Fault{What: what, Where: attr.SrcRange})
			}
		}
	}
	return faults
}
