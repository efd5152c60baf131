// Package terragrunt evaluates a Terragrunt unit offline, as Terragrunt 0.67 to 1.0 would.
//
// Nothing is run and nothing goes to the network. What only a command, a cloud or a state could
// tell is unknown, and leaves the rest of the unit known.
package terragrunt

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// Unit is a unit's configuration, with its includes merged in. Any value may be or hold an unknown.
type Unit struct {
	// Source is terraform.source, a string, and null for a unit that runs in place.
	Source cty.Value
	// RemoteState is the remote_state block as an object, or null.
	RemoteState cty.Value
	Inputs      cty.Value
	// Dependencies are the directories, from the root, of the units that Terragrunt evaluates or runs first.
	Dependencies []string
}

// Evaluate reads the unit in dir, which is relative to root, the top of its repository. env is what get_env
// sees. The error is for a file that is missing or does not parse.
func Evaluate(root, dir string, env map[string]string) (*Unit, error) {
	files, err := tree.Open(root)
	if err != nil {
		return nil, err
	}
	file := unit.FileIn(files, files.Join(".", dir))
	if file == "" {
		return nil, diag.Errorf("usage", "Not a unit", "%s has no terragrunt.hcl. Give the directory of one.", dir)
	}
	loaded := (&unit.Loader{Tree: files, Syntax: &syntax.Cache{}, Env: env}).Load(file)
	if loaded.Broken != nil {
		return nil, *loaded.Broken
	}
	u := &Unit{Source: cty.NullVal(cty.String), RemoteState: eval.Null, Inputs: eval.Export(loaded.Inputs)}
	if loaded.Source.Text != "" {
		u.Source = eval.Export(cty.StringVal(loaded.Source.Text))
	}
	if loaded.RemoteState != nil {
		u.RemoteState = eval.Export(loaded.RemoteState.Value())
	}
	for _, edge := range loaded.Edges() {
		u.Dependencies = append(u.Dependencies, edge.To)
	}
	slices.Sort(u.Dependencies)
	u.Dependencies = slices.Compact(u.Dependencies)
	return u, nil
}
