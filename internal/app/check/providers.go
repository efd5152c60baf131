package check

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// providers warns of a provider that cannot be configured until part of its own state is applied.
func (c *checker) providers(m *module.Module, origins *origins) {
	type fromState struct {
		name, origin string
		block        *hclsyntax.Block
	}
	var found []fromState
	var names []string
	for _, file := range m.Files {
		for _, block := range file.Blocks("provider") {
			name := syntax.ProviderName(block)
			if origin := origins.of(m, block.Body); origin != "" && !file.Shadowed {
				found, names = append(found, fromState{"provider." + name, origin, block}), append(names, name)
			}
		}
	}
	for _, provider := range found {
		summary := provider.name + " is configured from " + provider.origin
		c.addCode(m.Dir, provider.name, diag.Warnf(ProviderFromState, summary,
			"Both are in one state, so a plan can fail whenever that is new or replaced. %s",
			c.cureOfProviders(m, names)).At(provider.block.DefRange()))
	}
}

// cureOfProviders gives the split that parts some providers from their sources, for the first unit that runs a module.
func (c *checker) cureOfProviders(m *module.Module, providers []string) string {
	i := slices.IndexFunc(c.graph.Units, func(u *graph.Unit) bool { return u.Module == m && c.scope.Has(u) })
	if i < 0 {
		return "Move what uses the provider into a unit of its own, with a dependency on this one."
	}
	dir := c.graph.Units[i].Dir
	command := []string{"tfrewire", "split", dir}
	for _, name := range providers {
		command = append(command, "--provider", name)
	}
	into := dir + "-" + strings.ReplaceAll(providers[0], ".", "-")
	return "To give what uses the provider a unit of its own, run from the repository's root: " +
		words.Command(append(command, "--into", into, "--rest", dir+"-base")...)
}

// origins follows values back to a resource that the same state manages.
type origins struct {
	loader *module.Loader
	memo   map[originKey]string
}

type originKey struct {
	in   *module.Module
	node hclsyntax.Node
}

// of names the resource or module that something in the node comes from, or gives "".
func (o *origins) of(m *module.Module, node hclsyntax.Node) string {
	key := originKey{m, node}
	if origin, seen := o.memo[key]; seen {
		return origin
	}
	// The empty entry ends a loop.
	o.memo[key] = ""
	for _, ref := range syntax.RefsIn(node) {
		if origin := o.ofRef(m, ref); origin != "" {
			o.memo[key] = origin
			break
		}
	}
	return o.memo[key]
}

func (o *origins) ofRef(m *module.Module, ref *syntax.Ref) string {
	name := ref.Name(0) + "." + ref.Name(1)
	switch {
	case ref.Binder != nil:
	case ref.Is("local"):
		if local, ok := m.Locals[ref.Name(1)]; ok {
			return o.of(m, local.Expr)
		}
	case ref.Is("data") || ref.Is("ephemeral"):
		if source := m.Resources()[name+"."+ref.Name(2)]; source != nil {
			return o.of(m, source.Decls[0].Block.Body)
		}
	case ref.Is("module"):
		if call := m.Call(ref.Name(1)); call != nil && o.manages(call, ref.Name(2)) {
			return name
		}
	case m.Resources()[name] != nil:
		return name
	}
	return ""
}

// manages reports whether an output of a call may come from a resource. A module of labels or settings has none that
// does.
func (o *origins) manages(call *module.Call, output string) bool {
	if call.Dir == "" {
		return true
	}
	called := o.loader.Load(call.Dir)
	for name, declared := range called.Outputs() {
		if (name == output || called.Outputs()[output] == nil) && o.of(called, declared.Decls[0].Block.Body) != "" {
			return true
		}
	}
	return false
}
