package syntax

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Ref is one use of a name, with the syntax around it.
type Ref struct {
	Expr *hclsyntax.ScopeTraversalExpr
	// Parents runs from the top-level block or attribute down to the node that holds Expr.
	Parents []hclsyntax.Node
	// Binder is the for expression that declares the name, if one does.
	Binder *hclsyntax.ForExpr
}

// Name gives the i-th name of the reference, or "": for var.a["b"], "var", "a" and "b".
func (r *Ref) Name(i int) string {
	if i >= len(r.Expr.Traversal) {
		return ""
	}
	return StepName(r.Expr.Traversal[i])
}

// Is reports whether the reference is free and starts with these names.
func (r *Ref) Is(names ...string) bool {
	for i, name := range names {
		if r.Name(i) != name {
			return false
		}
	}
	return r.Binder == nil
}

// Head is the range of the reference's first n names.
func (r *Ref) Head(n int) hcl.Range { return r.Expr.Traversal[:n].SourceRange() }

// Block is the top-level block that holds the reference, or nil.
func (r *Ref) Block() *hclsyntax.Block {
	block, _ := r.Parents[0].(*hclsyntax.Block)
	return block
}

// Attribute is the attribute that holds the reference.
func (r *Ref) Attribute() *hclsyntax.Attribute {
	for _, parent := range r.Parents {
		if attr, ok := parent.(*hclsyntax.Attribute); ok {
			return attr
		}
	}
	return &hclsyntax.Attribute{}
}

// StepName gives the name that a step of a traversal selects, or "".
func StepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

// FirstNames gives the names of a traversal's first steps. Those that it lacks are "".
func FirstNames(traversal hcl.Traversal) (names [4]string) {
	for i, step := range traversal[:min(len(traversal), len(names))] {
		names[i] = StepName(step)
	}
	return names
}

// Refs lists every reference in the file, in the order of the source.
func (f *File) Refs() []*Ref {
	f.indexed.Do(func() { f.refs = RefsIn(f.Body()) })
	return f.refs
}

// RefsTo lists the free references that start with these names.
func (f *File) RefsTo(names ...string) []*Ref {
	var candidates, found []*Ref
	switch {
	case len(f.Src) > searchable && len(names) > 1:
		candidates = f.refsByName()[[2]string(names)]
	case f.MayMention(names...):
		candidates = f.Refs()
	}
	for _, ref := range candidates {
		if ref.Is(names...) {
			found = append(found, ref)
		}
	}
	return found
}

// searchable is the size past which a search for each of a file's names would cost more than an index of them.
const searchable = 64 << 10

func (f *File) refsByName() map[[2]string][]*Ref {
	f.grouped.Do(func() {
		f.byName = map[[2]string][]*Ref{}
		for _, ref := range f.Refs() {
			key := [2]string{ref.Name(0), ref.Name(1)}
			f.byName[key] = append(f.byName[key], ref)
		}
	})
	return f.byName
}

// RefsIn lists the references below a node, in the order of the source.
func RefsIn(node hclsyntax.Node) []*Ref {
	const usualDepth = 8
	refs := appendRefs(nil, node, make([]hclsyntax.Node, 0, usualDepth))
	slices.SortFunc(refs, func(a, b *Ref) int {
		return cmp.Compare(a.Expr.SrcRange.Start.Byte, b.Expr.SrcRange.Start.Byte)
	})
	return refs
}

func appendRefs(refs []*Ref, node hclsyntax.Node, parents []hclsyntax.Node) []*Ref {
	if expr, ok := node.(*hclsyntax.ScopeTraversalExpr); ok {
		return append(refs, &Ref{Expr: expr, Parents: slices.Clone(parents), Binder: binderOf(expr, parents)})
	}
	if _, isBody := node.(*hclsyntax.Body); !isBody {
		parents = append(parents, node)
	}
	eachChild(node, func(child hclsyntax.Node) { refs = appendRefs(refs, child, parents) })
	return refs
}

// binderOf gives the nearest for expression that declares a reference's name, or nil.
func binderOf(expr *hclsyntax.ScopeTraversalExpr, parents []hclsyntax.Node) *hclsyntax.ForExpr {
	name := expr.Traversal.RootName()
	var below hclsyntax.Node = expr
	for _, parent := range slices.Backward(parents) {
		// In [for x in x : x] the names do not hold for the collection.
		loop, ok := parent.(*hclsyntax.ForExpr)
		if ok && below != loop.CollExpr && (name == loop.KeyVar || name == loop.ValVar) {
			return loop
		}
		below = parent
	}
	return nil
}
