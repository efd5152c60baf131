package compare_test

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

const vpcPath = `config_path = "../vpc"`

// converted is the repository with its app wired, and with one more dependency that nothing reads.
func converted(t *testing.T) *graph.Graph {
	d := draft.New(bridged(t))
	apply(t, d, wiring)
	apply(t, d, []change{{app, "", otherBlock}})
	expect := wired()
	declared := expect.Units["stage/app"]
	declared.Producers = append(declared.Producers, "stage/other")
	expect.Units["stage/app"] = declared
	requireVerdict(t, d, expect, "")
	return d.Graph()
}

const otherBlock = "dependency \"other\" {\nconfig_path = \"../other\"\n}\n"

func inApp(declared compare.Unit) compare.Expect {
	return compare.Expect{Units: map[string]compare.Unit{"stage/app": declared}}
}

func requireUndeclared(t *testing.T, g *graph.Graph, step []change, expect compare.Expect, want string) {
	t.Helper()
	d := draft.New(g)
	apply(t, d, step)
	requireVerdict(t, d, expect, want)
}

func TestOnlyADeclaredDependencyIsDropped(t *testing.T) {
	t.Parallel()
	g, dropping := converted(t), []change{{app, otherBlock, ""}}
	requireVerdicts(t, g, dropping, inApp(compare.Unit{Dropped: []string{"stage/other"}}), []slip{
		{"another block", change{app, "dependency \"vpc\" {\n" + vpcPath + "\n}\n", ""}, "vpc"},
	})
	requireUndeclared(t, g, dropping, compare.Expect{}, "dependency other")
}

func TestMocksAreForNoPlan(t *testing.T) {
	t.Parallel()
	const mocks = "\nmock_outputs = { id = \"x\" }\nmock_outputs_allowed_terraform_commands = [\"validate\"]"
	g, mocking := converted(t), []change{{app, vpcPath, vpcPath + mocks}}
	requireVerdicts(t, g, mocking, inApp(compare.Unit{Mocked: []string{"vpc"}}), []slip{
		{"mocks for a plan", change{app, `["validate"]`, `["validate", "plan"]`}, "mock_outputs"},
		{"mocks of another block", change{app, `"../other"`, `"../other"` + mocks}, "mock_outputs"},
	})
	requireUndeclared(t, g, mocking, compare.Expect{}, "mock_outputs")
}

func TestAMendChangesOnlyTheInputsThatItNames(t *testing.T) {
	t.Parallel()
	g, mending := converted(t), []change{{app, "dependency.vpc.outputs.id", "dependency.other.outputs.id"}}
	expect := inApp(compare.Unit{Inputs: []string{"vpc_id"}})
	requireUndeclared(t, g, mending, expect, "vpc_id")

	expect.Mends = true
	requireVerdicts(t, g, mending, expect, []slip{{"another input", change{app, "size = 1", "size = 2"}, "size"}})
}
