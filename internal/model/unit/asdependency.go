package unit

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// ReadDirectly reports whether a dependency block on the unit skips `terragrunt output`. Terragrunt then runs
// Terraform on a module that it makes from the remote_state block alone, or in the unit's cache if that is warm.
func (u *Unit) ReadDirectly() bool {
	state := u.RemoteState
	if state == nil || state.Unoptimised {
		return false
	}
	// config = { bucket = dependency.bootstrap.outputs.bucket }
	return !slices.ContainsFunc(eval.Origins(state.Config, state.Encryption), eval.Origin.FromState)
}

// SeenFrom evaluates the unit as a Terragrunt that was started in another directory does. It gives the unit itself
// where that changes nothing.
func (u *Unit) SeenFrom(dir string) *Unit {
	if u.RelativeAbspath == nil {
		return u
	}
	return u.loader.loadFrom(u.Own.File.Path, dir)
}

// Ambient gives what is left of the unit where Terraform runs without its extra_arguments.
func (u *Unit) Ambient() *Unit { return u.loader.Plain(u.Dir) }

// OutputEnvironment gives the whole environment of `terragrunt output`. The caller must not change the map.
func (u *Unit) OutputEnvironment() map[string]string {
	return u.withEnvVars(u.loader.Env, []string{"output"})
}

// IAMRole gives the role that Terragrunt assumes for the unit, or "".
func (u *Unit) IAMRole() string {
	role, _ := u.Own.role()
	return role
}

// MockMerge is how a dependency block mixes its mock outputs with those of a state that has some.
type MockMerge uint8

// The ways to merge.
const (
	NoMerge MockMerge = iota
	// ShallowMerge adds the outputs that the state lacks.
	ShallowMerge
	// DeepMerge also adds keys to the maps that the state has.
	DeepMerge
)

// MockMerge takes a strategy that is not a constant for the deepest.
func (d Dependency) MockMerge() MockMerge {
	if d.Attributes["mock_outputs"] == nil {
		return NoMerge
	}
	if attr := d.Attributes["mock_outputs_merge_strategy_with_state"]; attr != nil {
		switch strategy, _ := syntax.Literal(attr.Expr); strategy {
		case "no_merge":
			return NoMerge
		case "shallow":
			return ShallowMerge
		}
		return DeepMerge
	}
	if attr := d.Attributes["mock_outputs_merge_with_state"]; attr != nil {
		value, err := eval.Constant(attr.Expr)
		if err != nil || !value.RawEquals(cty.False) {
			return ShallowMerge
		}
	}
	return NoMerge
}
