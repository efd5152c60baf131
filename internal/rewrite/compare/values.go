package compare

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// values compares what the root's modules compute, where their text alone does not settle it.
func (r *root) values() {
	in := &instance{root: r, was: r.was.Root, now: r.now.Root}
	in.change = r.codeChange(in.was.Module, in.now.Module)
	in.compare()
}

// instance is a module as one root reaches it, before and after.
type instance struct {
	*root
	was, now *module.Instance
	change   *codeChange
	parent   *instance

	children map[*module.Call][]*instance
	// unsteady holds the answers of mayDiffer for variables, locals and outputs.
	unsteady map[Name]bool
}

func (in *instance) compare() {
	if in.moving() {
		in.evaluated = append(in.evaluated, in.was.Module.Dir)
		in.moved()
	} else if in.observesItself(in.was.Module) {
		in.reads()
	}
	for _, call := range in.was.Module.Calls {
		if call.Dir == "" || !in.observers[call.Dir] && !in.argumentsMayDiffer(call) {
			continue
		}
		for _, child := range in.called(call) {
			child.compare()
		}
	}
}

// called pairs the instances of a call.
func (in *instance) called(call *module.Call) []*instance {
	if children, done := in.children[call]; done {
		return children
	}
	var children []*instance
	twin := in.now.Module.Call(call.Name)
	// A call that goes to a new version runs other code, which was proved when it was made.
	if twin != nil && twin.Dir == in.move.Path(call.Dir) {
		was, now := in.was.Children(call).Instances, in.now.Children(twin).Instances
		sameKey := func(a, b *module.Instance) bool { return in.exact().SameText(a.Each.Key, b.Each.Key) }
		if len(now) > 0 && in.crossed(cty.StringVal(now[0].Each.Key)) {
			now = nil
		} else if in.moving() && !slices.EqualFunc(was, now, sameKey) {
			in.differ(OfCode, "the instances of "+in.was.Address()+"module."+call.Name, call.Range())
		}
		for i := range min(len(was), len(now)) {
			change := in.codeChange(was[i].Module, now[i].Module)
			children = append(children, &instance{root: in.root, was: was[i], now: now[i], change: change, parent: in})
		}
	}
	if in.children == nil {
		in.children = map[*module.Call][]*instance{}
	}
	in.children[call] = children
	return children
}

// moved evaluates, on both sides of a move, each argument that may have changed with it.
func (in *instance) moved() {
	if len(in.change.respelled) == 0 && !in.observesItself(in.was.Module) && !in.receivesOtherValues() {
		return
	}
	for _, files := range pairFiles(in.was.Module, in.now.Module) {
		if in.acceptsFile(files.was) {
			continue
		}
		for _, pair := range files.declarations() {
			if pair.was != nil && pair.now != nil && pair.kind() != "locals" {
				in.declaration(pair)
			}
		}
	}
}

func (in *instance) declaration(pair blockPair) {
	address := addressOf(pair.was)
	repetition := repetitionOf(pair.was)
	// What depends on each.value may differ if the collection does.
	unsteady := repetition.Expr != nil && in.attributeMayDiffer(repeater(pair.was))
	var suspects []argument
	in.collect(pair, address, func(a argument) {
		if !in.judgedWhereUsed(pair.was, a) && (in.attributeMayDiffer(a.was) || unsteady && usesEach(a.was)) {
			suspects = append(suspects, a)
		}
	})
	if len(suspects) == 0 {
		return
	}
	was, _ := in.was.Expand(repetition)
	now, _ := in.now.Expand(repetitionOf(pair.now))
	if len(now) > 0 && in.crossed(cty.StringVal(now[0].Key)) {
		return
	}
	if !slices.EqualFunc(was, now, func(a, b module.Each) bool { return in.exact().SameText(a.Key, b.Key) }) {
		in.differ(OfCode, "the instances of "+in.was.Address()+address, pair.was.TypeRange)
		return
	}
	for _, suspect := range suspects {
		for i := range was {
			in.evaluate(suspect, was[i], now[i])
		}
		// With count = 0 nothing is planned today, but what was rewritten must still be right.
		if len(was) == 0 && in.change.respelled[suspect.was] {
			in.evaluate(suspect, module.Each{}, module.Each{})
		}
	}
}

// argument is an attribute that both sides have, at any depth of a declaration.
type argument struct {
	attributePair
	// address is that of the block which holds it.
	address string
}

func (in *instance) collect(pair blockPair, address string, visit func(argument)) {
	for _, attr := range pairAttributes(pair.was.Body, pair.now.Body) {
		// depends_on = [module.network] names a module, and takes none of its outputs.
		if attr.was != nil && attr.now != nil && attr.name != "depends_on" {
			visit(argument{attr, address})
		}
	}
	for _, nested := range pairBlocks(pair.was.Body.Blocks, pair.now.Body.Blocks) {
		if nested.was != nil && nested.now != nil && !isBackend(address, nested) {
			in.collect(nested, address+"."+nested.kind(), visit)
		}
	}
}

// judgedWhereUsed reports whether an argument only hands a value on. A path may then change, if what reads it still
// gets the same file.
func (in *instance) judgedWhereUsed(block *hclsyntax.Block, a argument) bool {
	if a.address != addressOf(block) {
		return false
	}
	switch block.Type {
	case "variable":
		return a.name == "default"
	case "output":
		return a.name == "value" && in.parent != nil
	case "module":
		call := in.was.Module.Call(syntax.Label(block))
		return call != nil && call.Dir != "" && !slices.Contains([]string{"version", "providers", "depends_on"}, a.name)
	case "data":
		return a.name == "config" && strings.HasPrefix(a.address, string(Lookup("")))
	}
	return false
}

func (in *instance) evaluate(a argument, wasEach, nowEach module.Each) {
	was, now := in.was.Eval(a.was.Expr, wasEach), in.now.Eval(a.now.Expr, nowEach)
	what := in.was.Address() + a.address + "." + a.name
	switch {
	case in.exact().Same(was, now) || in.crossed(now):
	case in.data().Same(was, now):
		followed := Difference{Subject: OfCode, Root: in.root.was, Dir: in.root.was.Dir, What: what, Where: a.where()}
		in.followed = append(in.followed, followed)
	default:
		in.valueDiffers(a.address+"."+a.name, OfCode, "", what, a.where())
	}
}

// repeater gives a block's count or for_each, or nil.
func repeater(block *hclsyntax.Block) *hclsyntax.Attribute {
	if count := block.Body.Attributes["count"]; count != nil {
		return count
	}
	return block.Body.Attributes["for_each"]
}

func repetitionOf(block *hclsyntax.Block) module.Repetition {
	return (&module.Item{Decls: []module.Decl{{Block: block}}}).Repetition()
}

func usesEach(attr *hclsyntax.Attribute) bool {
	return slices.ContainsFunc(syntax.RefsIn(attr.Expr), func(ref *syntax.Ref) bool {
		return ref.Is("each") || ref.Is("count")
	})
}
