package module

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Module is the code of one directory. What its methods give is parsed when first asked for.
type Module struct {
	Dir   string
	Files []*File
	// Broken is the first file that does not parse, or nil.
	Broken *diag.Diagnostic

	Locals map[string]Local
	// Calls and Lookups are in order of name.
	Calls   []*Call
	Lookups []*Item
	// TFELookups are the tfe_outputs blocks, which are listed and never converted.
	TFELookups []*Item

	// inForce holds the files in the order that Terraform merges them.
	inForce []*File
	// A copy of the module under another directory shares what is worked out later.
	*later
}

// later holds what is worked out when first asked for.
type later struct {
	variables, outputs, resources memo.Value[map[string]*Item]
	backend                       memo.Value[Decl]
	readsFile, tellsPlace         memo.Value[bool]
}

func newModule(dir string, files []*File) *Module {
	m := &Module{Dir: dir, Files: files, Locals: map[string]Local{}, later: &later{}}
	for _, override := range []bool{false, true} {
		for _, file := range files {
			if !file.Shadowed && file.Override() == override {
				m.inForce = append(m.inForce, file)
			}
		}
	}
	for _, file := range m.inForce {
		if m.Broken == nil {
			m.Broken = file.Err
		}
		for _, block := range file.Blocks("locals") {
			for name, attr := range block.Body.Attributes {
				m.Locals[name] = Local{file, attr}
			}
		}
	}
	for _, item := range byName(m.items("module", 1)) {
		m.Calls = append(m.Calls, &Call{Item: item})
	}
	m.Lookups = byName(m.items("data", 2, RemoteState))
	m.TFELookups = byName(m.items("data", 2, TFEOutputs))
	return m
}

func byName(items map[string]*Item) []*Item {
	var sorted []*Item
	for _, name := range slices.Sorted(maps.Keys(items)) {
		sorted = append(sorted, items[name])
	}
	return sorted
}

// items gathers the blocks of one type that have so many labels, by those labels joined with a dot.
func (m *Module) items(kind string, labels int, first ...string) map[string]*Item {
	items := map[string]*Item{}
	for _, file := range m.inForce {
		blocks := file.Blocks(kind, first...)
		if kind == "data" {
			for _, check := range file.Blocks("check") {
				blocks = append(blocks, syntax.Blocks(check.Body, kind, first...)...)
			}
		}
		for _, block := range blocks {
			if len(block.Labels) != labels {
				continue
			}
			key := strings.Join(block.Labels, ".")
			if items[key] == nil {
				items[key] = &Item{Name: block.Labels[labels-1]}
			}
			items[key].Decls = append(items[key].Decls, Decl{file, block})
		}
	}
	return items
}

// Variables holds the variables by name.
func (m *Module) Variables() map[string]*Item {
	return m.variables.Get(func() map[string]*Item { return m.items("variable", 1) })
}

// Outputs holds the outputs by name.
func (m *Module) Outputs() map[string]*Item {
	return m.outputs.Get(func() map[string]*Item { return m.items("output", 1) })
}

// Resources holds resources as "type.name", and data sources as "data.type.name".
func (m *Module) Resources() map[string]*Item { return m.resources.Get(m.readResources) }

func (m *Module) readResources() map[string]*Item {
	items := m.items("resource", 2)
	for address, item := range m.items("data", 2) {
		items["data."+address] = item
	}
	// A lookup is one Item, by whichever way it is found.
	for _, lookup := range m.Lookups {
		items["data."+RemoteState+"."+lookup.Name] = lookup
	}
	return items
}

// Settings lists the terraform blocks.
func (m *Module) Settings() []Decl {
	var found []Decl
	for _, file := range m.inForce {
		for _, block := range file.Blocks("terraform") {
			found = append(found, Decl{file, block})
		}
	}
	return found
}

// HasProvider reports whether the module configures a provider, as a root does.
func (m *Module) HasProvider() bool {
	return slices.ContainsFunc(m.Files, func(file *File) bool { return len(file.Blocks("provider")) > 0 })
}

// Lookup gives the named terraform_remote_state block, or nil.
func (m *Module) Lookup(name string) *Item {
	if i := slices.IndexFunc(m.Lookups, func(block *Item) bool { return block.Name == name }); i >= 0 {
		return m.Lookups[i]
	}
	return nil
}

// Call gives the named call, or nil.
func (m *Module) Call(name string) *Call {
	i, found := slices.BinarySearchFunc(m.Calls, name, func(call *Call, name string) int {
		return strings.Compare(call.Name, name)
	})
	if !found {
		return nil
	}
	return m.Calls[i]
}

// Use is a reference in one of a module's files.
type Use struct {
	File *File
	*syntax.Ref
}

// Uses lists the references that start with these names, in every file.
func (m *Module) Uses(names ...string) []Use {
	var uses []Use
	for _, file := range m.Files {
		for _, ref := range file.RefsTo(names...) {
			uses = append(uses, Use{file, ref})
		}
	}
	return uses
}

// HasUse reports whether a reference that starts with these names passes a test.
func (m *Module) HasUse(test func(Use) bool, names ...string) bool {
	// Files of resources come last, since they are large and may not be parsed yet.
	for _, resources := range []bool{false, true} {
		for _, file := range m.Files {
			passes := func(ref *syntax.Ref) bool { return test(Use{file, ref}) }
			if file.MayHold("resource") == resources && slices.ContainsFunc(file.RefsTo(names...), passes) {
				return true
			}
		}
	}
	return false
}

// LookupUses lists the references that read a lookup, which those in depends_on do not.
func (m *Module) LookupUses(name string) []Use {
	return slices.DeleteFunc(m.Uses("data", RemoteState, name), func(use Use) bool {
		return use.Attribute().Name == "depends_on"
	})
}

// Backend gives the backend or cloud block in force.
func (m *Module) Backend() (Decl, bool) {
	decl := m.backend.Get(m.readBackend)
	return decl, decl.Block != nil
}

func (m *Module) readBackend() Decl {
	if !slices.ContainsFunc(m.inForce, func(file *File) bool {
		return file.MayHold("terraform") && (file.MayMention("backend") || file.MayMention("cloud"))
	}) {
		return Decl{}
	}
	for _, settings := range slices.Backward(m.Settings()) {
		for _, block := range settings.Block.Body.Blocks {
			if block.Type == "backend" && len(block.Labels) == 1 || block.Type == "cloud" {
				return Decl{settings.File, block}
			}
		}
	}
	return Decl{}
}
