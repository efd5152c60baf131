package convert

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// argument is a new argument of a call.
type argument struct {
	from *variable
	to   *target
}

func (s *selection) newArguments() []argument {
	var arguments []argument
	for _, v := range s.layout.allVariables() {
		for _, in := range v.targets {
			if s.needed[v] && in.child != nil && !in.exists {
				arguments = append(arguments, argument{v, in})
			}
		}
	}
	slices.SortStableFunc(arguments, func(a, b argument) int { return cmp.Compare(a.to.child.name, b.to.child.name) })
	return arguments
}

// writeThreads declares the variables of the modules above the bridges, and passes them down.
func (s *selection) writeThreads(d *draft.Draft) error {
	s.declare(d, s.newVariables(false))
	if err := d.Flush(); err != nil {
		return err
	}
	started := map[*hclsyntax.Block]bool{}
	for _, arg := range s.newArguments() {
		s.index.eachCallBlock(d, arg.from.dir, arg.to.call, func(doc *edit.Doc, block *hclsyntax.Block) {
			text := arg.to.child.name + " = " + bridge.Argument(arg.from.name, arg.to.spread)
			above, below := s.neighbours(block, arg)
			if below != nil {
				doc.AddAbove(below.SrcRange.Start.Byte, text)
				return
			}
			// A blank line parts the first input from source and its kin.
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
func (x *index) eachCallBlock(d *draft.Draft, dir string, call *module.Call, visit func(*edit.Doc, *hclsyntax.Block)) {
	for _, file := range x.modules.Variants(dir)[0].Files {
		if file.Path == call.Decls[0].File.Path || file.Shadowed && x.cannotEdit(file) == nil {
			doc := emit.Open(d, file)
			for _, block := range syntax.Blocks(doc.Body(), "module", call.Name) {
				visit(doc, block)
			}
		}
	}
}

func isInput(attr *hclsyntax.Attribute) bool { return !module.IsMetaArgument(attr.Name) }

// neighbours places a new argument below the last input, but in order of name among those that earlier runs added.
func (s *selection) neighbours(block *hclsyntax.Block, arg argument) (above, below *hclsyntax.Attribute) {
	called := s.index.graph.Loader.Load(arg.to.call.Dir)
	for _, attr := range syntax.Attributes(block.Body) {
		if attr.Name > arg.to.child.name && s.index.likeOurs(called, attr.Name) {
			return above, attr
		}
		if isInput(attr) || (above == nil || !isInput(above)) && attr.Name != "depends_on" {
			above = attr
		}
	}
	return above, nil
}

func (s *selection) threadedDirs() map[string]bool {
	dirs := map[string]bool{}
	for _, arg := range s.newArguments() {
		dirs[arg.from.dir] = true
	}
	return dirs
}

// dirsOf lists the modules that some variables are in, in order.
func dirsOf(variables []*variable) []string {
	var dirs []string
	for _, v := range variables {
		dirs = append(dirs, v.dir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
