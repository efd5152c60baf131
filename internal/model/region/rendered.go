package region

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// InputNames are the usual names of the variable that holds a unit's own region.
var InputNames = []string{
	"aws_region", "region", "gcp_region", "google_region", "azure_region", "region_name", "location", "default_region",
}

// Setting is a provider's region, or an input that carries the region.
type Setting struct {
	// Name is that of the provider, such as google-beta, or of the variable.
	Name string
	// Value is null for a provider that leaves its region to the environment. It may hold symbols.
	Value cty.Value
	// Range is the provider's region or else its block, or what SetAt gives for an input. In generated code only
	// its file and its line hold.
	Range hcl.Range
	// File holds the provider's block, and Expr is its region or nil. An input has neither.
	File *module.File
	Expr hclsyntax.Expression
	// Default marks an input that the unit leaves to its module's default.
	Default bool
	// Unused marks an input for which the module has no variable.
	Unused bool
}

// Region gives the value as a directory spells it, or "" where it is not known. A zone gives its region.
func (s Setting) Region() string {
	text, _ := eval.String(s.Value)
	if !eval.KnownText(text) {
		return ""
	}
	if region := OfZone(text); region != "" {
		return region
	}
	return Normal(text)
}

// Rendering is what a unit really says of its region.
type Rendering struct {
	// Providers are those with no alias, generated or in the unit's module: aws, google, google-beta, and any other
	// that has a region. azurerm has none: each resource has a location.
	Providers []Setting
	// Inputs are the variables of InputNames that have a value, in that order.
	Inputs []Setting
}

// Region gives the first region that is known: a provider's, else that of an input that the unit sets, else a
// default. It is "" where there is none.
func (r Rendering) Region() string {
	set := slices.DeleteFunc(slices.Clone(r.Inputs), func(input Setting) bool { return input.Default })
	for _, setting := range slices.Concat(r.Providers, set, r.Inputs) {
		if region := setting.Region(); region != "" {
			return region
		}
	}
	return ""
}

// Rendered evaluates a unit's providers and inputs. No one else may evaluate the unit at the same time.
func Rendered(g *graph.Graph, u *graph.Unit) Rendering {
	root := RootOf(g, u)
	rendering := Rendering{Providers: defaultProviders(root)}
	for _, name := range InputNames {
		assignment, set := u.Vars.Set[name]
		value, err := root.Var(name)
		declared := err == nil
		if !declared {
			value = assignment.Value
		}
		if !set && !declared || value.IsNull() {
			continue
		}
		rendering.Inputs = append(rendering.Inputs, Setting{
			Name: name, Value: value, Range: SetAt(g, u, name), Default: !set, Unused: !declared && u.Inspected(),
		})
	}
	return rendering
}

// RootOf gives the unit's module. Where that cannot be read, it gives the files that the unit adds to it.
func RootOf(g *graph.Graph, u *graph.Unit) *module.Instance {
	if u.Root != nil {
		return u.Root
	}
	return (&module.Run{Loader: g.Loader, Dir: u.Dir, Vars: u.Vars}).Root(g.Loader.LoadFor(u.Unit, u.Dir))
}

func defaultProviders(in *module.Instance) []Setting {
	var settings []Setting
	providers := ProvidersOf(in.Module)
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		// Other clouds, such as DigitalOcean and Scaleway, also call it region.
		hasRegion := providers[name].Attr("region") != nil && name == providers[name].Name
		if cloud := cloudOfProvider(name); cloud == AWS || cloud == Google || hasRegion {
			settings = append(settings, providerRegion(in, providers[name]))
		}
	}
	return settings
}

// ProvidersOf gives a module's provider blocks by address, such as aws and aws.west, with those of override files.
func ProvidersOf(m *module.Module) map[string]*module.Item {
	providers := map[string]*module.Item{}
	for _, override := range []bool{false, true} {
		for _, file := range m.Files {
			if file.Shadowed || file.Override() != override {
				continue
			}
			for _, block := range file.Blocks("provider") {
				address := syntax.Label(block)
				if block.Body.Attributes["alias"] != nil {
					address += "." + syntax.LiteralAttribute(block.Body, "alias")
				}
				if providers[address] == nil {
					providers[address] = &module.Item{Name: syntax.Label(block)}
				}
				providers[address].Decls = append(providers[address].Decls, module.Decl{File: file, Block: block})
			}
		}
	}
	return providers
}

func providerRegion(in *module.Instance, provider *module.Item) Setting {
	// Google's provider takes its region from its zone where it has none.
	for _, name := range []string{"region", "zone"} {
		for _, decl := range slices.Backward(provider.Decls) {
			if attr := decl.Block.Body.Attributes[name]; attr != nil {
				value := in.Eval(attr.Expr, module.Each{})
				return Setting{
					Name: provider.Name, Value: value, Range: attr.Expr.Range(), File: decl.File, Expr: attr.Expr,
				}
			}
		}
	}
	return Setting{Name: provider.Name, Value: eval.Null, Range: provider.Range(), File: provider.Decls[0].File}
}
