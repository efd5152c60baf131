package check

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// dependencyUses checks each dependency.x.outputs.y that is sure to be evaluated.
func (c *checker) dependencyUses(u *graph.Unit) {
	for _, layer := range u.Own.Layers() {
		for _, ref := range layer.File.RefsTo("dependency") {
			if label := ref.Name(1); label != "" && !guarded(ref) {
				c.dependencyUse(u, label, ref)
			}
		}
	}
}

func (c *checker) dependencyUse(u *graph.Unit, label string, ref *syntax.Ref) {
	i := slices.IndexFunc(u.Dependencies, func(d unit.Dependency) bool { return d.Label == label })
	if i < 0 {
		c.addUnit(u, "dependency."+label, diag.Errorf(MissingDependency, "No block for dependency."+label,
			"Neither the unit nor a file that it includes has a dependency %q block. Add one.",
			label).At(ref.Expr.SrcRange))
		return
	}
	dependency, output := u.Dependencies[i], ref.Name(3)
	producer := c.graph.Unit(dependency.Dir)
	if ref.Name(2) != "outputs" || output == "" || mayBeMocked(dependency) {
		return
	}
	if producer == nil || !readable(producer) || producer.Module.Outputs()[output] != nil {
		return
	}
	name := "dependency." + label + ".outputs." + output
	c.addUnit(u, name, diag.Errorf(MissingOutput, "No output behind "+name,
		"%s declares no output %q. Add it to %s, or correct the name.",
		producer.Dir, output, producer.ModuleDir()).At(ref.Expr.SrcRange))
}

// readable reports whether all of a unit's code is known.
func readable(u *graph.Unit) bool {
	return u.Broken == nil && u.Inspected() && u.Module.Broken == nil && u.Runs()
}

// mayBeMocked reports whether mocks stand in for outputs that an applied producer lacks.
func mayBeMocked(d unit.Dependency) bool {
	merges := d.Attributes["mock_outputs_merge_with_state"] != nil ||
		d.Attributes["mock_outputs_merge_strategy_with_state"] != nil
	return d.Attributes["mock_outputs"] != nil && (merges || d.Disabled || d.SkipsOutputs)
}

// guarded reports whether an error in the reference may go unnoticed: inside try or can, or in a branch.
func guarded(ref *syntax.Ref) bool {
	where := ref.Expr.SrcRange
	return slices.ContainsFunc(ref.Parents, func(node hclsyntax.Node) bool {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			return node.Name == "can" || node.Name == "try" && len(node.Args) > 1
		case *hclsyntax.ConditionalExpr:
			return !node.Condition.Range().Overlaps(where)
		case *hclsyntax.ForExpr:
			return !node.CollExpr.Range().Overlaps(where)
		}
		return false
	})
}
