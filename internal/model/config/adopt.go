package config

import (
	"cmp"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
)

// Adopt says how the plain roots that a glob matches are run. Each attribute is an expression over root, name and
// env, and is nil where the block leaves it out.
type Adopt struct {
	Roots         string         `hcl:"roots,label"`
	Environments  *hcl.Attribute `hcl:"environments,optional"`
	Into          *hcl.Attribute `hcl:"into,optional"`
	BackendConfig *hcl.Attribute `hcl:"backend_config,optional"`
	VarFiles      *hcl.Attribute `hcl:"var_files,optional"`
	Workspace     *hcl.Attribute `hcl:"workspace,optional"`
	Vars          *hcl.Attribute `hcl:"vars,optional"`
	Range         hcl.Range      `hcl:",def_range"`
}

// Attributes lists those that the block sets.
func (a *Adopt) Attributes() []*hcl.Attribute {
	all := []*hcl.Attribute{a.Environments, a.Into, a.BackendConfig, a.VarFiles, a.Workspace, a.Vars}
	return slices.DeleteFunc(all, func(attr *hcl.Attribute) bool { return attr == nil })
}

// MatchRoot is Match for a plain root. A glob that matches a root does not take in the roots that lie inside it.
func MatchRoot(glob, root string, isRoot func(dir string) bool) bool {
	glob = path.Clean(glob)
	for dir := root; ; dir = path.Dir(dir) {
		if matched, _ := doublestar.Match(glob, dir); (matched || glob == dir) && (dir == root || !isRoot(dir)) {
			return true
		}
		if path.Dir(dir) == dir {
			return false
		}
	}
}

// AdoptFor merges the adopt blocks that match a root, or gives nil. For each attribute, a later block wins.
func (c *Config) AdoptFor(root string, isRoot func(dir string) bool) *Adopt {
	var merged *Adopt
	for _, block := range c.Adopts {
		if !MatchRoot(block.Roots, root, isRoot) {
			continue
		}
		if merged != nil {
			block.Environments = cmp.Or(block.Environments, merged.Environments)
			block.Into = cmp.Or(block.Into, merged.Into)
			block.BackendConfig = cmp.Or(block.BackendConfig, merged.BackendConfig)
			block.VarFiles = cmp.Or(block.VarFiles, merged.VarFiles)
			block.Workspace = cmp.Or(block.Workspace, merged.Workspace)
			block.Vars = cmp.Or(block.Vars, merged.Vars)
		}
		merged = &block
	}
	return merged
}
