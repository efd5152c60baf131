package engine

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Below finds a required_version that allows only engines older than least.
func Below(m *module.Module, least string) (hcl.Range, bool) {
	for _, decl := range m.Settings() {
		if below(syntax.LiteralAttribute(decl.Block.Body, "required_version"), least) {
			return decl.Block.Body.Attributes["required_version"].SrcRange, true
		}
	}
	return hcl.Range{}, false
}

// PinnedBelow finds the nearest .terraform-version, if it names a version older than least.
func PinnedBelow(files *tree.Tree, dir, least string) (hcl.Range, bool) {
	for ; ; dir = path.Dir(dir) {
		name := path.Join(dir, ".terraform-version")
		if text := strings.TrimSpace(read(files, name)); text != "" || dir == "." {
			return hcl.Range{Filename: name, Start: hcl.InitialPos}, below(text, least)
		}
	}
}

// ProviderBelow reports whether a root's lock file, or else its required_providers, holds one of HashiCorp's
// providers to a version older than least.
func ProviderBelow(u *graph.Unit, files *tree.Tree, name, least string) bool {
	lock := path.Join(u.ModuleDir(), lockFile)
	for _, block := range syntax.Parse(lock, []byte(read(files, lock))).Blocks("provider") {
		if strings.HasSuffix(syntax.Label(block), "/hashicorp/"+name) {
			return below(syntax.LiteralAttribute(block.Body, "version"), least)
		}
	}
	for _, decl := range u.Module.Settings() {
		for _, block := range syntax.Blocks(decl.Block.Body, "required_providers") {
			attr := block.Body.Attributes[name]
			if attr == nil {
				continue
			}
			// archive = "~> 1.3", or archive = { version = "~> 1.3" }
			constraint, _ := syntax.Literal(attr.Expr)
			if entry := syntax.Entry(attr.Expr, "version"); entry != nil {
				constraint, _ = syntax.Literal(entry.ValueExpr)
			}
			return below(constraint, least)
		}
	}
	return false
}

var number = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// below reports whether a constraint allows no version from least on. One that does not parse allows any.
func below(constraint, least string) bool {
	allowed, err := version.NewConstraint(constraint)
	if err != nil {
		return false
	}
	// The lowest version that is allowed is least, one that the constraint names, or the next after that.
	floor := version.Must(version.NewVersion(least))
	candidates := []string{least}
	for _, named := range number.FindAllString(constraint, -1) {
		parts := append(strings.Split(named, "."), "0")
		candidates = append(candidates, named, parts[0]+"."+parts[1]+".999")
	}
	return !slices.ContainsFunc(candidates, func(text string) bool {
		candidate, err := version.NewVersion(text)
		return err == nil && !candidate.LessThan(floor) && allowed.Check(candidate)
	})
}
