package convert

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// allowsOptional reports whether every module and unit around a site may run Terraform 1.3, which brought optional().
func (x *index) allowsOptional(s *site) bool {
	var constraints []string
	for _, dir := range x.graph.Above(s.homes()...) {
		for _, m := range x.modules.Variants(dir) {
			for _, settings := range m.Settings() {
				constraints = append(constraints, syntax.LiteralAttribute(settings.Block.Body, "required_version"))
			}
		}
		for _, u := range x.runners[dir] {
			constraints = append(constraints, u.VersionConstraint, x.versionFile(u.Dir))
		}
	}
	slices.Sort(constraints)
	return !slices.ContainsFunc(slices.Compact(constraints), excludesOptional)
}

// versionFile gives the version that tfenv would pick in dir, or "".
func (x *index) versionFile(dir string) string {
	for ; ; dir = path.Dir(dir) {
		if text, err := x.graph.Tree.Read(path.Join(dir, ".terraform-version")); err == nil || dir == "." {
			return strings.TrimSpace(string(text))
		}
	}
}

func excludesOptional(text string) bool {
	constraints, err := version.NewConstraint(text)
	if err != nil {
		return false
	}
	for minor := 3; minor < 40; minor++ {
		for patch := range 20 {
			if constraints.Check(version.Must(version.NewVersion(fmt.Sprintf("1.%d.%d", minor, patch)))) {
				return false
			}
		}
	}
	return true
}
