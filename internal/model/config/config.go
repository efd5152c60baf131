// Package config reads .tfrewire.hcl, which holds what cannot be inferred from a repository.
//
// The zero Config is an absent file. Paths and globs are relative to the repository's root.
package config

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// FileName is where the config is looked for, and Version the newest format that this build reads.
const (
	FileName = ".tfrewire.hcl"
	Version  = 1
)

// Config is the whole file.
type Config struct {
	Version *int     `hcl:"version,optional"`
	Exclude []string `hcl:"exclude,optional"`
	// PublicModules are globs of the modules that other repositories call.
	PublicModules []string `hcl:"public_modules,optional"`

	Defaults     *Defaults     `hcl:"defaults,block"`
	Values       []Values      `hcl:"values,block"`
	Lookups      []Lookup      `hcl:"lookup,block"`
	Dependencies []Dependency  `hcl:"dependency,block"`
	Outputs      []Output      `hcl:"output,block"`
	Keeps        []Keep        `hcl:"keep,block"`
	Environments []Environment `hcl:"environment,block"`
	Adopts       []Adopt       `hcl:"adopt,block"`
}

// Values gives what evaluation cannot find out, to all units or to some.
type Values struct {
	Units    []string          `hcl:"units,optional"`
	Env      map[string]string `hcl:"env,optional"`
	Vars     map[string]string `hcl:"vars,optional"`
	Unknowns map[string]string `hcl:"unknowns,optional"`
	Range    hcl.Range         `hcl:",def_range"`
}

// Lookup settles the producer or the names of a block. Module is its directory or file.
type Lookup struct {
	Module string   `hcl:"module,label"`
	Block  string   `hcl:"block,label"`
	Units  []string `hcl:"units,optional"`
	// Address narrows the producer to one instance, as scan prints it.
	Address  string `hcl:"address,optional"`
	Producer string `hcl:"producer,optional"`
	// Name replaces the block's name in new variables, and Variables gives whole names by output.
	Name      string            `hcl:"name,optional"`
	Variables map[string]string `hcl:"variables,optional"`
	Range     hcl.Range         `hcl:",def_range"`
}

// Dependency names the new dependency blocks on a producer, which is a unit or its module.
type Dependency struct {
	Producer string    `hcl:"producer,label"`
	Name     string    `hcl:"name"`
	Range    hcl.Range `hcl:",def_range"`
}

// Output declares the type of an output. Producer is a unit or its module.
type Output struct {
	Producer string         `hcl:"producer,label"`
	Name     string         `hcl:"name,label"`
	TypeExpr hcl.Expression `hcl:"type"`
	Type     cty.Type
	Range    hcl.Range `hcl:",def_range"`
}

// Keep accepts that a block stays.
type Keep struct {
	Module string    `hcl:"module,label"`
	Block  string    `hcl:"block,label"`
	Units  []string  `hcl:"units,optional"`
	Reason string    `hcl:"reason"`
	Range  hcl.Range `hcl:",def_range"`
}

// Environment is one stop of a rollout. They are listed in order.
type Environment struct {
	Name string `hcl:"name,label"`
	// Path is needed only where the name is ambiguous.
	Path   string   `hcl:"path,optional"`
	Region string   `hcl:"region,optional"`
	Global []string `hcl:"global,optional"`
	// Regions are all those in which the environment is to have units.
	Regions []string `hcl:"regions,optional"`
	// Accept names the values that follow the move into regions, such as inputs.unit.
	Accept []string `hcl:"accept,optional"`
	// Place gives single units a region, by their path inside the environment.
	Place map[string]string `hcl:"place,optional"`
	Range hcl.Range         `hcl:",def_range"`
}

// Match reports whether a glob matches name or a directory above it.
func Match(glob, name string) bool {
	glob = path.Clean(glob)
	for ; ; name = path.Dir(name) {
		if matched, _ := doublestar.Match(glob, name); matched || glob == name {
			return true
		}
		if path.Dir(name) == name {
			return false
		}
	}
}

// MatchAny is Match for several globs.
func MatchAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Match(glob, name) })
}

func forUnit(units []string, dir string) bool { return len(units) == 0 || MatchAny(units, dir) }

// Site is a block as a config names it.
type Site struct {
	Module, File, Block string
}

// Is reports whether two labels, which are globs, name the site.
func (s Site) Is(module, block string) bool {
	exact := func(glob, name string) bool {
		matched, _ := doublestar.Match(glob, name)
		return matched || glob == name
	}
	module = path.Clean(module)
	names := []string{s.Module, s.File, AnyRef(s.Module), AnyRef(s.File)}
	return exact(block, s.Block) && slices.ContainsFunc(names, func(name string) bool { return exact(module, name) })
}

var pinnedRef = regexp.MustCompile(`^(` + tree.Mounts + `/[^/@]+)@[^/]+`)

// AnyRef names a path of a pinned module at every ref, since converting it changes the ref.
func AnyRef(name string) string { return pinnedRef.ReplaceAllString(name, "$1") }

// Excludes reports whether a path is to be neither reported nor changed.
func (c *Config) Excludes(name string) bool { return MatchAny(c.Exclude, name) }

// IsPublic reports whether other repositories call the module in dir.
func (c *Config) IsPublic(dir string) bool { return MatchAny(c.PublicModules, dir) }

// ValuesFor merges the values blocks that apply to a unit. A later block wins.
func (c *Config) ValuesFor(dir string) Values {
	merged := Values{Env: map[string]string{}, Vars: map[string]string{}, Unknowns: map[string]string{}}
	for _, values := range c.Values {
		if forUnit(values.Units, dir) {
			maps.Copy(merged.Env, values.Env)
			maps.Copy(merged.Vars, values.Vars)
			maps.Copy(merged.Unknowns, values.Unknowns)
		}
	}
	return merged
}

// ProducerFor gives the block that names a lookup's producer, and that producer's directory.
// A producer that starts with ../ is relative to the unit that reads it.
func (c *Config) ProducerFor(site Site, dir, address string) (*Lookup, string) {
	for i, lookup := range slices.Backward(c.Lookups) {
		if lookup.Producer != "" && site.Is(lookup.Module, lookup.Block) && forUnit(lookup.Units, dir) &&
			(lookup.Address == "" || lookup.Address == address) {
			if strings.HasPrefix(lookup.Producer, "../") {
				return &c.Lookups[i], path.Join(dir, lookup.Producer)
			}
			return &c.Lookups[i], path.Clean(lookup.Producer)
		}
	}
	return nil, ""
}

// NamesFor gives the name that a block goes by, and the variable names that are set by output.
func (c *Config) NamesFor(site Site) (string, map[string]string) {
	name, variables := site.Block, map[string]string{}
	for _, lookup := range c.Lookups {
		if site.Is(lookup.Module, lookup.Block) {
			maps.Copy(variables, lookup.Variables)
			if lookup.Name != "" {
				name = lookup.Name
			}
		}
	}
	return name, variables
}

// LabelFor gives the label of new dependency blocks on a unit, which runs the module in moduleDir, or "".
func (c *Config) LabelFor(dir, moduleDir string) string {
	for _, dependency := range slices.Backward(c.Dependencies) {
		if (Site{Module: moduleDir, File: dir}).Is(dependency.Producer, "") {
			return dependency.Name
		}
	}
	return ""
}

// KeepFor gives the block that keeps a lookup of a unit, or nil.
func (c *Config) KeepFor(site Site, dir string) *Keep {
	for i, keep := range c.Keeps {
		if site.Is(keep.Module, keep.Block) && forUnit(keep.Units, dir) {
			return &c.Keeps[i]
		}
	}
	return nil
}

// TypeFor gives the declared type of an output of a unit, which runs the module in moduleDir.
func (c *Config) TypeFor(dir, moduleDir, name string) (cty.Type, bool) {
	for _, output := range slices.Backward(c.Outputs) {
		if (Site{Module: moduleDir, File: dir, Block: name}).Is(output.Producer, output.Name) {
			return output.Type, true
		}
	}
	return cty.NilType, false
}
