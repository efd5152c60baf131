package compare

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// attributeMayDiffer reports whether a move can have changed an attribute's value: it was respelled, it looks at a
// file or at its own directory, or it refers to something that may differ. Nothing else is evaluated, for much
// that is valid Terraform is no value at all, such as ignore_changes = [port].
//
// What a resource gives is never unsteady, since its arguments are compared where they stand.
func (in *instance) attributeMayDiffer(attr *hclsyntax.Attribute) bool {
	if attr == nil {
		return false
	}
	if in.change.respelled[attr] {
		return true
	}
	looksAround := false
	syntax.Visit(attr.Expr, func(node hclsyntax.Node) {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && (eval.ReadsFile(call.Name) || call.Name == "abspath") {
			looksAround = true
		}
	})
	return looksAround || slices.ContainsFunc(syntax.RefsIn(attr.Expr), in.referenceMayDiffer)
}

func (in *instance) referenceMayDiffer(ref *syntax.Ref) bool {
	name := ref.Name(1)
	switch {
	case ref.Is("path"):
		return !in.was.Eval(ref.Expr, module.Each{}).RawEquals(in.now.Eval(ref.Expr, module.Each{}))
	case ref.Is("var"):
		return in.remembered(Variable(name), func() bool { return in.variableMayDiffer(name) })
	case ref.Is("local"):
		return in.remembered(Local(name), func() bool {
			return in.attributeMayDiffer(in.was.Module.Locals[name].Attribute)
		})
	case ref.Is("module"):
		return in.remembered(Argument(name, ""), func() bool { return in.outputsMayDiffer(in.was.Module.Call(name)) })
	}
	return false
}

// remembered works out an answer once. While it does, the answer is no, which ends a loop of references.
func (in *instance) remembered(name Name, mayDiffer func() bool) bool {
	if answer, known := in.unsteady[name]; known {
		return answer
	}
	if in.unsteady == nil {
		in.unsteady = map[Name]bool{}
	}
	in.unsteady[name] = false
	answer := mayDiffer()
	in.unsteady[name] = answer
	return answer
}

func (in *instance) variableMayDiffer(name string) bool {
	declared := in.was.Module.Variables()[name]
	if declared == nil || in.acceptsVariable(name) {
		return false
	}
	if in.attributeMayDiffer(declared.Attr("default")) {
		return true
	}
	if in.parent == nil {
		return in.inputRespelled(name)
	}
	argument := in.was.Call.Attr(name)
	if argument == nil {
		return false
	}
	repeated := in.parent.attributeMayDiffer(in.was.Call.Attr("for_each")) && usesEach(argument)
	return repeated || in.parent.attributeMayDiffer(argument)
}

// inputRespelled reports whether an input has another text, which it may where it is a path that follows the move.
func (r *root) inputRespelled(name string) bool {
	was, wasSet := r.was.Vars.Set[name]
	now, isSet := r.now.Vars.Set[name]
	return wasSet && isSet && !r.move.Exact().Same(was.Value, now.Value)
}

// receivesOtherValues reports whether anything that comes into the module from outside may differ.
func (in *instance) receivesOtherValues() bool {
	// Below the root, compare is only called for a module that observes, or whose arguments may differ.
	if in.parent != nil {
		return true
	}
	for name := range in.root.was.Vars.Set {
		if in.inputRespelled(name) {
			return true
		}
	}
	return slices.ContainsFunc(in.was.Module.Calls, func(call *module.Call) bool { return in.observers[call.Dir] })
}

func (in *instance) argumentsMayDiffer(call *module.Call) bool {
	if !in.moving() {
		return false
	}
	for _, decl := range call.Decls {
		if slices.ContainsFunc(syntax.Attributes(decl.Block.Body), in.attributeMayDiffer) {
			return true
		}
	}
	return false
}

// outputsMayDiffer is false for a module that cannot be read: its arguments are compared, as a resource's are.
func (in *instance) outputsMayDiffer(call *module.Call) bool {
	if call == nil || call.Dir == "" || !in.observers[call.Dir] && !in.argumentsMayDiffer(call) {
		return false
	}
	for _, child := range in.called(call) {
		for _, output := range child.was.Module.Outputs() {
			if child.attributeMayDiffer(output.Attr("value")) {
				return true
			}
		}
	}
	return false
}
