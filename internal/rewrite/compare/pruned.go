package compare

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// pruned reports whether the step takes a variable from the root's module. Its code is held to having no use for it.
func (r *root) pruned(name string) bool {
	return slices.Contains(r.expect.Pruned, name) && r.now.Inspected() && r.now.Module.Variables()[name] == nil
}

// prunedFlags finds a -var that outlives its variable. Terraform rejects that, though it ignores an input.
func (r *root) prunedFlags() {
	if len(r.expect.Pruned) == 0 {
		return
	}
	for _, args := range r.now.ExtraArgs {
		for _, flag := range unit.VarArguments(args.Arguments) {
			if r.pruned(flag.Name) && r.was.Module.Variables()[flag.Name] != nil {
				r.differ(OfValidity, "var."+flag.Name+" to be undeclared, which it passes with -var", hcl.Range{})
			}
		}
	}
}

// unprunedArguments gives the arguments of an extra_arguments block, less each -var of a pruned variable.
func (l layer) unprunedArguments(in *unit.Config, body *hclsyntax.Body) []string {
	arguments := slices.Clone(eval.Texts(in.Attribute(body, "arguments")))
	for _, flag := range slices.Backward(unit.VarArguments(arguments)) {
		if l.pruned(flag.Name) {
			arguments = slices.Delete(arguments, flag.Start, flag.End)
		}
	}
	return arguments
}

// onlyPrunedFlags reports whether an extra_arguments block did nothing but pass pruned variables.
func (l layer) onlyPrunedFlags(block *hclsyntax.Block) bool {
	passesSome := len(eval.Texts(l.wasIn.Attribute(block.Body, "arguments"))) > 0
	return passesSome && len(block.Body.Attributes) == 2 && len(l.unprunedArguments(l.wasIn, block.Body)) == 0
}

// losesPrunedFlags reports whether an attribute is a list of arguments that differs in pruned variables alone.
func (l layer) losesPrunedFlags(pair blockPair, attr attributePair) bool {
	if len(l.expect.Pruned) == 0 || pair.kind() != "extra_arguments" || attr.name != "arguments" {
		return false
	}
	was, now := pair.bodies()
	return slices.Equal(l.unprunedArguments(l.wasIn, was), l.unprunedArguments(l.nowIn, now))
}
