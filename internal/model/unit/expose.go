package unit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// MaxReadDepth is how many read_terragrunt_config calls may nest.
const MaxReadDepth = 100

var sections = []string{"locals", "inputs", "dependency", "dependencies", "remote_state", "terraform", "generate",
	"download_dir", "iam_role", "terraform_binary", "terraform_version_constraint", "terragrunt_version_constraint"}

// value is the file as an exposed include or read_terragrunt_config shows it.
func (c *Config) value() cty.Value {
	if c.isStack() {
		return c.stackValue()
	}
	fields := map[string]cty.Value{}
	for _, name := range sections {
		if value := c.shown(name); !value.IsNull() || name != "terraform" && name != "remote_state" {
			fields[name] = value
		}
	}
	for _, layer := range c.Layers() {
		for name := range layer.File.Body().Attributes {
			fields[name], _ = c.section(name)
		}
	}
	return cty.ObjectVal(fields)
}

// shown is a section as another file sees it: Terragrunt gives null, not an empty value, for some that a file lacks.
func (c *Config) shown(name string) cty.Value {
	value, _ := c.section(name)
	declared := slices.ContainsFunc(c.Layers(), func(layer *Config) bool {
		return layer.File.Body().Attributes[name] != nil || len(syntax.Blocks(layer.File.Body(), name)) > 0
	})
	switch {
	case name == "locals" && eval.IsMapping(value) && value.LengthInt() == 0:
		return eval.Null
	case declared || name == "dependency" || name == "generate":
		return value
	case slices.Contains([]string{"locals", "inputs", "dependencies", "remote_state", "terraform"}, name):
		return eval.Null
	}
	return cty.StringVal("")
}

func (c *Config) section(name string) (cty.Value, error) {
	return c.lazy.Get(name, func() cty.Value {
		switch name {
		case "locals":
			return c.Locals()
		case "inputs":
			return c.inputs()
		case "dependency":
			return c.dependencyValues()
		case "dependencies":
			var paths []string
			for _, order := range c.order() {
				paths = append(paths, order.Path.Text)
			}
			return cty.ObjectVal(map[string]cty.Value{"paths": eval.Strings(paths...)})
		case "remote_state":
			if state := c.remoteState(); state != nil {
				return state.Value()
			}
		case "terraform":
			source := eval.Null
			if text := c.source().Text; text != "" {
				source = cty.StringVal(text)
			}
			return cty.ObjectVal(map[string]cty.Value{"source": source})
		case "generate":
			return c.generateValues()
		}
		return c.Scalar(name)
	})
}

func (c *Config) generateValues() cty.Value {
	blocks := map[string]cty.Value{}
	for _, generate := range c.generates() {
		blocks[generate.Label] = cty.ObjectVal(map[string]cty.Value{"path": cty.StringVal(generate.Path),
			"if_exists": cty.StringVal(generate.IfExists), "contents": cty.StringVal(generate.Contents.Text)})
	}
	return cty.ObjectVal(blocks)
}

func (c *Config) readConfig(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	u, files := c.unit, c.unit.loader.Tree
	file := files.Join(c.Dir, eval.Text(args[0]))
	if files.Stat(file) == tree.Dir {
		file = path.Join(file, "terragrunt.hcl")
	}
	c.noteRead(file, call)
	switch {
	case files.Stat(file) != tree.File && len(args) > 1:
		return args[1], nil
	case files.Stat(file) != tree.File:
		return eval.Null, fmt.Errorf("%s does not exist", file)
	case slices.Contains(u.reading, file):
		return eval.Null, fmt.Errorf("the files read each other: %s -> %s", strings.Join(u.reading, " -> "), file)
	case len(u.reading) > MaxReadDepth:
		return eval.Null, fmt.Errorf("%s is more than the limit of %d reads deep", file, MaxReadDepth)
	}
	u.reading = append(u.reading, file)
	defer func() { u.reading = u.reading[:len(u.reading)-1] }()
	if u.read[file] == nil {
		if u.read == nil {
			u.read = map[string]*Config{}
		}
		u.read[file] = u.open(file, path.Dir(file), nil)
	}
	return u.read[file].value(), nil
}
