package config

import (
	"maps"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Invalid is the code of a message about the config.
const Invalid = "config"

// Parse reads a config. An unknown key is an error that suggests the nearest one.
func Parse(name string, src []byte) (*Config, error) {
	file := syntax.Parse(name, src)
	if file.Err != nil {
		return nil, *file.Err
	}
	// The version comes first: a newer file's unknown keys are not the user's mistake.
	if attr, ok := file.Body().Attributes["version"]; ok {
		var version int
		if problems := gohcl.DecodeExpression(attr.Expr, nil, &version); problems.HasErrors() || version != Version {
			return nil, diag.Errorf(Invalid, "Unsupported config version",
				"This build reads version %d. Upgrade tfrewire, or correct the version.", Version).At(attr.SrcRange)
		}
	}
	config := &Config{}
	problems := gohcl.DecodeBody(file.Body(), nil, config)
	if !problems.HasErrors() {
		for i, output := range config.Outputs {
			kind, invalid := typeexpr.Type(output.TypeExpr)
			config.Outputs[i].Type, problems = kind, problems.Extend(invalid)
		}
	}
	found := config.validate(file.Body())
	for _, problem := range problems {
		found = append(found, diag.FromHCL(Invalid, problem))
	}
	if err := found.Err(); err != nil {
		return nil, err
	}
	return config, nil
}

func (c *Config) validate(body *hclsyntax.Body) diag.List {
	var problems diag.List
	globs := func(where hcl.Range, patterns ...string) {
		for _, pattern := range patterns {
			if !doublestar.ValidatePattern(pattern) {
				problems = append(problems, diag.Errorf(Invalid, "Invalid glob",
					"%q has an unclosed bracket or brace. Close it, or escape it with a backslash.", pattern).At(where))
			}
		}
	}
	if attr, ok := body.Attributes["exclude"]; ok {
		globs(attr.SrcRange, c.Exclude...)
	}
	if attr, ok := body.Attributes["public_modules"]; ok {
		globs(attr.SrcRange, c.PublicModules...)
	}
	for _, values := range c.Values {
		globs(values.Range, values.Units...)
	}
	for _, output := range c.Outputs {
		globs(output.Range, output.Producer, output.Name)
	}
	for _, dependency := range c.Dependencies {
		globs(dependency.Range, dependency.Producer)
		if !syntax.IsIdentifier(dependency.Name) {
			problems = append(problems, diag.Errorf(Invalid, "Invalid name",
				"%q cannot name a dependency. Use letters, digits and underscores, starting with a letter.",
				dependency.Name).At(dependency.Range))
		}
	}
	for _, keep := range c.Keeps {
		globs(keep.Range, append([]string{keep.Module, keep.Block}, keep.Units...)...)
	}
	for _, lookup := range c.Lookups {
		globs(lookup.Range, append([]string{lookup.Module, lookup.Block}, lookup.Units...)...)
		for _, name := range append(slices.Collect(maps.Values(lookup.Variables)), lookup.Name) {
			if name != "" && !syntax.IsIdentifier(name) {
				problems = append(problems, diag.Errorf(Invalid, "Invalid name",
					"%q cannot name a variable. Use letters, digits and underscores, starting with a letter.",
					name).At(lookup.Range))
			}
		}
	}
	for _, adopt := range c.Adopts {
		globs(adopt.Range, adopt.Roots)
		problems = append(problems, adopt.validate()...)
	}
	for i, environment := range c.Environments {
		globs(environment.Range, environment.Global...)
		problems = append(problems, environment.validateRegions()...)
		sameName := func(earlier Environment) bool { return earlier.Name == environment.Name }
		if slices.ContainsFunc(c.Environments[:i], sameName) {
			problems = append(problems, diag.Errorf(Invalid, "Duplicate environment",
				"%q is listed twice. Merge the two blocks.", environment.Name).At(environment.Range))
		}
	}
	return problems
}

var isDirectoryName = regexp.MustCompile(`^\w[\w.-]*$`).MatchString

func (e Environment) validateRegions() diag.List {
	var problems diag.List
	invalid := func(format, name string) {
		problems = append(problems, diag.Errorf(Invalid, "Invalid regions", format, name).At(e.Range))
	}
	for i, name := range e.Regions {
		if !isDirectoryName(name) {
			invalid("%q cannot name a region's directory. Use letters, digits, dots, hyphens and underscores.", name)
		} else if slices.Contains(e.Regions[:i], name) {
			invalid("%q is listed twice. Remove one.", name)
		}
	}
	return problems
}
