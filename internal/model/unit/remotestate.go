package unit

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// RemoteState is the remote_state block. An attribute that it lacks is null.
type RemoteState struct {
	Backend                      string
	Config, Generate, Encryption cty.Value
	// Unoptimised says that dependents run a whole `terragrunt output` here, and do not read the state directly.
	Unoptimised bool
	In          *Config
}

// remoteState takes the strongest block whole: even a deep merge replaces it.
func (c *Config) remoteState() *RemoteState {
	for _, layer := range slices.Backward(c.Layers()) {
		state := &RemoteState{Config: eval.Null, Generate: eval.Null, Encryption: eval.Null, In: layer}
		if block := layer.remoteStateBlock(); block != nil {
			for _, attr := range syntax.Attributes(block.Body) {
				state.set(attr.Name, layer.Eval(attr.Expr))
			}
			return state
		}
		if value := state.Value(); !value.IsNull() {
			// The block may be given as an attribute: remote_state = local.common.remote_state
			names := []string{"backend", "config", "generate", "encryption", "disable_dependency_optimization"}
			for _, name := range names {
				state.set(name, eval.Field(value, name))
			}
			return state
		}
	}
	return nil
}

func (c *Config) remoteStateBlock() *hclsyntax.Block {
	if blocks := c.File.Blocks("remote_state"); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

func (s *RemoteState) set(name string, value cty.Value) {
	switch name {
	case "backend":
		s.Backend = eval.Text(value)
	case "config":
		s.Config = value
	case "generate":
		s.Generate = value
	case "encryption":
		s.Encryption = value
	case "disable_dependency_optimization":
		s.Unoptimised = value.RawEquals(cty.True)
	}
}

// Value evaluates the whole block as an object. Few units need that, and it is too large to keep for each.
func (s *RemoteState) Value() cty.Value {
	if block := s.In.remoteStateBlock(); block != nil {
		return s.In.object(block.Body)
	}
	return s.In.Attribute(s.In.File.Body(), "remote_state")
}
