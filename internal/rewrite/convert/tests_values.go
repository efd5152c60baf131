package convert

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/tftest"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// overridden spells what a run's overrides give to a slot, in one instance of its module.
func overridden(run tftest.Run, in *module.Instance, read *slot) (string, *unsupplied) {
	s := read.site
	block := in.Module.Lookup(s.name)
	if block == nil {
		// Terragrunt generates the block, so a test never had it.
		return "", nil
	}
	address := in.Address() + "data." + module.RemoteState + "." + s.name
	repetition := block.Repetition()
	if found := bridge.Find(in.Module, block); found != nil {
		repetition = found.Original
	}
	instances, err := in.Expand(repetition)
	if err != nil {
		return "", unsuppliedf(s, "The instances of %s cannot be listed: %v", address, err)
	}
	var texts []string
	for _, each := range instances {
		override, found := run.OverrideOf(in, s.name, each)
		if !found && run.Replaces(in) {
			return "", nil
		}
		if !found || override.Outputs() == nil {
			return "", unsuppliedf(s, "The run has no override_data that writes out the outputs of %s. "+
				"Give it one, or set the variables that take the block's place", address)
		}
		texts = append(texts, outputText(run.File.File, override.Outputs(), read.Output))
	}
	if s.form.Repeat == module.Single {
		return strings.Join(texts, ""), nil
	}
	text, known := collectionText(s.form.Repeat, instances, texts)
	if !known {
		return "", unsuppliedf(s, "The instances of %s are not known offline. Set var.%s in the run", address, read.Variable)
	}
	return text, nil
}

// outputText gives the source of one output among those of an override, or of them all where output is "".
func outputText(file *syntax.File, outputs hclsyntax.Expression, output string) string {
	_, written := outputs.(*hclsyntax.ObjectConsExpr)
	switch entry := syntax.Entry(outputs, output); {
	case output == "":
		return file.Text(outputs.Range())
	case entry != nil:
		return file.Text(entry.ValueExpr.Range())
	case written:
		return "null"
	}
	return file.Text(outputs.Range()) + spell.Selector(output)
}

// fitsType reports whether a variable may accept a value. An override has no type to keep to.
func fitsType(text string, variable *module.Item) bool {
	expr, err := syntax.ParseExpression("", []byte(text))
	if err != nil {
		return false
	}
	value, err := eval.Constant(expr)
	if err != nil {
		// Only the run can tell.
		return true
	}
	_, err = ctyconvert.Convert(value, module.Type(variable))
	return err == nil
}

// write makes the edits.
func (c *testChange) write(x *index, d *draft.Draft) error {
	doc := d.File(c.file.Path)
	for _, block := range c.overrides {
		doc.Remove(block.Range())
	}
	for where, text := range c.reads {
		doc.Replace(where, text)
	}
	// The variables go in afterwards, so that none is placed by a line that has gone.
	if err := d.Flush(); err != nil {
		return err
	}
	doc = d.File(c.file.Path)
	runs := syntax.Blocks(doc.Body(), "run")
	shared := c.sharedValues(x)
	if len(shared) > 0 && !addVariables(doc, doc.Body(), shared) {
		doc.InsertBefore(runs[0].Range(), variablesBlock(shared))
	}
	for i, run := range runs {
		own := maps.Clone(c.values[i])
		maps.DeleteFunc(own, func(name, text string) bool { return shared[name] == text })
		if len(own) == 0 || addVariables(doc, run.Body, own) {
			continue
		}
		if asserts := syntax.Blocks(run.Body, "assert"); len(asserts) > 0 {
			doc.InsertBefore(asserts[0].Range(), variablesBlock(own))
		} else {
			doc.AddBlock(run, variablesBlock(own))
		}
	}
	return nil
}

// sharedValues picks the values for the file's own variables block: those that its own overrides gave.
func (c *testChange) sharedValues(x *index) map[string]string {
	shared := map[string]string{}
	for i, run := range slices.Backward(c.file.Runs) {
		if len(tftest.OverridesIn(run.Block.Body)) == 0 {
			maps.Copy(shared, c.values[i])
		}
	}
	// A run of another module may have a variable of the same name, and count on its default.
	for i, run := range c.file.Runs {
		maps.DeleteFunc(shared, func(name, _ string) bool {
			unset := c.values[i][name] == "" && run.Variables()[name] == nil
			return unset && (run.Dir == "" || x.graph.Loader.Load(run.Dir).Variables()[name] != nil)
		})
	}
	return shared
}

// addVariables adds to the variables block of a body, and reports whether it has one.
func addVariables(doc *edit.Doc, body *hclsyntax.Body, values map[string]string) bool {
	blocks := syntax.Blocks(body, "variables")
	if len(blocks) > 0 {
		doc.AddAttribute(blocks[0], syntax.LastAttribute(blocks[0].Body), assignments(values))
	}
	return len(blocks) > 0
}

func variablesBlock(values map[string]string) string {
	return "variables {\n" + assignments(values) + "\n}"
}

func assignments(values map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+" = "+strings.ReplaceAll(values[name], "\r\n", "\n"))
	}
	return strings.Join(lines, "\n")
}
