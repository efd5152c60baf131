package split

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// linkProviders ties each part to the providers that it uses. observed holds what the state says of module calls, and
// chosen the names given to --provider.
func (c *code) linkProviders(loader *module.Loader, observed map[string][]string, chosen []string) {
	for _, p := range c.parts {
		for _, decl := range p.decls {
			p.providers = append(p.providers, providersOf(decl.block)...)
		}
	}
	for _, call := range c.module.Calls {
		p := c.byAddress["module."+call.Name]
		inherited, unread := inheritedBy(loader, call, nil)
		p.providers, p.unread = append(p.providers, inherited...), unread
		for _, provider := range observed[call.Name] {
			p.providers = append(p.providers, c.localName(provider))
		}
	}
	for _, p := range c.parts {
		for _, name := range p.providers {
			if provider := c.byAddress["provider."+name]; provider != nil {
				p.links = append(p.links, link{from: p, to: provider})
			}
		}
	}
	c.assumeProviders(chosen)
}

// assumeProviders gives a module that cannot be read each default provider that costs nothing to have. One that is
// configured from a resource, or that is to be taken, it gets only if the state shows a use.
func (c *code) assumeProviders(chosen []string) {
	for _, provider := range c.parts {
		name, isProvider := strings.CutPrefix(provider.address, "provider.")
		if !isProvider || strings.Contains(name, ".") || isAmong(name, chosen) {
			continue
		}
		if sources, _ := reach(provider); len(sources) > 0 {
			continue
		}
		for _, p := range c.parts {
			if p.unread {
				p.links = append(p.links, link{from: p, to: provider})
			}
		}
	}
}

// isAmong reports whether a provider is one of those named. A name without an alias stands for all of its aliases.
func isAmong(provider string, names []string) bool {
	return slices.Contains(names, provider) || slices.Contains(names, withoutAlias(provider))
}

func withoutAlias(provider string) string {
	name, _, _ := strings.Cut(provider, ".")
	return name
}

// providersOf lists the providers that a block names, or that its type implies.
func providersOf(block *hclsyntax.Block) []string {
	var used []string
	switch block.Type {
	case "resource", "data", "ephemeral", "action", "import":
		if attr := block.Body.Attributes["provider"]; attr != nil {
			return []string{providerName(attr.Expr)}
		}
		if implied, _, _ := strings.Cut(syntax.Label(block), "_"); implied != "" {
			return []string{implied}
		}
	case "check":
		for _, scoped := range syntax.Blocks(block.Body, "data") {
			used = append(used, providersOf(scoped)...)
		}
	case "module":
		for _, passed := range passedProviders(block) {
			used = append(used, providerName(passed.ValueExpr))
		}
	}
	return used
}

func passedProviders(call *hclsyntax.Block) []hclsyntax.ObjectConsItem {
	if attr := call.Body.Attributes["providers"]; attr != nil {
		if object, ok := attr.Expr.(*hclsyntax.ObjectConsExpr); ok {
			return object.Items
		}
	}
	return nil
}

// providerName reads aws.east, "aws.east", and OpenTofu's aws.by_region[each.key].
func providerName(expr hclsyntax.Expression) string {
	if text, quoted := syntax.Literal(expr); quoted {
		return text
	}
	refs := syntax.RefsIn(expr)
	if len(refs) == 0 {
		return ""
	}
	return strings.TrimSuffix(refs[0].Name(0)+"."+refs[0].Name(1), ".")
}

// inheritedBy lists the default providers that a call takes from its caller unasked, and says whether some code below
// it cannot be read. above holds the modules on the way here.
func inheritedBy(loader *module.Loader, call *module.Call, above []string) (used []string, unread bool) {
	if call.Dir == "" || slices.Contains(above, call.Dir) {
		return nil, true
	}
	called := loader.Load(call.Dir)
	var configured []string
	for _, file := range called.Files {
		for _, block := range file.Body().Blocks {
			used = append(used, providersOf(block)...)
			if block.Type == "provider" && len(block.Body.Attributes)+len(block.Body.Blocks) > 0 {
				configured = append(configured, syntax.Label(block))
			}
		}
	}
	for _, nested := range called.Calls {
		more, nestedUnread := inheritedBy(loader, nested, append(slices.Clone(above), call.Dir))
		used, unread = append(used, more...), unread || nestedUnread
	}
	for _, passed := range passedProviders(call.Decls[0].Block) {
		name, _ := syntax.KeyName(passed.KeyExpr)
		configured = append(configured, name)
	}
	isOwn := func(name string) bool { return strings.Contains(name, ".") || slices.Contains(configured, name) }
	return slices.DeleteFunc(used, isOwn), unread
}

// requirements lists the entries of a file's required_providers.
func requirements(body *hclsyntax.Body) []*hclsyntax.Attribute {
	var entries []*hclsyntax.Attribute
	for _, terraform := range syntax.Blocks(body, "terraform") {
		for _, required := range syntax.Blocks(terraform.Body, "required_providers") {
			entries = append(entries, syntax.Attributes(required.Body)...)
		}
	}
	return entries
}

// sourceType gives the last part of a required provider's source, which is how a state and a lock file know it.
func sourceType(requirement *hclsyntax.Attribute) string {
	if entry := syntax.Entry(requirement.Expr, "source"); entry != nil {
		text, _ := syntax.Literal(entry.ValueExpr)
		return strings.ToLower(path.Base(text))
	}
	return requirement.Name
}

// localName gives the module's own name for a provider of the state.
func (c *code) localName(provider string) string {
	stored := withoutAlias(provider)
	for _, file := range c.module.Files {
		for _, requirement := range requirements(file.Body()) {
			if sourceType(requirement) == stored {
				return requirement.Name + provider[len(stored):]
			}
		}
	}
	return provider
}

// usesProvider reports whether a part configures a provider, has a resource of it, or calls one of its functions.
func (p *part) usesProvider(name string) bool {
	configured, isProvider := strings.CutPrefix(p.address, "provider.")
	if isProvider && withoutAlias(configured) == name {
		return true
	}
	if slices.ContainsFunc(p.providers, func(used string) bool { return withoutAlias(used) == name }) {
		return true
	}
	return p.kind != settings && strings.Contains(p.text(), "provider::"+name+"::")
}

// text is the source of all the part's declarations.
func (p *part) text() string {
	var texts []string
	for _, decl := range p.decls {
		if decl.file.JSON {
			texts = append(texts, string(decl.file.Src))
		} else {
			texts = append(texts, decl.file.Text(decl.node.Range()))
		}
	}
	return strings.Join(texts, "\n")
}
