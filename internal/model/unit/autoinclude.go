package unit

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// AutoIncludeFile is merged over the terragrunt.hcl beside it, by Terragrunt 1.1 and later.
const AutoIncludeFile = "terragrunt.autoinclude.hcl"

// openAutoInclude gives the file that overrides a unit's own, or nil. Unlike an include, it is evaluated by itself.
func (c *Config) openAutoInclude() *Config {
	if c.Via != nil || !slices.Contains(FileNames, path.Base(c.File.Path)) {
		return nil
	}
	file := path.Join(c.Dir, AutoIncludeFile)
	if c.unit.loader.Tree.Stat(file) != tree.File {
		return nil
	}
	return c.unit.open(file, c.Dir, nil)
}

// files lists this file, its includes, merged or not, and its autoinclude with those of that.
func (c *Config) files() []*Config {
	configs := []*Config{c}
	for _, include := range c.Includes {
		configs = append(configs, include.Config)
	}
	if c.Auto != nil {
		configs = append(configs, c.Auto.files()...)
	}
	return configs
}
