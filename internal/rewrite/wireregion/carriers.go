package wireregion

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

var (
	// otherInputs carry the region too, though they do not say which region a unit is in.
	otherInputs = []string{"azure_location", "resource_group_location", "gcp_location", "aws_default_region"}
	zoneInputs  = []string{"zone", "gcp_zone", "google_zone", "default_zone"}
	// regionEnv names the environment variables that a provider with no region reads, strongest first.
	regionEnv = map[string][]string{
		"aws":         {"AWS_REGION", "AWS_DEFAULT_REGION"},
		"awscc":       {"AWS_REGION", "AWS_DEFAULT_REGION"},
		"google":      {"GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"},
		"google-beta": {"GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"},
	}
)

// carrier is something that gives a unit its region.
type carrier struct {
	// title names it to a person, and tells it from the unit's others.
	title string
	value cty.Value
	where hcl.Range

	// variable is set for a variable of the unit's module, or an input.
	variable string

	// provider is set for a provider's argument, whose expression is nil where the provider lacks it.
	provider, argument string
	in                 *module.Instance
	file               *module.File
	expr               hclsyntax.Expression
}

// carriersOf lists the arguments of a unit's default providers, and then its variables of a usual name.
func carriersOf(g *graph.Graph, u *graph.Unit) []carrier {
	root := region.RootOf(g, u)
	carriers := providerCarriers(u, root)
	for _, name := range slices.Concat(region.InputNames, otherInputs, zoneInputs) {
		value, err := root.Var(name)
		if err != nil {
			value = eval.Null
			if assignment, set := u.Vars.Set[name]; set {
				value = assignment.Value
			}
		}
		// location = "US" and zone = "example.com" name no region.
		isOther := eval.Known(value) && !region.IsName(regionIn(knownText(value)))
		if !isOther && !servesOthers(root.Module, "var", name) {
			carriers = append(carriers, variableCarrier(g, u, name, value))
		}
	}
	if !slices.ContainsFunc(carriers, func(c carrier) bool { return c.provider != "" }) {
		carriers = append(carriers, impliedProviders(u, root)...)
	}
	return carriers
}

func variableCarrier(g *graph.Graph, u *graph.Unit, name string, value cty.Value) carrier {
	return carrier{title: "the variable " + name, value: value, where: region.SetAt(g, u, name), variable: name}
}

func providerCarriers(u *graph.Unit, in *module.Instance) []carrier {
	var carriers []carrier
	providers := region.ProvidersOf(in.Module)
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		provider := providers[name]
		if name != provider.Name {
			continue
		}
		found := false
		for _, argument := range []string{"region", "zone"} {
			for _, decl := range slices.Backward(provider.Decls) {
				attr := decl.Block.Body.Attributes[argument]
				if attr == nil {
					continue
				}
				c := carrier{
					title: in.Address() + "provider." + name + "." + argument,
					value: in.Eval(attr.Expr, module.Each{}), where: attr.SrcRange,
					provider: name, argument: argument, in: in, file: decl.File, expr: attr.Expr,
				}
				// Another provider's region may be none of the cloud's, as New Relic's "EU" is not.
				if regionEnv[name] != nil || region.IsName(regionIn(knownText(c.value))) {
					carriers = append(carriers, c)
				}
				found = true
				break
			}
		}
		if !found && regionEnv[name] != nil && in.Parent == nil {
			carriers = append(carriers, fromEnvironment(u, name, provider.Range()))
		}
	}
	// Old modules configure their own providers.
	for _, call := range in.Module.Calls {
		if call.Dir == "" || call.Repeated() {
			continue
		}
		for _, child := range in.Children(call).Instances {
			carriers = append(carriers, providerCarriers(u, child)...)
		}
	}
	return carriers
}

// impliedProviders gives the providers that a module's resources use, where no block configures any.
func impliedProviders(u *graph.Unit, root *module.Instance) []carrier {
	var carriers []carrier
	resources := root.Module.Resources()
	addresses := slices.Sorted(maps.Keys(resources))
	for _, name := range []string{"aws", "google"} {
		i := slices.IndexFunc(addresses, func(address string) bool {
			return strings.HasPrefix(address, name+"_") && resources[address].Attr("provider") == nil
		})
		if i >= 0 {
			carriers = append(carriers, fromEnvironment(u, name, resources[addresses[i]].Range()))
		}
	}
	return carriers
}

// fromEnvironment is the region of a provider that sets none. It is null unless the unit's env_vars give it.
func fromEnvironment(u *graph.Unit, provider string, where hcl.Range) carrier {
	c := carrier{title: "provider." + provider + ".region", value: eval.Null, where: where, provider: provider}
	for _, name := range regionEnv[provider] {
		if args := envSetter(u, name); args != nil {
			c.value, c.argument = eval.Field(args.Env, name), name
			break
		}
	}
	return c
}

// servesOthers reports whether a module reads a variable or a local only for what stays in its own region:
//
//	data "terraform_remote_state" "vpc" { config = { region = var.region } }
func servesOthers(m *module.Module, kind, name string) bool {
	uses := slices.DeleteFunc(slices.Clone(m.Uses(kind, name)), func(use module.Use) bool {
		return use.Block() != nil && use.Block().Type == "variable"
	})
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(use module.Use) bool { return !keepsRegion(use) })
}

// keepsRegion reports whether a reference stands in a lookup or in an aliased provider.
func keepsRegion(use module.Use) bool {
	block := use.Block()
	if block == nil {
		return false
	}
	return block.Type == "data" && syntax.Label(block) == module.RemoteState ||
		block.Type == "provider" && block.Body.Attributes["alias"] != nil
}

// regionIn gives the region that a text names, as a directory spells it. A zone gives its region.
func regionIn(text string) string {
	if name := region.OfZone(text); name != "" {
		return name
	}
	return region.Normal(text)
}

// valueOf gives the value of the carrier with a title, or null.
func valueOf(carriers []carrier, title string) cty.Value {
	for _, c := range carriers {
		if c.title == title {
			return c.value
		}
	}
	return eval.Null
}
