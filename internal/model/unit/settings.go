package unit

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Settings is what a file and its includes say together.
type Settings struct {
	// Source is terraform.source. Its Text is empty when the unit runs in place.
	Source       Setting
	Inputs       cty.Value
	RemoteState  *RemoteState
	Generates    []Generate
	ExtraArgs    []ExtraArgs
	Dependencies []Dependency
	// Order holds the paths of the dependencies blocks.
	Order []OrderPath
	// Skip is the skip attribute of Terragrunt before 1.0.
	Skip              bool
	VersionConstraint string
}

// Setting is a text, and the expression that gave it.
type Setting struct {
	Text string
	In   *Config
	Expr hclsyntax.Expression
}

// Generate is a generate block that is not disabled.
type Generate struct {
	Label, Path, IfExists string
	Contents              Setting
}

// ExtraArgs is an extra_arguments block.
type ExtraArgs struct {
	Label                              string
	Commands, Arguments                []string
	RequiredVarFiles, OptionalVarFiles []string
	Env                                cty.Value
	In                                 *Config
	Block                              *hclsyntax.Block
}

// Settings evaluates the file with its includes merged in.
func (c *Config) Settings() Settings {
	settings := Settings{Source: c.source(), RemoteState: c.remoteState(), Generates: c.generates(),
		ExtraArgs: c.extraArgs(), Dependencies: c.dependencies(), Order: c.order()}
	settings.Inputs, _ = c.section("inputs")
	settings.Skip = c.Scalar("skip").RawEquals(cty.True)
	settings.VersionConstraint = eval.Text(c.Scalar("terraform_version_constraint"))
	return settings
}

// Scalar evaluates a top-level attribute in the strongest file that gives it a value.
func (c *Config) Scalar(name string) cty.Value {
	for _, layer := range slices.Backward(c.Layers()) {
		if value := layer.Attribute(layer.File.Body(), name); !value.IsNull() {
			return value
		}
	}
	return eval.Null
}

func (c *Config) setting(body *hclsyntax.Body, name string) Setting {
	attr, ok := body.Attributes[name]
	if !ok {
		return Setting{}
	}
	return Setting{Text: eval.Text(c.Eval(attr.Expr)), In: c, Expr: attr.Expr}
}

func (c *Config) source() Setting {
	for _, layer := range slices.Backward(c.Layers()) {
		for _, block := range syntax.Blocks(layer.File.Body(), "terraform") {
			if source := layer.setting(block.Body, "source"); source.Text != "" {
				return source
			}
		}
	}
	return Setting{}
}

func (c *Config) inputs() cty.Value {
	merged := cty.EmptyObjectVal
	for _, layer := range slices.Backward(c.Layers()) {
		if layer.top() != c && layer != c {
			continue // The autoinclude is merged last, and never deeply.
		}
		own := layer.Attribute(layer.File.Body(), "inputs")
		if layer != c && layer.mergesDeep() {
			merged = deepMerge(own, merged)
		} else {
			merged = eval.Merge(own, merged)
		}
	}
	if c.Auto != nil {
		return eval.Merge(merged, c.Auto.inputs())
	}
	return merged
}

// deepMerge is Terragrunt's: maps merge, lists are concatenated, and otherwise the child wins.
func deepMerge(parent, child cty.Value) cty.Value {
	switch {
	case eval.IsMapping(parent) && eval.IsMapping(child):
		inherited, _ := eval.Fields(parent)
		fields, _ := eval.Fields(child)
		for name, field := range fields {
			if earlier, ok := inherited[name]; ok {
				fields[name] = deepMerge(earlier, field)
			}
		}
		return eval.Merge(parent, child, cty.ObjectVal(fields))
	case eval.Countable(parent) && eval.Countable(child) && !eval.IsMapping(parent) && !eval.IsMapping(child):
		return cty.TupleVal(append(parent.AsValueSlice(), child.AsValueSlice()...))
	case eval.IsSymbol(parent) && eval.Countable(child):
		return eval.Derive("deep merge", parent, child)
	}
	return child
}

func (c *Config) generates() []Generate {
	var all []Generate
	add := func(label string, value cty.Value, contents Setting) {
		all = slices.DeleteFunc(all, func(earlier Generate) bool { return earlier.Label == label })
		contents.Text = eval.Text(eval.Field(value, "contents"))
		if !eval.Field(value, "disable").RawEquals(cty.True) {
			all = append(all, Generate{Label: label, Path: eval.Text(eval.Field(value, "path")),
				IfExists: eval.Text(eval.Field(value, "if_exists")), Contents: contents})
		}
	}
	for _, layer := range c.Layers() {
		// The blocks may be given as an attribute: generate = local.common.generate
		if attr, ok := layer.File.Body().Attributes["generate"]; ok {
			if value := layer.Eval(attr.Expr); eval.IsMapping(value) {
				for label, block := range value.Elements() {
					add(label.AsString(), block, Setting{In: layer, Expr: attr.Expr})
				}
			}
		}
		for _, block := range syntax.Blocks(layer.File.Body(), "generate") {
			if contents, ok := block.Body.Attributes["contents"]; ok {
				add(syntax.Label(block), layer.object(block.Body), Setting{In: layer, Expr: contents.Expr})
			}
		}
	}
	return all
}

func (c *Config) extraArgs() []ExtraArgs {
	var all []ExtraArgs
	for _, layer := range c.Layers() {
		for _, terraform := range syntax.Blocks(layer.File.Body(), "terraform") {
			for _, block := range syntax.Blocks(terraform.Body, "extra_arguments") {
				texts := func(name string) []string { return eval.Texts(layer.Attribute(block.Body, name)) }
				args := ExtraArgs{
					Label:            syntax.Label(block),
					Commands:         texts("commands"),
					Arguments:        texts("arguments"),
					RequiredVarFiles: texts("required_var_files"),
					OptionalVarFiles: texts("optional_var_files"),
					Env:              layer.Attribute(block.Body, "env_vars"),
					In:               layer,
					Block:            block,
				}
				i := slices.IndexFunc(all, func(earlier ExtraArgs) bool { return earlier.Label == args.Label })
				if i >= 0 {
					all[i] = args
				} else {
					all = append(all, args)
				}
			}
		}
	}
	return all
}

// AppliesTo reports whether the block applies to any of the commands.
func (a ExtraArgs) AppliesTo(commands ...string) bool {
	return slices.ContainsFunc(a.Commands, func(command string) bool {
		return slices.Contains(commands, command) || !eval.KnownText(command)
	})
}
