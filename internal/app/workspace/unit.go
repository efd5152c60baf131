package workspace

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// UnitValues is a unit's configuration in plain cty values. The public terragrunt.Unit has the same fields.
type UnitValues struct {
	Source       cty.Value
	RemoteState  cty.Value
	Inputs       cty.Value
	Dependencies []string
}

// EvaluateUnit reads the unit in dir, which starts at root, and nothing else of the repository: no config either.
func EvaluateUnit(root, dir string, env map[string]string) (*UnitValues, error) {
	files, err := tree.Open(root)
	if err != nil {
		return nil, err
	}
	file := unit.FileIn(files, files.Join(".", dir))
	if file == "" {
		return nil, notAUnit(dir)
	}
	loader := &unit.Loader{Tree: files, Syntax: &syntax.Cache{}, Env: env}
	return valuesOf(loader.Load(file))
}

// Unit gives the unit in dir, which starts at the root, as it was evaluated with the config's values.
func (w *Workspace) Unit(dir string) (*UnitValues, error) {
	u := w.Graph().Unit(w.Graph().Tree.Join(".", dir))
	if u == nil {
		return nil, notAUnit(dir)
	}
	return valuesOf(u.Unit)
}

func notAUnit(dir string) error {
	return diag.Errorf("usage", "Not a unit", "%s has no terragrunt.hcl. Give the directory of one.", dir)
}

func valuesOf(u *unit.Unit) (*UnitValues, error) {
	if u.Broken != nil {
		return nil, *u.Broken
	}
	values := &UnitValues{Source: cty.NullVal(cty.String), RemoteState: eval.Null, Inputs: eval.Export(u.Inputs)}
	if u.Source.Text != "" {
		values.Source = eval.Export(cty.StringVal(u.Source.Text))
	}
	if u.RemoteState != nil {
		values.RemoteState = eval.Export(u.RemoteState.Value())
	}
	for _, edge := range u.Edges() {
		values.Dependencies = append(values.Dependencies, edge.To)
	}
	slices.Sort(values.Dependencies)
	values.Dependencies = slices.Compact(values.Dependencies)
	return values, nil
}
