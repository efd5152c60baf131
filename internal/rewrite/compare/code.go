package compare

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// codeChange is how the text of a module differs between two versions. It holds for every root that runs them.
type codeChange struct {
	differences []Difference
	// respelled marks the attributes, as they were, that a move has rewritten. Only their values can show whether
	// they mean the same, and those depend on the root.
	respelled map[*hclsyntax.Attribute]bool
	// faults gives what Terraform would now reject.
	faults func() []Difference
}

func (s *step) codeChange(was, now *module.Module) *codeChange {
	return s.code.Get([2]*module.Module{was, now}, func() *codeChange {
		change := &codeChange{faults: sync.OnceValue(func() []Difference { return s.newFaults(was, now) })}
		// Another version of another repository's module was proved when it was made.
		if s.move.Path(was.Dir) != now.Dir {
			return change
		}
		c := codeComparison{step: s, change: change, dir: was.Dir, names: s.expect.Code[was.Dir]}
		for _, files := range pairFiles(was, now) {
			c.files = files
			c.file()
		}
		c.calls(was, now)
		return change
	})
}

// filePair is a file of a module before and after. A missing side is an empty file.
type filePair struct{ was, now *module.File }

var noFile = &module.File{File: syntax.Parse("", nil)}

func pairFiles(was, now *module.Module) []filePair {
	named := func(m *module.Module, name string) *module.File {
		if i := slices.IndexFunc(m.Files, func(file *module.File) bool { return file.Name == name }); i >= 0 {
			return m.Files[i]
		}
		return noFile
	}
	var pairs []filePair
	for _, file := range was.Files {
		pairs = append(pairs, filePair{file, named(now, file.Name)})
	}
	for _, file := range now.Files {
		if named(was, file.Name) == noFile {
			pairs = append(pairs, filePair{noFile, file})
		}
	}
	return pairs
}

// declarations pairs the top-level blocks of a file. All its locals make one block, as they do for Terraform.
func (p filePair) declarations() []blockPair {
	was, now := p.was.Body().Blocks, p.now.Body().Blocks
	if p.was.MayHold("locals") || p.now.MayHold("locals") {
		was, now = joinLocals(was), joinLocals(now)
	}
	return pairBlocks(was, now)
}

func joinLocals(blocks []*hclsyntax.Block) []*hclsyntax.Block {
	locals := &hclsyntax.Block{Type: "locals", Body: &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}}
	joined := []*hclsyntax.Block{locals}
	for _, block := range blocks {
		if block.Type != "locals" {
			joined = append(joined, block)
			continue
		}
		for name, attr := range block.Body.Attributes {
			locals.Body.Attributes[name] = attr
		}
	}
	return joined
}

// addressOf names a top-level block as a reference to it would.
func addressOf(block *hclsyntax.Block) string {
	switch block.Type {
	case "resource":
		return strings.Join(block.Labels, ".")
	case "variable":
		return string(Variable(syntax.Label(block)))
	case "locals":
		return "local"
	}
	return strings.Join(append([]string{block.Type}, block.Labels...), ".")
}

// isBackend reports whether a nested block says where the state is. That is compared for each root, as init gets it.
func isBackend(parent string, nested blockPair) bool {
	return parent == "terraform" && (nested.kind() == "backend" || nested.kind() == "cloud")
}

// codeComparison holds one module's code to its text.
type codeComparison struct {
	*step
	change *codeChange
	dir    string
	names  map[Name]bool
	files  filePair
}

func (c codeComparison) differ(what string, where hcl.Range) {
	c.change.differences = append(c.change.differences, Difference{Subject: OfCode, Dir: c.dir, What: what, Where: where})
}

func (c codeComparison) file() {
	was, now := c.files.was, c.files.now
	where := hcl.Range{Filename: cmp.Or(was.Path, now.Path)}
	switch {
	case was != noFile && now != noFile && was.Shadowed != now.Shadowed:
		c.differ("whether OpenTofu reads "+was.Name, where)
	case bytes.Equal(bytes.TrimLeft(was.Src, "\n"), bytes.TrimLeft(now.Src, "\n")):
		// Generated code starts with a blank line for each line above its heredoc, and those come and go.
	case c.moving() && was.Origin == module.Generated && now.Origin == module.Generated && was.Err != nil:
		// Code that is unknown in part may not parse. A move compares it as text, with its generate block.
	case was.Err != nil || now.Err != nil:
		c.differ(where.Filename+", which does not parse", where)
	default:
		c.body(was.Body(), now.Body(), "", nil)
		for _, pair := range c.files.declarations() {
			c.declaration(pair)
		}
	}
}

func (c codeComparison) declaration(pair blockPair) {
	address := addressOf(pair.either())
	switch {
	case c.names[Name(address)]:
	case pair.was == pair.now:
		// The two versions of a file share the blocks above its first edit.
	case pair.kind() != "terraform" && (pair.was == nil || pair.now == nil):
		c.differ("whether there is a "+address, pair.either().TypeRange)
	default:
		was, now := pair.bodies()
		c.body(was, now, address, pairBlocks(was.Blocks, now.Blocks))
	}
}

func (c codeComparison) body(was, now *hclsyntax.Body, address string, nested []blockPair) {
	for _, attr := range pairAttributes(was, now) {
		if !c.sameAttribute(attr, address) {
			c.differ(strings.TrimPrefix(address+"."+attr.name, "."), attr.where())
		}
	}
	for _, pair := range nested {
		switch {
		case isBackend(address, pair):
		case pair.was == nil || pair.now == nil:
			c.differ("whether "+address+" has a block "+pair.title(), pair.either().TypeRange)
		default:
			inner := pairBlocks(pair.was.Body.Blocks, pair.now.Body.Blocks)
			c.body(pair.was.Body, pair.now.Body, address+"."+pair.kind(), inner)
		}
	}
}

func (c codeComparison) sameAttribute(attr attributePair, address string) bool {
	isSource := attr.name == "source" && strings.HasPrefix(address, "module.")
	switch {
	case c.names[Name(address+"."+attr.name)] && !isSource:
		return true
	case attr.name == "depends_on" && attr.was != nil:
		return c.sameDependsOn(attr)
	case len(c.expect.Adopted) > 0 && c.shielded(attr, address):
		return true
	case attr.was == nil || attr.now == nil:
		return false
	case c.sameBytes(attr.was.Expr, attr.now.Expr):
		return true
	case isSource:
		return c.sameText(attr.was.Expr, attr.now.Expr) || c.sameSource(attr, address)
	case c.rewritten(attr.was.Expr, attr.now.Expr) || c.sameText(attr.was.Expr, attr.now.Expr):
		return true
	case c.moving():
		if c.change.respelled == nil {
			c.change.respelled = map[*hclsyntax.Attribute]bool{}
		}
		c.change.respelled[attr.was] = true
		return true
	}
	return false
}

// sameSource allows another ref where that is declared, and another spelling of a path, whose target calls compares.
func (c codeComparison) sameSource(attr attributePair, address string) bool {
	was, _ := syntax.Literal(attr.was.Expr)
	now, _ := syntax.Literal(attr.now.Expr)
	if source.IsLocal(was) && source.IsLocal(now) {
		return c.moving() && c.move.Path(c.before.Tree.Join(c.dir, was)) == c.after.Tree.Join(c.move.Path(c.dir), now)
	}
	return c.names[Name(address+".source")] && was != "" && source.WithRef(was, "") == source.WithRef(now, "")
}

// calls requires each call to lead to the module that it led to. A path whose text is the same may not.
func (c codeComparison) calls(was, now *module.Module) {
	for _, call := range was.Calls {
		twin := now.Call(call.Name)
		if twin != nil && c.move.Path(call.Dir) != twin.Dir && !c.names[Argument(call.Name, "source")] {
			c.differ("the source of module."+call.Name, call.Range())
		}
	}
}
