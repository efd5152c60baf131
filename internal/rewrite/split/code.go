package split

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// kind says how a block finds its half.
type kind uint8

const (
	// owned is a resource or a module call, which the user's choice places.
	owned kind = iota
	// needed is a variable, a local, a data source or a provider. It goes to each half that refers to it.
	needed
	// following is an output or a check, which goes where its references lead.
	following
	// historic is a moved, import or removed block, which goes with the address that it is about.
	historic
	// settings is the terraform block, which both halves have.
	settings
)

// item is a top-level block, or one local, in one file.
type item struct {
	address string
	kind    kind
	// block is the locals block, for a local.
	block *hclsyntax.Block
	node  hclsyntax.Node
}

// itemsIn lists the items of a file. A block with no name is known by its place in the file.
func itemsIn(name string, body *hclsyntax.Body) []item {
	var items []item
	seen := map[string]int{}
	for _, block := range body.Blocks {
		labels := strings.Join(block.Labels, ".")
		it := item{address: block.Type + "." + labels, kind: needed, block: block, node: block}
		switch block.Type {
		case "locals":
			for _, attr := range syntax.Attributes(block.Body) {
				items = append(items, item{address: "local." + attr.Name, kind: needed, block: block, node: attr})
			}
			continue
		case "resource":
			it.address, it.kind = labels, owned
		case "module":
			it.kind = owned
		case "variable":
			it.address = "var." + labels
		case "provider":
			it.address = "provider." + syntax.ProviderName(block)
		case "output", "check":
			it.kind = following
		case "terraform":
			it.address, it.kind = block.Type, settings
		case "moved", "import", "removed":
			seen[block.Type]++
			it.address, it.kind = fmt.Sprintf("%s block %d of %s", block.Type, seen[block.Type], name), historic
		}
		items = append(items, it)
	}
	return items
}

// part is all that a module declares under one address. An override file gives it a second declaration.
type part struct {
	address string
	kind    kind
	decls   []declaration
	links   []link
	// providers are those that it uses, each as NAME or NAME.ALIAS.
	providers []string
	// unread marks a call of code that cannot be read, which may use any provider.
	unread bool
}

type declaration struct {
	item
	file *module.File
}

func (p *part) where() hcl.Range { return p.decls[0].node.Range() }

// link is one reason why a part needs another.
type link struct {
	from, to *part
	// ref is nil where no expression says so, as for a resource and its provider.
	ref  *syntax.Ref
	file *module.File
}

func (l link) where() hcl.Range {
	if l.ref == nil {
		return l.from.where()
	}
	return l.ref.Expr.Range()
}

func (l link) String() string {
	where := l.where()
	return fmt.Sprintf("%s refers to %s (%s:%d)", l.from.address, l.to.address, where.Filename, where.Start.Line)
}

// code is a module, as parts that refer to each other.
type code struct {
	module *module.Module
	// parts are in the order of the source.
	parts     []*part
	byAddress map[string]*part
}

func readCode(m *module.Module) *code {
	c := &code{module: m, byAddress: map[string]*part{}}
	for _, file := range m.Files {
		for _, it := range itemsIn(file.Name, file.Body()) {
			p := c.byAddress[it.address]
			if p == nil {
				p = &part{address: it.address, kind: it.kind}
				c.byAddress[it.address] = p
				c.parts = append(c.parts, p)
			}
			p.decls = append(p.decls, declaration{it, file})
		}
	}
	for _, p := range c.parts {
		for _, decl := range p.decls {
			for _, ref := range referencesIn(decl.item) {
				if to, _ := c.target(ref); to != nil && to != p {
					p.links = append(p.links, link{from: p, to: to, ref: ref, file: decl.file})
				}
			}
		}
	}
	return c
}

// referencesIn leaves out the addresses that a moved, import or removed block is about.
func referencesIn(it item) []*syntax.Ref {
	return slices.DeleteFunc(syntax.RefsIn(it.node), func(ref *syntax.Ref) bool {
		name := ref.Attribute().Name
		return ref.Binder != nil || it.kind == historic && (name == "from" || name == "to")
	})
}

// target gives the part that a reference names, or nil, and how many of the reference's names that takes.
func (c *code) target(ref *syntax.Ref) (*part, int) {
	switch ref.Name(0) {
	case "data", "ephemeral", "action":
		return c.byAddress[ref.Name(0)+"."+ref.Name(1)+"."+ref.Name(2)], 3
	case "resource":
		// resource.aws_vpc.main is another spelling of aws_vpc.main.
		return c.byAddress[ref.Name(1)+"."+ref.Name(2)], 3
	case "output", "check", "provider":
		// These are iterators of dynamic blocks.
		return nil, 0
	}
	return c.byAddress[ref.Name(0)+"."+ref.Name(1)], 2
}

func (c *code) ofKind(wanted kind) []*part {
	return slices.DeleteFunc(slices.Clone(c.parts), func(p *part) bool { return p.kind != wanted })
}

// reach lists the links that lead from a part to resources and calls, and all that it needs on the way.
func reach(start *part) (toOwned []link, onTheWay []*part) {
	onTheWay = []*part{start}
	for i := 0; i < len(onTheWay); i++ {
		for _, l := range onTheWay[i].links {
			if l.to.kind == owned {
				toOwned = append(toOwned, l)
			} else if !slices.Contains(onTheWay, l.to) {
				onTheWay = append(onTheWay, l.to)
			}
		}
	}
	return toOwned, onTheWay
}

func addresses(parts []*part) []string {
	names := []string{}
	for _, p := range parts {
		names = append(names, p.address)
	}
	return names
}
