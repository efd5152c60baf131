package usage

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types"
)

// stage is how far into a lookup an expression has selected.
type stage uint8

const (
	instances stage = iota
	instance
	outputs
	value
)

// maxPath bounds how much of a flow's history is kept, so that tracing ends on any input.
const maxPath = 8

// flow is how the lookup figures in an expression.
type flow struct {
	stage stage
	// path is the output and the keys below it, at the value stage.
	path []string
	// wraps are the keys of the collections that hold it, outermost last.
	wraps []string
	// blurred says that a function has rearranged it: the expression holds some of path, somewhere.
	blurred bool
	// rebuilt says that the expression's own type no longer depends on the lookup's, though its elements' may.
	rebuilt bool
	// mixed says that a collection holds it among other things, and chosen that the expression may be one of those.
	mixed, chosen bool
	// via is the last call that it was passed into, or nil.
	via *graph.CallSite
}

func (f flow) key() string {
	var call *module.Call
	if f.via != nil {
		call = f.via.Call
	}
	return fmt.Sprint(f.stage, f.path, f.wraps, f.blurred, f.rebuilt, f.mixed, f.chosen) + fmt.Sprintf("%p", call)
}

func (f flow) wrapped(key string) flow {
	switch {
	case f.blurred:
		f.rebuilt = true
	case len(f.wraps) < maxPath:
		f.wraps = append(slices.Clip(f.wraps), key)
	default:
		f.wraps, f.blurred, f.rebuilt = nil, true, true
	}
	return f
}

// follow applies a chain of selections, and passes the result to the syntax around it.
func (t *tracer) follow(m *module.Module, chain syntax.Chain, f flow) {
	at := place{m, chain.Expr, chain.Parents}
	for _, step := range chain.Steps {
		alive := true
		switch step.Kind {
		case syntax.Select:
			f, alive = t.selected(at, f, step.Name, false)
		case syntax.Splat:
			f = t.splatted(at, f)
		case syntax.EndSplat:
			f = f.wrapped(types.AnyKey)
		case syntax.Parens:
		}
		if !alive {
			return
		}
	}
	t.climb(at, f)
}

// splatted is the element that a splat visits. A splat over an object visits the object itself.
func (t *tracer) splatted(at place, f flow) flow {
	switch n := len(f.wraps); {
	case n > 0 && f.wraps[n-1] == types.AnyKey, n == 0 && f.stage == instances:
		f, _ = t.selected(at, f, "", false)
	case n == 0 && f.stage == value:
		f.blurred, f.rebuilt = true, false
	}
	return f
}

// selected is what a key selects, where "" is any key. It reports false when the lookup has no part in that.
func (t *tracer) selected(at place, f flow, key string, optional bool) (flow, bool) {
	if key == "" {
		key = types.AnyKey
	}
	f.rebuilt = false
	if n := len(f.wraps) - 1; n >= 0 {
		holder := f.wraps[n]
		f.wraps = f.wraps[:n]
		// local.networks[var.network].cidr
		f.chosen = f.chosen || f.mixed && (holder == types.AnyKey || key == types.AnyKey)
		return f, holder == key || holder == types.AnyKey || key == types.AnyKey
	}
	switch {
	case f.blurred && f.stage != value:
		t.consume(at, f)
		return f, false
	case f.stage == instance && key != "outputs":
		t.unsupported(at.expr.Range())
		return f, false
	case f.stage == outputs:
		t.read(at, f, key, optional)
		f.path = []string{key}
	case f.stage == value && !f.blurred:
		f.path = append(slices.Clip(f.path), key)
		f.blurred = len(f.path) >= maxPath
	}
	// concat(data.terraform_remote_state.a, data.terraform_remote_state.b)[0]
	f.chosen = f.chosen || f.mixed && f.stage == instances
	f.stage = min(f.stage+1, value)
	return f, true
}

func (t *tracer) read(at place, f flow, output string, optional bool) {
	if output == types.AnyKey {
		t.usage.Whole = true
		return
	}
	if t.usage.Reads[output] == nil {
		t.usage.Reads[output] = &Read{}
	}
	read, where := t.usage.Reads[output], at.expr.Range()
	switch asks, conditional := at.guards(); {
	case optional || asks || t.defaults:
		read.Optional = true
	case conditional || f.via != nil || f.chosen || t.switched[at.module.Dir]:
		read.Conditional = true
	case read.Required == nil:
		read.Required = &where
	}
}

func (t *tracer) unsupported(where hcl.Range) {
	if t.usage.Unsupported == nil {
		t.usage.Unsupported = &where
	}
}

// consume notes that all of the expression's content is used, and gives the flow of whatever is made of it.
func (t *tracer) consume(at place, f flow) flow {
	switch f.stage {
	case instances, instance:
		t.unsupported(at.expr.Range())
		f.path = []string{types.AnyKey}
	case outputs:
		t.usage.Whole, f.path = true, []string{types.AnyKey}
	case value:
	}
	rebuilt := f.stage != value || f.rebuilt || len(f.wraps) > 0
	return flow{stage: value, path: f.path, blurred: true, rebuilt: rebuilt, via: f.via}
}

func (t *tracer) sink(at place, f flow, what string) {
	t.usage.Sinks = append(t.usage.Sinks, Sink{Path: t.consume(at, f).path, What: what, Where: at.expr.Range()})
}

// iterated notes a use that takes the keys of a collection, which for a set are not those of a tuple.
func (t *tracer) iterated(at place, f flow, what string) {
	if f.stage == value && len(f.wraps) == 0 && !f.rebuilt {
		sink := Sink{Path: f.path, OnlySets: !f.blurred, What: what, Where: at.expr.Range()}
		t.usage.Sinks = append(t.usage.Sinks, sink)
	}
}

// place is an expression, and the nodes above it.
type place struct {
	module  *module.Module
	expr    hclsyntax.Expression
	parents []hclsyntax.Node
}

// guards reports whether a try or can catches the expression's failure, and whether it may go unevaluated.
func (p place) guards() (asks, conditional bool) {
	conditional = p.overridden()
	var child hclsyntax.Node = p.expr
	for _, parent := range slices.Backward(p.parents) {
		switch parent := parent.(type) {
		case *hclsyntax.FunctionCallExpr:
			asks = asks || parent.Name == "try" || parent.Name == "can"
		case *hclsyntax.ConditionalExpr:
			conditional = conditional || child != parent.Condition
		case *hclsyntax.BinaryOpExpr:
			conditional = conditional || parent.Op == hclsyntax.OpLogicalAnd || parent.Op == hclsyntax.OpLogicalOr
		case *hclsyntax.ForExpr:
			conditional = conditional || child != parent.CollExpr
		case *hclsyntax.Block:
			conditional = conditional || mayBeSkipped(parent, child) || switchedOff(parent, p.expr)
		}
		child = parent
	}
	return asks, conditional
}

// overridden reports whether an override file replaces the attribute that holds the expression.
func (p place) overridden() bool {
	block, inBlock := p.parents[0].(*hclsyntax.Block)
	attr, direct := p.parents[min(1, len(p.parents)-1)].(*hclsyntax.Attribute)
	return inBlock && direct && slices.ContainsFunc(p.module.Files, func(file *module.File) bool {
		return file.Override() &&
			slices.ContainsFunc(file.Blocks(block.Type, block.Labels...), func(other *hclsyntax.Block) bool {
				return other != block && other.Body.Attributes[attr.Name] != nil
			})
	})
}

// mayBeSkipped reports whether a plan could leave a part of a block unevaluated.
func mayBeSkipped(block *hclsyntax.Block, part hclsyntax.Node) bool {
	if slices.Contains([]string{"provider", "provisioner", "connection", "check"}, block.Type) {
		return true
	}
	for _, name := range []string{"count", "for_each"} {
		if attr, ok := block.Body.Attributes[name]; ok && block.Type != "locals" && part != hclsyntax.Node(attr) {
			return true
		}
	}
	return false
}
