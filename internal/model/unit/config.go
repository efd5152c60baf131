package unit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Config is one file as one unit sees it: a shared include evaluates differently for each unit.
type Config struct {
	File *syntax.File
	// Dir is what get_terragrunt_dir gives: the including unit's directory for an include.
	Dir      string
	Includes []*Include
	// Via is the include that brought the file in, or nil.
	Via *Include
	// Auto is the autoinclude that overrides the file, or nil.
	Auto *Config

	unit *Unit
	lazy eval.Lazy
}

// Include is one include block.
type Include struct {
	Label  string
	Block  *hclsyntax.Block
	From   *Config
	Config *Config
	// Strategy is "shallow", "deep" or "no_merge".
	Strategy string
}

func (u *Unit) open(file, dir string, via *Include) *Config {
	c := &Config{File: u.parse(file), Dir: dir, Via: via, unit: u, lazy: eval.Lazy{Depth: &u.depth}}
	for _, block := range syntax.Blocks(c.File.Body(), "include") {
		if via != nil {
			u.fail(diag.Errorf("include", "An included file includes another",
				"Terragrunt allows one level: %s -> %s -> %s. Move this include into the unit.",
				via.From.File.Path, file, c.File.Text(block.DefRange())).At(block.DefRange()))
			break
		}
		c.include(block)
	}
	c.Auto = c.openAutoInclude()
	return c
}

func (c *Config) include(block *hclsyntax.Block) {
	files := c.unit.loader.Tree
	target := c.text(block.Body, "path")
	file := files.Join(c.Dir, target)
	if !eval.KnownText(target) || files.Stat(file) != tree.File {
		c.unit.noteLooked(file)
		c.unit.fail(diag.Errorf("include", "Cannot find an included file",
			"The path is %q. Correct it, or set the environment variable that it needs.",
			eval.Show(target)).At(block.DefRange()))
		return
	}
	include := &Include{
		Label:    syntax.Label(block),
		Block:    block,
		From:     c,
		Strategy: c.text(block.Body, "merge_strategy"),
	}
	if include.Strategy == "" {
		include.Strategy = "shallow"
	}
	include.Config = c.unit.open(file, c.Dir, include)
	c.Includes = append(c.Includes, include)
}

// Eval evaluates an expression as if it stood in this file.
func (c *Config) Eval(expr hclsyntax.Expression) cty.Value {
	if c.Via != nil {
		if value := c.unit.loader.constant(expr); value != cty.NilVal {
			return value
		}
	}
	return eval.Expr(c, expr)
}

// Attribute evaluates an attribute of a body in this file, and gives null when there is none.
func (c *Config) Attribute(body *hclsyntax.Body, name string) cty.Value {
	if attr, ok := body.Attributes[name]; ok {
		return c.Eval(attr.Expr)
	}
	return eval.Null
}

func (c *Config) text(body *hclsyntax.Body, name string) string {
	return eval.Text(c.Attribute(body, name))
}

func (c *Config) object(body *hclsyntax.Body) cty.Value {
	fields := make(map[string]cty.Value, len(body.Attributes))
	for _, attr := range syntax.Attributes(body) {
		fields[attr.Name] = c.Eval(attr.Expr)
	}
	return cty.ObjectVal(fields)
}

func (c *Config) local(name string) (cty.Value, error) {
	attr := c.File.Local(name)
	if attr == nil {
		return eval.Null, fmt.Errorf("there is no local named %q", name)
	}
	return c.lazy.Get("local."+name, func() cty.Value { return c.Eval(attr.Expr) })
}

// Locals evaluates all of the file's locals.
func (c *Config) Locals() cty.Value {
	fields := map[string]cty.Value{}
	for _, name := range c.evaluateLocals() {
		fields[name], _ = c.local(name)
	}
	return cty.ObjectVal(fields)
}

func (c *Config) evaluateLocals() (names []string) {
	for _, block := range syntax.Blocks(c.File.Body(), "locals") {
		for _, attr := range syntax.Attributes(block.Body) {
			_, _ = c.local(attr.Name)
			names = append(names, attr.Name)
		}
	}
	return names
}

// Variable implements eval.Scope.
func (c *Config) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	names := syntax.FirstNames(traversal)
	switch names[0] {
	case "local":
		if names[1] == "" {
			return c.Locals(), 1, nil
		}
		value, err := c.local(names[1])
		return value, 2, err
	case "include":
		return c.exposed(names[1:])
	case "dependency":
		value, err := c.top().section("dependency")
		return value, 1, err
	case "feature":
		return c.top().features(), 1, nil
	case "values":
		return c.stackValues(), 1, nil
	}
	return eval.Null, 0, fmt.Errorf("%s is not a name that Terragrunt defines", names[0])
}

// top is the file that this one is merged into.
func (c *Config) top() *Config {
	if c.Via != nil {
		return c.Via.From
	}
	return c
}

// exposed resolves include.label.section, evaluating only that section.
func (c *Config) exposed(names []string) (cty.Value, int, error) {
	for _, include := range c.Includes {
		rest, used := names, 1
		// Beside labelled includes, the bare one is include[""].
		if include.Label != "" || len(c.Includes) > 1 {
			if include.Label != names[0] {
				continue
			}
			rest, used = names[1:], 2
		}
		if rest[0] == "" {
			return include.Config.value(), used, nil
		}
		if rest[0] == "locals" && rest[1] != "" {
			value, err := include.Config.local(rest[1])
			return value, used + 2, err
		}
		value, err := include.Config.section(rest[0])
		if err == nil && slices.Contains(sections, rest[0]) {
			value = include.Config.shown(rest[0])
		}
		if err == nil && value.IsNull() && (rest[0] == "terraform" || rest[0] == "remote_state") {
			err = fmt.Errorf("the include has no %s block", rest[0])
		}
		return value, used + 1, err
	}
	return eval.Null, 0, fmt.Errorf("there is no include named %q", names[0])
}

func (c *Config) features() cty.Value {
	flags := map[string]cty.Value{}
	for _, layer := range c.Layers() {
		for _, block := range syntax.Blocks(layer.File.Body(), "feature") {
			value, _ := layer.lazy.Get("feature."+syntax.Label(block), func() cty.Value {
				return layer.Attribute(block.Body, "default")
			})
			c.unit.CallsGetEnv = true
			if c.unit.loader.AnyEnv {
				value = eval.Unknown(eval.Origin{Kind: eval.FeatureFlag, Name: syntax.Label(block)})
			}
			flags[syntax.Label(block)] = cty.ObjectVal(map[string]cty.Value{"value": value})
		}
	}
	for _, setting := range strings.Split(c.unit.loader.Env["TG_FEATURE"], ",") {
		if name, _, ok := strings.Cut(setting, "="); ok {
			flags[name] = eval.Unknown(eval.Origin{Kind: eval.FeatureFlag, Name: name})
		}
	}
	return cty.ObjectVal(flags)
}

// valuesFile is where a stack puts the `values` of a unit that it generates.
const valuesFile = "terragrunt.values.hcl"

func (c *Config) stackValues() cty.Value {
	file := path.Join(c.Dir, valuesFile)
	if c.unit.loader.Tree.Stat(file) != tree.File {
		return eval.Unknown(eval.Origin{Kind: eval.StackValues}, c.Dir)
	}
	return cty.ObjectVal(c.unit.readValues(c.unit.parse(file)))
}

// Failed implements eval.Scope.
func (c *Config) Failed(problem diag.Diagnostic) {
	if !slices.Contains(c.unit.Problems, problem.With(diag.Warning)) {
		c.unit.Problems = append(c.unit.Problems, problem.With(diag.Warning))
	}
}

// Layers lists the files that are merged into this one, weakest first: its includes, itself, and its autoinclude.
func (c *Config) Layers() []*Config {
	layers := make([]*Config, 0, len(c.Includes)+1)
	for _, include := range c.Includes {
		if include.Strategy != "no_merge" {
			layers = append(layers, include.Config)
		}
	}
	layers = append(layers, c)
	if c.Auto != nil {
		layers = append(layers, c.Auto.Layers()...)
	}
	return layers
}

func (c *Config) mergesDeep() bool { return c.Via != nil && c.Via.Strategy == "deep" }
