package prune

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Declaration is something in the module in Dir that may be unused.
type Declaration struct {
	Dir string
	// Address is var.NAME, local.NAME, data.TYPE.NAME, or module.CALL.NAME for an argument.
	Address string
}

func (d Declaration) names() []string { return strings.Split(d.Address, ".") }
func (d Declaration) kind() string    { return d.names()[0] }
func (d Declaration) name() string    { return d.Address[strings.LastIndex(d.Address, ".")+1:] }

func (d Declaration) compare(other Declaration) int {
	return cmp.Or(cmp.Compare(d.Dir, other.Dir), cmp.Compare(d.Address, other.Address))
}

func variable(dir, name string) Declaration { return Declaration{dir, "var." + name} }

// UsedBy lists what some code of the module in dir refers to, other than lookups.
func UsedBy(dir string, code hclsyntax.Node) []Declaration {
	var used []Declaration
	for _, ref := range syntax.RefsIn(code) {
		switch {
		case ref.Is("var") || ref.Is("local"):
			used = append(used, Declaration{dir, ref.Name(0) + "." + ref.Name(1)})
		case ref.Is("data") && ref.Name(1) != module.RemoteState:
			used = append(used, Declaration{dir, "data." + ref.Name(1) + "." + ref.Name(2)})
		}
	}
	return used
}

// holderOf gives the address of the declaration that a reference is part of, or "".
func holderOf(ref *syntax.Ref) string {
	switch block := ref.Block(); {
	case block == nil:
		return ""
	case block.Type == "variable":
		return "var." + syntax.Label(block)
	case block.Type == "locals":
		return "local." + ref.Attribute().Name
	case block.Type == "module":
		return "module." + syntax.Label(block) + "." + ref.Attribute().Name
	default:
		return strings.Join(append([]string{block.Type}, block.Labels...), ".")
	}
}

// place is where one file writes a declaration. An override file or a unit's own may write it again.
type place struct {
	file  *module.File
	block *hclsyntax.Block
	// code is the block, or one of its attributes.
	code  hclsyntax.Node
	where hcl.Range
}

func (r *repository) placesOf(d Declaration) []place {
	var places []place
	for _, m := range r.modules.Variants(d.Dir) {
		for _, file := range m.Files {
			if !slices.ContainsFunc(places, func(p place) bool { return p.file.Path == file.Path }) {
				places = append(places, placesIn(file, d)...)
			}
		}
	}
	return places
}

func placesIn(file *module.File, d Declaration) []place {
	var blocks []*hclsyntax.Block
	switch names := d.names(); d.kind() {
	case "var":
		blocks = file.Blocks("variable", d.name())
	case "data":
		blocks = file.Blocks("data", names[1:]...)
	case "local":
		blocks = file.Blocks("locals")
	case "module":
		blocks = file.Blocks("module", names[1])
	}
	var places []place
	for _, block := range blocks {
		if d.kind() == "var" || d.kind() == "data" {
			places = append(places, place{file, block, block, block.Range()})
		} else if attr := block.Body.Attributes[d.name()]; attr != nil {
			places = append(places, place{file, block, attr, attr.SrcRange})
		}
	}
	return places
}
