package convert

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// argument is a new argument of a call.
type argument struct {
	from *port
	*inlet
}

func (s *selection) newArguments() []argument {
	var arguments []argument
	for _, p := range s.allPorts() {
		for _, in := range p.inlets {
			if s.needed[p] && in.child != nil && !in.exists {
				arguments = append(arguments, argument{p, in})
			}
		}
	}
	slices.SortStableFunc(arguments, func(a, b argument) int { return cmp.Compare(a.child.name, b.child.name) })
	return arguments
}

// writeThreads declares the variables of the modules above the bridges, and passes them down.
func (s *selection) writeThreads() error {
	s.declare(s.newPorts(false))
	if err := s.files.Flush(); err != nil {
		return err
	}
	started := map[*hclsyntax.Block]bool{}
	for _, arg := range s.newArguments() {
		s.eachCallBlock(arg.from.dir, arg.call, func(doc *edit.Doc, block *hclsyntax.Block) {
			text := arg.child.name + " = " + argumentFor(arg.from.name, arg.spread)
			above, below := s.neighbours(block, arg)
			if below != nil {
				doc.AddAbove(below.SrcRange.Start.Byte, text)
				return
			}
			if !started[block] && !slices.ContainsFunc(syntax.Attributes(block.Body), isInput) {
				text = "\n" + text
			}
			started[block] = true
			doc.AddAttribute(block, above, text)
		})
	}
	return nil
}

// eachCallBlock visits a call's block, and its twin in a file that only Terraform reads.
func (a *Analysis) eachCallBlock(dir string, call *module.Call, visit func(*edit.Doc, *hclsyntax.Block)) {
	for _, file := range a.variants[dir][0].Files {
		if file.Path == call.Decls[0].File.Path || file.Shadowed && a.cannotEdit(file) == nil {
			doc := a.files.open(file)
			for _, block := range syntax.Blocks(doc.Body(), "module", call.Name) {
				visit(doc, block)
			}
		}
	}
}

func isInput(attr *hclsyntax.Attribute) bool { return !module.IsMetaArgument(attr.Name) }

// neighbours places a new argument below the last input, but in order of name among those that earlier runs added.
func (s *selection) neighbours(block *hclsyntax.Block, arg argument) (above, below *hclsyntax.Attribute) {
	variables := s.graph.Loader.Load(arg.call.Dir).Variables()
	for _, attr := range syntax.Attributes(block.Body) {
		if variable := variables[attr.Name]; variable != nil && bridge.Described(variable.Decls[0].Block) && attr.Name > arg.child.name {
			return above, attr
		}
		if isInput(attr) || (above == nil || !isInput(above)) && attr.Name != "depends_on" {
			above = attr
		}
	}
	return above, nil
}
