package unit

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Dependency is a dependency block.
type Dependency struct {
	Label string
	// Dir is the unit that it names, or "" when config_path is unknown.
	Dir  string
	Path Setting
	// Attributes are the block's own, over those that a deep merge inherits.
	Attributes hclsyntax.Attributes
	Block      *hclsyntax.Block
	In         *Config
	Disabled   bool
	// SkipsOutputs is also set when that is unknown.
	SkipsOutputs bool
}

// OrderPath is one path of a dependencies block.
type OrderPath struct {
	// Dir is the unit that it names, or "" when the path is unknown.
	Dir  string
	Path Setting
}

// OutputsOrigin is the origin of the outputs of the unit in dir.
func OutputsOrigin(dir string) eval.Origin {
	return eval.Origin{Kind: eval.DependencyOutputs, Path: dir}
}

func (l *Loader) outputsOf(dir string) cty.Value {
	if outputs, given := l.Outputs[dir]; given {
		return outputs
	}
	return eval.Unknown(OutputsOrigin(dir))
}

// dependencies lists every block in force. A label in a stronger file takes over; a label that one file repeats is
// listed twice.
func (c *Config) dependencies() []Dependency {
	var all []Dependency
	for _, layer := range c.Layers() {
		for _, block := range syntax.Blocks(layer.File.Body(), "dependency") {
			own := Dependency{Label: syntax.Label(block), Path: layer.setting(block.Body, "config_path"),
				Attributes: block.Body.Attributes, Block: block, In: layer}
			own.Disabled = layer.Attribute(block.Body, "enabled").RawEquals(cty.False)
			skips := layer.Attribute(block.Body, "skip_outputs")
			own.SkipsOutputs = !skips.IsNull() && !skips.RawEquals(cty.False)
			i := slices.IndexFunc(all, func(d Dependency) bool { return d.Label == own.Label && d.In != layer })
			if i >= 0 {
				if all[i].In.mergesDeep() {
					own.inherit(all[i])
				}
				all = slices.Delete(all, i, i+1)
			}
			own.Dir = c.unitDir(own.Path.Text)
			all = append(all, own)
		}
	}
	return all
}

func (d *Dependency) inherit(parent Dependency) {
	own := d.Attributes
	d.Attributes = maps.Clone(parent.Attributes)
	maps.Copy(d.Attributes, own)
	if d.Path.Text == "" {
		d.Path = parent.Path
	}
	d.Disabled = d.Disabled || own["enabled"] == nil && parent.Disabled
	d.SkipsOutputs = d.SkipsOutputs || own["skip_outputs"] == nil && parent.SkipsOutputs
}

func (c *Config) order() []OrderPath {
	var all []OrderPath
	for _, layer := range c.Layers() {
		for _, block := range syntax.Blocks(layer.File.Body(), "dependencies") {
			attr, ok := block.Body.Attributes["paths"]
			if !ok {
				continue
			}
			texts := eval.Texts(layer.Eval(attr.Expr))
			for i, text := range texts {
				expr := attr.Expr
				if list, ok := expr.(*hclsyntax.TupleConsExpr); ok && len(list.Exprs) == len(texts) {
					expr = list.Exprs[i]
				}
				all = append(all, OrderPath{Dir: c.unitDir(text), Path: Setting{Text: text, In: layer, Expr: expr}})
			}
		}
	}
	return all
}

// unitDir resolves a path to a unit, which may name its directory or its file.
func (c *Config) unitDir(target string) string {
	if target == "" || !eval.KnownText(target) {
		return ""
	}
	dir := c.unit.loader.Tree.Join(c.Dir, target)
	if slices.Contains(FileNames, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	if resolved, err := c.unit.loader.Tree.Resolve(dir); err == nil {
		return resolved
	}
	return dir
}

func (c *Config) dependencyValues() cty.Value {
	values := map[string]cty.Value{}
	for _, dependency := range c.dependencies() {
		fields := map[string]cty.Value{"config_path": cty.StringVal(dependency.Path.Text)}
		target := cmp.Or(dependency.Dir, dependency.Path.Text)
		fields["inputs"] = eval.Unknown(eval.Origin{Kind: eval.DependencyInputs, Path: target})
		if mocks := dependency.Block.Body.Attributes["mock_outputs"]; !dependency.Disabled && !dependency.SkipsOutputs {
			fields["outputs"] = c.unit.loader.outputsOf(target)
		} else if mocks != nil {
			fields["outputs"] = dependency.In.Eval(mocks.Expr)
		}
		values[dependency.Label] = cty.ObjectVal(fields)
	}
	return cty.ObjectVal(values)
}

// Edge is a reason why Terragrunt must evaluate or run another unit first.
type Edge struct {
	To string
	// Kind is "dependency", "dependencies" or "read_terragrunt_config".
	Kind string
	Expr hclsyntax.Expression
}

// AllDependencies lists the unit's dependency blocks, and those of the files that it reads.
func (u *Unit) AllDependencies() []Dependency {
	dependencies := u.Dependencies
	for _, config := range u.ReadConfigs() {
		dependencies = slices.Concat(dependencies, config.dependencies())
	}
	return dependencies
}

// Edges lists the unit's edges, those of the files that it reads included.
func (u *Unit) Edges() []Edge {
	var edges []Edge
	for _, dependency := range u.AllDependencies() {
		if !dependency.Disabled && dependency.Dir != "" {
			edges = append(edges, Edge{dependency.Dir, "dependency", dependency.Path.Expr})
		}
	}
	for _, order := range u.Order {
		if order.Dir != "" {
			edges = append(edges, Edge{order.Dir, "dependencies", order.Path.Expr})
		}
	}
	for _, read := range u.Reads {
		if read.Call.Name == "read_terragrunt_config" && slices.Contains(FileNames, path.Base(read.Path)) {
			edges = append(edges, Edge{path.Dir(read.Path), read.Call.Name, read.Call})
		}
	}
	return edges
}
