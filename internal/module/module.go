package module

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// RemoteState is the type of the data source that tfrewire converts.
const RemoteState = "terraform_remote_state"

// Origin says how a file comes to be in a module.
type Origin uint8

// The origins of a file.
const (
	// Own files lie in the module's directory.
	Own Origin = iota
	// Overlaid files lie in a unit's directory, and are copied over its source.
	Overlaid
	// Generated files are written by a generate block. Their Path and lines are those of the text that it starts from.
	Generated
)

// File is one file of a module. Its Path has links resolved, so modules that share a file agree on it.
type File struct {
	*syntax.File
	Name   string
	Origin Origin
	// Label is that of the generate block, and Host the file that holds the block.
	Label, Host string
	// Reader is "file" or "templatefile" where the generate block takes its contents whole from Path.
	Reader string
	// Linked marks a file that the module holds through a symbolic link.
	Linked bool
	// Shadowed marks a .tf file that OpenTofu skips for the .tofu file of the same name.
	Shadowed bool
}

// Override reports whether Terraform merges the file over the others.
func (f *File) Override() bool {
	stem := stemOf(f.Name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// Decl is one block in one file.
type Decl struct {
	File  *File
	Block *hclsyntax.Block
}

// Item is a named block, with those of override files after it.
type Item struct {
	Name  string
	Decls []Decl
}

// Attr gives the attribute in force, or nil.
func (i *Item) Attr(name string) *hclsyntax.Attribute {
	for _, decl := range slices.Backward(i.Decls) {
		if attr, ok := decl.Block.Body.Attributes[name]; ok {
			return attr
		}
	}
	return nil
}

// Expr gives the expression of the attribute in force, or nil.
func (i *Item) Expr(name string) hclsyntax.Expression {
	if attr := i.Attr(name); attr != nil {
		return attr.Expr
	}
	return nil
}

// Source gives the text of the attribute's expression, or "".
func (i *Item) Source(name string) string {
	for _, decl := range slices.Backward(i.Decls) {
		if attr, ok := decl.Block.Body.Attributes[name]; ok && !decl.File.JSON {
			return decl.File.Text(attr.Expr.Range())
		}
	}
	return ""
}

// Range is where the item is declared.
func (i *Item) Range() hcl.Range { return i.Decls[0].Block.TypeRange }

// Repeated reports whether the item has count or for_each.
func (i *Item) Repeated() bool { return i.Attr("count") != nil || i.Attr("for_each") != nil }

// Call is a module block.
type Call struct {
	*Item
	// Dir is the called module, or "" when it cannot be read.
	Dir string
}

// Local is one local value.
type Local struct {
	File *File
	*hclsyntax.Attribute
}

// Module is the code of one directory.
type Module struct {
	Dir   string
	Files []*File
	// Broken is the first file that does not parse, or nil.
	Broken *diag.Diagnostic

	Variables map[string]*Item
	Outputs   map[string]*Item
	Locals    map[string]Local
	// Calls and Lookups are in order of name.
	Calls   []*Call
	Lookups []*Item
	// Settings are the terraform blocks.
	Settings []Decl

	resources func() map[string]*Item
}

func newModule(dir string, files []*File) *Module {
	m := &Module{Dir: dir, Files: files, Variables: map[string]*Item{}, Outputs: map[string]*Item{}, Locals: map[string]Local{}}
	calls, lookups := map[string]*Item{}, map[string]*Item{}
	for file := range m.filesInForce() {
		if m.Broken == nil {
			m.Broken = file.Err
		}
		if file.MayHold("variable", "output", "module", "locals", "terraform") || file.MayMention(RemoteState) {
			m.add(file, calls, lookups)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		m.Calls = append(m.Calls, &Call{Item: calls[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(lookups)) {
		m.Lookups = append(m.Lookups, lookups[name])
	}
	m.resources = sync.OnceValue(m.readResources)
	return m
}

// filesInForce gives the files in the order that Terraform merges them.
func (m *Module) filesInForce() iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, override := range []bool{false, true} {
			for _, file := range m.Files {
				if !file.Shadowed && file.Override() == override && !yield(file) {
					return
				}
			}
		}
	}
}

// declarations lists the top-level blocks, and the data sources inside check blocks.
func (f *File) declarations() []*hclsyntax.Block {
	blocks := f.Body().Blocks
	for _, check := range f.Blocks("check") {
		blocks = slices.Concat(blocks, check.Body.Blocks)
	}
	return blocks
}

func declare(items map[string]*Item, key string, decl Decl) {
	if items[key] == nil {
		items[key] = &Item{Name: decl.Block.Labels[len(decl.Block.Labels)-1]}
	}
	items[key].Decls = append(items[key].Decls, decl)
}

func isLookup(block *hclsyntax.Block) bool {
	return block.Type == "data" && len(block.Labels) == 2 && block.Labels[0] == RemoteState
}

func (m *Module) add(file *File, calls, lookups map[string]*Item) {
	named := map[string]map[string]*Item{"variable": m.Variables, "output": m.Outputs, "module": calls}
	for _, block := range file.declarations() {
		switch {
		case named[block.Type] != nil && len(block.Labels) == 1:
			declare(named[block.Type], block.Labels[0], Decl{file, block})
		case isLookup(block):
			declare(lookups, block.Labels[1], Decl{file, block})
		case block.Type == "terraform":
			m.Settings = append(m.Settings, Decl{file, block})
		case block.Type == "locals":
			for name, attr := range block.Body.Attributes {
				m.Locals[name] = Local{file, attr}
			}
		}
	}
}

// Resources holds resources as "type.name", and data sources as "data.type.name". It parses the whole module.
func (m *Module) Resources() map[string]*Item { return m.resources() }

func (m *Module) readResources() map[string]*Item {
	items := map[string]*Item{}
	for _, lookup := range m.Lookups {
		items["data."+RemoteState+"."+lookup.Name] = lookup
	}
	for file := range m.filesInForce() {
		for _, block := range file.declarations() {
			switch {
			case len(block.Labels) != 2 || isLookup(block):
			case block.Type == "resource":
				declare(items, block.Labels[0]+"."+block.Labels[1], Decl{file, block})
			case block.Type == "data":
				declare(items, "data."+block.Labels[0]+"."+block.Labels[1], Decl{file, block})
			}
		}
	}
	return items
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
	if i := slices.IndexFunc(m.Calls, func(call *Call) bool { return call.Name == name }); i >= 0 {
		return m.Calls[i]
	}
	return nil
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

// LookupUses lists the references that read a lookup, which those in depends_on do not.
func (m *Module) LookupUses(name string) []Use {
	return slices.DeleteFunc(m.Uses("data", RemoteState, name), func(use Use) bool { return use.Attribute().Name == "depends_on" })
}

// Backend gives the backend or cloud block in force.
func (m *Module) Backend() (Decl, bool) {
	for _, settings := range slices.Backward(m.Settings) {
		for _, block := range settings.Block.Body.Blocks {
			if block.Type == "backend" && len(block.Labels) == 1 || block.Type == "cloud" {
				return Decl{settings.File, block}, true
			}
		}
	}
	return Decl{}, false
}
