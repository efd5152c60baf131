package unit

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Exclusion is what a unit's exclude block can do, in this run or with other feature flags and environment variables.
type Exclusion struct {
	// Dependencies says that a run of all units leaves out the unit's dependencies with it.
	Dependencies bool
	// Output says that `terragrunt output` does nothing in the unit.
	Output bool
	Range  hcl.Range
}

// Exclusion reads the exclude block of the strongest file that has one.
func (u *Unit) Exclusion() Exclusion {
	if _, block := u.Own.excludeBlock(); block == nil {
		return Exclusion{}
	}
	open := u
	if !u.loader.AnyEnv {
		loader := u.loader.Over(u.loader.Tree)
		loader.AnyEnv = true
		open = loader.Load(u.Own.File.Path)
	}
	in, block := open.Own.excludeBlock()
	if block == nil {
		// The file that has the block is included by a path from the environment.
		in, block = u.Own.excludeBlock()
	}
	if !in.mayBeTrue(block.Body, "if") {
		return Exclusion{}
	}
	actions := eval.Texts(in.Attribute(block.Body, "actions"))
	lists := func(action string) bool {
		return slices.ContainsFunc(actions, func(listed string) bool { return eval.CouldEqual(listed, action) })
	}
	// With no no_run, "all" stops only a run of all units, and "output" stops a run of one too.
	output := lists("output")
	if block.Body.Attributes["no_run"] != nil {
		output = in.mayBeTrue(block.Body, "no_run") && (output || lists("all"))
	}
	return Exclusion{
		Dependencies: in.mayBeTrue(block.Body, "exclude_dependencies"),
		Output:       output,
		Range:        block.DefRange(),
	}
}

func (c *Config) excludeBlock() (*Config, *hclsyntax.Block) {
	for _, layer := range slices.Backward(c.Layers()) {
		if blocks := layer.File.Blocks("exclude"); len(blocks) > 0 {
			return layer, blocks[0]
		}
	}
	return nil, nil
}

// mayBeTrue is false for an attribute that is absent, or false whatever the feature flags are.
func (c *Config) mayBeTrue(body *hclsyntax.Body, name string) bool {
	value := c.Attribute(body, name)
	if value.IsNull() {
		return false
	}
	isFalse := value.RawEquals(cty.False) || value.RawEquals(cty.StringVal("false"))
	return !isFalse || c.readsFeature(body.Attributes[name].Expr, map[string]bool{})
}

// readsFeature follows the file's locals, and notes in seen those that it has been through.
func (c *Config) readsFeature(expr hclsyntax.Expression, seen map[string]bool) bool {
	return slices.ContainsFunc(syntax.RefsIn(expr), func(ref *syntax.Ref) bool {
		name := ref.Name(1)
		if !ref.Is("local") || seen[name] || c.File.Local(name) == nil {
			return ref.Is("feature")
		}
		seen[name] = true
		return c.readsFeature(c.File.Local(name).Expr, seen)
	})
}
