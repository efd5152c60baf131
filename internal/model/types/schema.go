package types

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/types/providers"
)

func (f *frame) attribute(data bool, resourceType, name string) Shape {
	if name == "id" && resourceType == "terraform_data" {
		return stringShape
	}
	found, ok := f.types.sources.Schemas.Attribute(data, resourceType, name, "")
	provider, _, _ := strings.Cut(resourceType, "_")
	if source, exact := f.provider(provider); !ok && isOfficial(source, provider) {
		found, ok = providers.Builtin().Attribute(data, resourceType, name, exact)
	}
	if !ok {
		return Shape{}
	}
	return Of(found.Type).orNull(found.Nullable)
}

func isOfficial(source, provider string) bool {
	namespace := path.Base(path.Dir(strings.ToLower(source)))
	return source == "" || path.Base(source) == provider && slices.Contains([]string{"hashicorp", "opentofu", "."}, namespace)
}

// provider gives the source that the producer's code names for a provider, and its release where only one is allowed.
func (f *frame) provider(name string) (source, exact string) {
	for at := f; at != nil; at = at.parent {
		for _, settings := range at.module.Settings() {
			for _, required := range syntax.Blocks(settings.Block.Body, "required_providers") {
				attr, ok := required.Body.Attributes[name]
				if !ok {
					continue
				}
				value, _ := eval.Constant(attr.Expr)
				if at == f {
					source = eval.Text(eval.Field(value, "source"))
				}
				if only, err := version.NewVersion(strings.TrimLeft(eval.Text(eval.Field(value, "version")), "= ")); err == nil {
					exact = only.String()
				}
			}
		}
	}
	if locked := f.locked(name); locked != "" {
		exact = locked
	}
	return source, exact
}

func (f *frame) locked(provider string) string {
	g, file := f.types.graph, path.Join(f.unit.Dir, ".terraform.lock.hcl")
	// An ignored lock file differs between checkouts, and the same commit must give the same result in each.
	if g.Tree.Stat(file) != tree.File || g.Tree.Ignored(file) {
		return ""
	}
	for _, block := range syntax.Blocks(g.Syntax.Read(g.Tree, file).Body(), "provider") {
		if path.Base(syntax.Label(block)) == provider {
			return syntax.LiteralAttribute(block.Body, "version")
		}
	}
	return ""
}
