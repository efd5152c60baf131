// Package terragrunt evaluates a Terragrunt unit offline, as Terragrunt 0.67 to 1.0 would.
//
// Nothing is run and nothing goes to the network. What only a command, a cloud or a state could
// tell is unknown, and leaves the rest of the unit known.
package terragrunt

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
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
//
// It reads no .tfrewire.hcl. For a unit with the values of that file, see Graph.Unit in package graph.
func Evaluate(root, dir string, env map[string]string) (*Unit, error) {
	values, err := workspace.EvaluateUnit(root, dir, env)
	return (*Unit)(values), err
}
