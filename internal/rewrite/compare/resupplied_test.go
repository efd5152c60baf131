package compare_test

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

func TestResuppliedVariablesKeepEveryValue(t *testing.T) {
	t.Parallel()
	names := compare.Code{}
	names.Add("modules/app", compare.Variable("region"), compare.Local("home"), compare.ProviderArgument("aws", "region"))
	step := []change{
		{code, `"us-east-1" # default`, "var.region"},
		{code, `home = "us-east-1"`, "home = var.region"},
		{code, "", "variable \"region\" {\ndefault = null\n}\n"},
		{root, "", "inputs = {\nregion = \"us-east-1\"\nlocation = \"eastus\"\n}\n"},
	}
	flag := func(arguments string) change {
		return change{app, "terraform {", "terraform {\nextra_arguments \"x\" {\ncommands = [\"plan\"]\n" + arguments + "\n}"}
	}
	expect := compare.Expect{Code: names, Resupplied: []string{"region", "location", "absent"}}
	requireVerdicts(t, load(t, "providers"), step, expect, []slip{
		{"another value than the default", change{root, "eastus", "westus"}, "the variable location"},
		{"another region for the provider", change{root, `"us-east-1"`, `"eu-west-1"`}, "provider.aws.region"},
		{"an aliased provider", change{code, `"us-west-2"`, "var.region"}, "provider.aws.replica.region"},
		{"a generated provider", change{root, "us-east1", "us-west1"}, "provider.google.region"},
		{"a named local", change{code, "home = var.region", "home = var.location"}, "local.home"},
		{"a flag with the same value", flag(`arguments = ["-var=location=eastus"]`), ""},
		{"a flag with another", flag(`arguments = ["-var=location=westus"]`), "the variable location"},
		{"a flag for no variable", flag(`arguments = ["-var=absent=1"]`), "extra_arguments x"},
		{"any other flag", flag(`arguments = ["-refresh=false"]`), "extra_arguments x"},
		{"an environment", flag(`env_vars = { AWS_PROFILE = "x" }`), "extra_arguments x"},
	})
}

func TestAnInputMayNotReplaceADefaultUndeclared(t *testing.T) {
	t.Parallel()
	d := draft.New(load(t, "providers"))
	apply(t, d, []change{{root, "", "inputs = { location = \"eastus\" }\n"}})
	requireVerdict(t, d, compare.Expect{}, "location")
}
