package compare

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// Accepted names the values that a person lets follow a move. A name stands for those below it too:
// generate.provider for generate.provider.contents.
type Accepted []string

// Has reports whether a value may change.
func (a Accepted) Has(value string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return value == name || strings.HasPrefix(value, name+".") })
}

// InputName names an input: inputs.unit.
func InputName(name string) string { return "inputs." + name }

// SettingName names an attribute of a Terragrunt file, by the innermost block around it, if any:
// generate.provider.contents, or iam_role.
func SettingName(block *hclsyntax.Block, attribute string) string {
	if block == nil || block.Type == "" {
		return attribute
	}
	return strings.Join(slices.Concat([]string{block.Type}, block.Labels, []string{attribute}), ".")
}

// ArgumentName names an attribute of Terraform's code, by the blocks around it, outermost first:
// aws_instance.web.tags.
func ArgumentName(blocks []*hclsyntax.Block, attribute string) string {
	var names []string
	for i, block := range blocks {
		if i == 0 {
			names = append(names, addressOf(block))
		} else {
			names = append(names, block.Type)
		}
	}
	return strings.Join(append(names, attribute), ".")
}

// valueDiffers records the difference of a value that a person could accept, and may have.
func (r *root) valueDiffers(value string, subject Subject, name, what string, where hcl.Range) {
	if r.expect.Accepted.Has(value) {
		r.accepted = append(r.accepted, Difference{Subject: subject, Root: r.was, Dir: r.was.Dir, What: what, Value: value})
		return
	}
	r.differNamed(subject, name, what, where)
	r.found[len(r.found)-1].Value = value
}

// settingDiffers records the difference of an attribute of a Terragrunt file.
func (l layer) settingDiffers(pair blockPair, attr attributePair) {
	what := strings.TrimPrefix(pair.title()+": "+attr.name, ": ")
	was, now := pair.bodies()
	movesState := !slices.Equal(stateText(l.wasIn.Attribute(was, attr.name)), stateText(l.nowIn.Attribute(now, attr.name)))
	// A path that leads somewhere else is broken, and has not followed anything.
	if movesState || paths.RuleOf(pair.kind(), attr.name).IsPath() {
		l.differ(OfSetting, what, attr.where())
		return
	}
	l.valueDiffers(SettingName(pair.either(), attr.name), OfSetting, "", what, attr.where())
}

// stateText lists the parts of a value that may say where a state is.
func stateText(value cty.Value) []string {
	var found []string
	for _, element := range cty.DeepValues(value) {
		text, _ := eval.String(element)
		found = append(found, backendBlock.FindAllString(text, -1)...)
		if !strings.Contains(text, "\n") {
			found = append(found, keyArgument.FindAllString(text, -1)...)
		}
	}
	return found
}

// acceptsFile reports whether a module's file is what an accepted generate block writes.
func (r *root) acceptsFile(file *module.File) bool {
	return file.Label != "" && r.expect.Accepted.Has("generate."+file.Label+".contents")
}

// acceptsVariable reports whether a variable gets an accepted value. What the module makes of that is accepted too.
func (in *instance) acceptsVariable(name string) bool {
	accepted := in.expect.Accepted
	if in.parent != nil {
		return accepted.Has(string(Argument(in.was.Call.Name, name)))
	}
	return accepted.Has(InputName(name)) || accepted.Has(string(Variable(name)))
}
