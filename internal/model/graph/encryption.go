package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// encryptionVariable holds the body of an encryption block, which OpenTofu merges with the one in the code.
const encryptionVariable = "TF_ENCRYPTION"

func (u *Unit) encryptionText() string {
	return u.Unit.Environment("plan", "apply")[encryptionVariable]
}

// encryptionBodies lists the encryption blocks of the module that a unit runs, generated ones included.
func (g *Graph) encryptionBodies(u *Unit) []*hclsyntax.Body {
	code := u.Module
	if code == nil {
		code = g.Loader.LoadFor(u.Unit, u.Dir)
	}
	return g.encryptions.Get(code, func() []*hclsyntax.Body {
		mentions := func(file *module.File) bool { return file.MayHold("terraform") && file.MayMention("encryption") }
		if !slices.ContainsFunc(code.Files, mentions) {
			return nil
		}
		var bodies []*hclsyntax.Body
		for _, settings := range code.Settings() {
			for _, block := range syntax.Blocks(settings.Block.Body, "encryption") {
				bodies = append(bodies, block.Body)
			}
		}
		return bodies
	})
}

// encryptionMissed finds a state that is encrypted by anything but remote_state.
func (g *Graph) encryptionMissed(producer *Unit) *Obstacle {
	const cause = "The state of %s is encrypted by %s, but a dependency block goes by its remote_state alone, and " +
		"could not decrypt it."
	if producer.encryptionText() != g.Options.Env[encryptionVariable] {
		remedy := unoptimise
		if producer.Unit.Environment("output")[encryptionVariable] != producer.encryptionText() {
			remedy += " " + extendArgs
		}
		return obstacle(remedy, cause, producer.Dir, encryptionVariable+" in its extra_arguments")
	}
	for _, body := range g.encryptionBodies(producer) {
		for _, state := range syntax.Blocks(body, "state") {
			if encrypts(state) {
				return obstacle(unoptimise, cause, producer.Dir, "the block at "+lineOf(state.DefRange()))
			}
		}
	}
	return nil
}

// encrypts is false for a state block that leaves the method to the environment, or ends the encryption:
//
//	state {
//	  method = method.unencrypted.migrate
//	}
func encrypts(state *hclsyntax.Block) bool {
	attr := state.Body.Attributes["method"]
	if attr == nil {
		return false
	}
	refs := syntax.RefsIn(attr.Expr)
	// Until the next apply, the state may still be as the fallback wrote it.
	return len(refs) != 1 || !refs[0].Is("method", "unencrypted") ||
		slices.ContainsFunc(syntax.Blocks(state.Body, "fallback"), encrypts)
}

// DecryptedByName finds an encryption block that names a single lookup, and would not match it with a count:
//
//	remote_state_data_sources {
//	  remote_state_data_source "net" { method = method.aes_gcm.main }
//	}
//
// It gives the name, and where it stands, or two empty strings.
func (g *Graph) DecryptedByName(r *Reach) (name, where string) {
	if r.Block.Repeated() {
		return "", ""
	}
	bodies := g.encryptionBodies(r.Unit)
	if text := r.Unit.encryptionText(); text != "" {
		bodies = append(slices.Clip(bodies), g.Syntax.Text(path.Join(r.Unit.Dir, encryptionVariable), text).Body())
	}
	named := map[string]*hclsyntax.Block{}
	for _, body := range bodies {
		for _, sources := range syntax.Blocks(body, "remote_state_data_sources") {
			for _, block := range syntax.Blocks(sources.Body, "remote_state_data_source") {
				named[syntax.Label(block)] = block
			}
		}
	}
	// OpenTofu calls module.app.data.terraform_remote_state.net "app.net".
	name = strings.TrimPrefix(r.Instance.Address(), "module.") + r.Block.Name
	if named[name] == nil || named[name+"[0]"] != nil {
		return "", ""
	}
	return name, lineOf(named[name].DefRange())
}
