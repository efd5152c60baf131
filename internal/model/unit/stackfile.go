package unit

import (
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// StackFile lists the units and the stacks that Terragrunt generates beside it.
const StackFile = "terragrunt.stack.hcl"

func (c *Config) isStack() bool { return path.Base(c.File.Path) == StackFile }

// stackValue is a stack's file as read_terragrunt_config shows it. Its locals are named local, and not locals.
func (c *Config) stackValue() cty.Value {
	fields := map[string]cty.Value{"local": c.Locals()}
	for _, kind := range []string{"unit", "stack"} {
		blocks := map[string]cty.Value{}
		for _, block := range c.File.Blocks(kind) {
			attributes := c.object(block.Body).AsValueMap()
			if attributes != nil {
				attributes["name"] = cty.StringVal(syntax.Label(block))
			}
			blocks[syntax.Label(block)] = cty.ObjectVal(attributes)
		}
		fields[kind] = cty.ObjectVal(blocks)
	}
	return cty.ObjectVal(fields)
}
