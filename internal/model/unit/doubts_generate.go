package unit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
)

// generateDoubts lists the generated files that do not become a part of the module as it is evaluated.
func (u *Unit) generateDoubts(moduleDir string) []doubt.Doubt {
	var found []doubt.Doubt
	for _, generate := range u.Generates {
		unknown := isUnknownText(generate.Contents.Text)
		dir, name := path.Split(path.Clean(generate.Path))
		unnamed := isUnknownText(name)
		isVarFile := strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
		hidden := doubt.Doubt{Range: generate.Contents.Expr.Range()}
		switch {
		// A var file that only an argument names is not among those that are read.
		case !unknown && !unnamed && dir == "" && (!isVarFile || LoadsUnasked(name)):
			continue
		case !unnamed && !isVarFile && !syntax.IsTerraform(name):
			continue
		case unknown:
			origins := eval.Origins(cty.StringVal(generate.Contents.Text))
			hidden.Cause = fmt.Sprintf("The text of the generate block %q depends on %s", generate.Label, origins)
			hidden.Remedy = "Write it as a heredoc, or read it with file() or templatefile()."
		default:
			hidden.Cause = fmt.Sprintf("The generate block %q writes %s", generate.Label, eval.Show(generate.Path))
			hidden.Remedy = "Move what it writes into a file of the module."
		}
		texts := []string{generate.Contents.Text}
		if unknown {
			texts = u.scratch(generate.Contents.In).possibleTexts(generate.Contents.Expr)
		}
		hidden.Hides, hidden.Blind = doubt.Code, len(texts) == 0
		if isVarFile {
			hidden.Hides = doubt.Variables
		} else if eval.KnownText(dir) {
			hidden.Module = u.loader.Tree.Join(moduleDir, dir)
		}
		for _, text := range texts {
			if isVarFile {
				hidden.AddVarFile(name, text)
			} else {
				hidden.AddCode(text)
			}
		}
		found = append(found, hidden)
	}
	return append(found, u.unknownGenerates()...)
}

// unknownGenerates finds blocks of which not even the labels are known: generate = jsondecode(run_cmd("./files.sh"))
func (u *Unit) unknownGenerates() []doubt.Doubt {
	var found []doubt.Doubt
	for _, layer := range u.Own.Layers() {
		attr := layer.File.Body().Attributes["generate"]
		if attr == nil {
			continue
		}
		if _, rest := eval.Fields(u.scratch(layer).Eval(attr.Expr)); !rest.IsNull() {
			found = append(found, doubt.Doubt{
				Hides:  doubt.Code,
				Blind:  true,
				Range:  attr.SrcRange,
				Cause:  fmt.Sprintf("The generate blocks come from %s", eval.Origins(rest)),
				Remedy: giveUnknowns,
			})
		}
	}
	return found
}

func isUnknownText(text string) bool {
	return !eval.KnownText(text) && eval.IsSymbol(cty.StringVal(strings.TrimSpace(text)))
}

// possibleTexts gives the texts that an unknown expression is made from, or nil where it may be anything.
func (c *Config) possibleTexts(expr hclsyntax.Expression) []string {
	value := c.Eval(expr)
	if !isUnknownText(eval.Text(value)) {
		return []string{eval.Text(value)}
	}
	// A local that fails may refer to itself.
	if slices.ContainsFunc(eval.Origins(value), func(origin eval.Origin) bool { return origin.Kind == eval.Failure }) {
		return nil
	}
	if name, ok := syntax.NameUnder("local", expr); ok && c.File.Local(name) != nil {
		expr = c.File.Local(name).Expr
	}
	switch expr := syntax.Bare(expr).(type) {
	// get_aws_account_id() == "1234" ? local.provider : ""
	case *hclsyntax.ConditionalExpr:
		yes, no := c.possibleTexts(expr.TrueResult), c.possibleTexts(expr.FalseResult)
		if yes == nil || no == nil {
			return nil
		}
		return append(yes, no...)
	// jsonencode({ vpc_id = dependency.vpc.outputs.id })
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "jsonencode" && len(expr.Args) == 1 {
			return encodedTexts(c.Eval(expr.Args[0]))
		}
	}
	// run_cmd("cat", "${get_repo_root()}/shared/provider.txt")
	origin, words, isLeaf := eval.Leaf(strings.TrimSpace(eval.Text(value)))
	if isLeaf && origin.Kind == eval.Command && len(words) == 2 && words[0] == "cat" {
		return c.unit.texts(c.unit.matching(wildcards(words[1]), c.Dir))
	}
	return nil
}

// encodedTexts stands for the JSON of an object whose keys are known, with a line for each key.
func encodedTexts(object cty.Value) []string {
	fields, rest := eval.Fields(object)
	if !rest.IsNull() {
		return nil
	}
	var texts []string
	for name, field := range fields {
		texts = append(texts, fmt.Sprintf("%q: %s", name, eval.Fingerprint(field)))
	}
	slices.Sort(texts)
	return texts
}
