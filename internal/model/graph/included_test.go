package graph_test

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func TestWhetherARootConfigIsRunDoesNotDependOnItsLookups(t *testing.T) {
	const lookup = "data \"terraform_remote_state\" \"vpc\" {\n  backend = \"local\"\n}\n"
	for code, isRun := range map[string]bool{
		"locals {}\n":                            false,
		"output \"id\" {\n  value = 1\n}\n":      true,
		"resource \"terraform_data\" \"a\" {}\n": true,
	} {
		for _, text := range []string{code, code + lookup} {
			g := load(t, fixture.Files{
				"live/terragrunt.hcl":     "",
				"live/main.tf":            text,
				"live/app/terragrunt.hcl": "include {\n  path = find_in_parent_folders()\n}\n",
			})
			if (g.Unit("live") != nil) != isRun {
				t.Errorf("with %q, being a unit should be %t", text, isRun)
			}
		}
	}
}
