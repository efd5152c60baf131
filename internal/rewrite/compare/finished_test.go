package compare_test

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

func TestAPrunedVariableTakesOnlyItsOwnSettings(t *testing.T) {
	t.Parallel()
	const unitFile, moduleFile = "app/terragrunt.hcl", "modules/app/main.tf"
	g := load(t, "finished")
	pruning := []change{{moduleFile, `variable "env" {}`, ""}, {unitFile, `"-var", "env=stage", `, ""}}
	expect := compare.Expect{Code: compare.Code{}, Pruned: []string{"env", "size"}}
	expect.Code.Add("modules/app", compare.Variable("env"))
	requireVerdicts(t, g, pruning, expect, []slip{
		{"another argument", change{unitFile, `"-lock=false"`, ""}, "arguments"},
		{"a flag that stays", change{unitFile, `"-lock=false"`, `"-var=env=stage", "-lock=false"`}, "passes with -var"},
		{"an input that is still declared", change{unitFile, "size = 1", ""}, "the input size"},
	})

	undeclared := draft.New(g)
	apply(t, undeclared, pruning)
	requireVerdict(t, undeclared, compare.Expect{Code: expect.Code}, "arguments")
}

func TestALookupThatIsTakenOverReadsTheSameState(t *testing.T) {
	t.Parallel()
	const example, address = "examples/dns/main.tf", "data.terraform_remote_state.vpc"
	takingOver := []change{
		{example, "  source =", "vpc_id = " + address + ".outputs.id\nsource ="},
		{example, "", "data \"terraform_remote_state\" \"vpc\" {\nbackend = \"s3\"\n" +
			"config = { bucket = \"state\", key = \"stage/vpc\" }\n}\n"},
	}
	expect := compare.Expect{
		Code:      compare.Code{},
		TakenOver: map[string]map[string]string{"examples/dns": {"module.dns." + address: address}},
	}
	expect.Code.Add("examples/dns", compare.Lookup("vpc"), compare.Argument("dns", "vpc_id"))
	requireVerdicts(t, load(t, "finished"), takingOver, expect, []slip{
		{"another state", change{example, "stage/vpc", "prod/vpc"}, "the state that module.dns"},
		{"a bridge that stays open", change{example, address + ".outputs.id", "null"}, "the state that module.dns"},
	})
}
