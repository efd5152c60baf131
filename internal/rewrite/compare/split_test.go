package compare_test

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

func TestASplitIsHeldToTheWholeUnit(t *testing.T) {
	t.Parallel()
	const (
		unit = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\niam_role = \"deployer\"\n"
		a    = "resource \"terraform_data\" \"a\" {\n  input = 1\n}\n"
	)
	split := []change{
		{"stage/a/terragrunt.hcl", "", unit},
		{"stage/a/main.tf", "", a + "output \"a\" {\n  value = terraform_data.a.id\n}\n"},
		{"stage/b/terragrunt.hcl", "", unit + "dependency \"a\" {\n  config_path = \"../a\"\n}\n" +
			"inputs = { a = dependency.a.outputs.a }\n"},
		{"stage/b/main.tf", "", "variable \"a\" {}\n" +
			"resource \"terraform_data\" \"b\" {\n  input = var.a\n  triggers_replace = \"kept\"\n}\n" +
			"output \"b\" {\n  value = terraform_data.b.id\n}\n"},
		{"stage/reader/terragrunt.hcl", "../all", "../b"},
	}
	expect := compare.Expect{
		NewUnits: []string{"stage/a", "stage/b"},
		Files:    []string{"stage/all/main.tf"},
		Split: &compare.Split{Unit: "stage/all", Halves: [2]compare.Half{
			{Dir: "stage/a", Code: []compare.Name{"terraform_data.b", "output.b"}},
			{
				Dir:     "stage/b",
				Code:    []compare.Name{"terraform_data.a", "output.a", "var.a"},
				Changes: compare.Unit{Inputs: []string{"a"}, Producers: []string{"stage/a"}},
			},
		}},
	}
	g := load(t, "split")
	for _, test := range []struct {
		name  string
		fault []change
		want  string
	}{
		{"as declared", nil, ""},
		{"a resource in both", []change{{"stage/b/main.tf", "", a}}, "how many units have terraform_data.a"},
		{"a resource in neither", []change{{"stage/a/main.tf", a, ""}}, "how many units have terraform_data.a"},
		{"an argument", []change{{"stage/b/main.tf", `"kept"`, `"other"`}}, "terraform_data.b.triggers_replace"},
		{"a setting", []change{{"stage/a/terragrunt.hcl", "deployer", "admin"}}, "iam_role"},
		{"a reader of the wrong half", []change{{"stage/reader/terragrunt.hcl", "../b", "../a"}}, "the input b"},
		{"an unset variable", []change{{"stage/b/terragrunt.hcl", "{ a =", "{ other ="}}, "the new variable a"},
		{"the old key", []change{{"root.hcl", "${path_relative_to_include()}",
			`${replace(path_relative_to_include(), "stage/b", "stage/all")}`}}, "which stage/all uses"},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := draft.New(g)
			d.Delete("stage/all/terragrunt.hcl", "stage/all/main.tf")
			apply(t, d, split)
			apply(t, d, test.fault)
			requireVerdict(t, d, expect, test.want)
		})
	}
}
