package wireregion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// writeCode has Terraform code read variables, and notes the names that it rewrites.
func (s *survey) writeCode(d *draft.Draft, sites []site, names compare.Code) {
	if len(sites) == 0 {
		return
	}
	modules := emit.NewModules(s.graph, func(name string) bool { return emit.MayEdit(s.graph, name) })
	declared := map[[2]string]bool{}
	for _, st := range sites {
		var file *module.File
		var dir string
		for _, u := range s.usersOf(st.file) {
			m := region.RootOf(s.graph, u).Module
			dir = m.Dir
			file = m.Files[slices.IndexFunc(m.Files, func(file *module.File) bool { return file.Path == st.file })]
			names.Add(dir, st.name, compare.Variable(st.variable))
		}
		doc := emit.Open(d, file)
		source, variable := variableFor(st)
		doc.Replace(st.span(), source)

		// A file that several modules share, or that a unit adds to one, brings its variable along.
		isOwn := file.Origin == module.Own && !modules.Linked(st.file)
		owner := [2]string{st.file, st.variable}
		if isOwn {
			owner[0] = dir
		}
		switch {
		case !st.declares || declared[owner]:
		case isOwn:
			modules.AddVariable(d, dir, variable, nil)
		default:
			doc.InsertBefore(doc.Body().Blocks[blockAt(doc, st)].Range(), variable.Block())
		}
		declared[owner] = true
	}
}

// variableFor gives the source that replaces a site of code, and the variable that it reads if that is new.
func variableFor(st site) (string, emit.Variable) {
	variable := emit.Variable{Name: st.variable, Description: "The region of the default provider.", Type: cty.String}
	reference := "var." + st.variable
	old, _ := syntax.ParseExpression(st.file, []byte(st.old))
	if text, isLiteral := syntax.Literal(old); isLiteral || !st.declares {
		variable.Default = spell.Quote(strings.TrimSuffix(text, st.form.suffix))
		return st.form.spell(reference), variable
	}
	// region = local.regions[var.env] may say something else in each environment.
	variable.Default = "null"
	return fmt.Sprintf("%s == null ? %s : %s", reference, operand(st.old), st.form.spell(reference)), variable
}

// blockAt gives the index of the top-level block that holds a site.
func blockAt(doc *edit.Doc, st site) int {
	return slices.IndexFunc(doc.Body().Blocks, func(block *hclsyntax.Block) bool {
		return block.Range().ContainsOffset(st.start)
	})
}
