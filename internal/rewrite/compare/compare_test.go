package compare_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// The files of testdata/repository.txtar that most tests change.
const (
	root = "root.hcl"
	app  = "stage/app/terragrunt.hcl"
	code = "modules/app/main.tf"
)

// change replaces the one old in a file. With no old it appends, and makes the file if need be.
type change struct{ file, old, new string }

func load(t *testing.T, archive string) *graph.Graph {
	t.Helper()
	text, err := os.ReadFile("testdata/" + archive + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, err := tree.Open(fixture.Text(t, string(text)).Write(t))
	if err != nil {
		t.Fatal(err)
	}
	g := graph.Load(files, graph.Options{})
	for _, u := range g.Units {
		if len(u.Problems) > 0 {
			t.Fatal(u.Problems)
		}
	}
	return g
}

func apply(t *testing.T, d *draft.Draft, changes []change) {
	t.Helper()
	for _, c := range changes {
		src, _ := d.Tree().Read(c.file)
		text := string(src) + c.new
		if c.old != "" {
			if count := strings.Count(string(src), c.old); count != 1 {
				t.Fatalf("%s holds %q %d times", c.file, c.old, count)
			}
			text = strings.Replace(string(src), c.old, c.new, 1)
		}
		d.Write(c.file, []byte(text))
		if err := d.Flush(); err != nil {
			t.Fatal(err)
		}
	}
}

// requireVerdict makes the step. An empty want is a pass, and any other is a part of the refusal.
func requireVerdict(t *testing.T, d *draft.Draft, expect compare.Expect, want string) {
	t.Helper()
	steps := len(d.Plan().Steps)
	err := d.Step(draft.Message{Kind: plan.Wire, Title: "Change"}, expect)
	refusal, refused := errors.AsType[*draft.Refusal](err)
	switch {
	case err != nil && !refused:
		t.Fatal(err)
	case want == "" && refused:
		t.Fatalf("the step was refused: %v", refusal.Differences)
	case want != "" && !refused:
		t.Fatalf("the step passed, and should have been refused for %q", want)
	case refused && !strings.Contains(refusal.Differences[0].String(), want):
		t.Fatalf("the step was refused for %v, and not for %q", refusal.Differences, want)
	}
	if recorded := len(d.Plan().Steps) > steps; recorded == refused {
		t.Fatalf("refused is %t, and recorded is %t", refused, recorded)
	}
}

func TestAnUndeclaredChangeIsRefused(t *testing.T) {
	t.Parallel()
	g := load(t, "repository")
	for _, test := range []struct {
		name string
		change
		want string
	}{
		{"source", change{app, "modules//app", "modules//vpc"}, "terraform: source"},
		{"what the source copies", change{app, "modules//app", "modules/app"}, "terraform: source"},
		{"include", change{"stage/root.hcl", "", "inputs = {}\n"}, "the files that it includes"},
		{"merge strategy", change{app, "include \"root\" {", "include \"root\" {\nmerge_strategy = \"deep\""}, "includes"},
		{"state key", change{root, ".tfstate\"", ".state\""}, "the place of its state"},
		{"state's credentials", change{root, `"states-role"`, `"other"`}, "the backend's role_arn"},
		{"new backend setting", change{root, `role_arn =`, "profile = \"x\"\nrole_arn ="}, "the backend's profile"},
		{"encryption", change{root, `"alias/states"`, `"alias/other"`}, "the encryption of its state"},
		{"remote_state's own setting", change{root, "  encryption", "disable_init = true\nencryption"}, "disable_init"},
		{"role", change{app, `"app-role"`, `"admin"`}, "iam_role"},
		{"attribute that tfrewire does not know", change{app, "", "invented = 1\n"}, "invented"},
		{"block that tfrewire does not know", change{app, "", "invented {\nx = 1\n}\n"}, "invented: x"},
		{"input", change{app, "size = 1", "size = 2"}, "the input size"},
		{"type of an input", change{app, "size = 1", `size = "1"`}, "the input size"},
		{"new input", change{app, "size = 1", "size = 1\nspare = 1"}, "the input spare"},
		{"lost input", change{app, "size = 1", ""}, "the input size"},
		{"unknown inputs", change{app, "inputs = {\n  size = 1\n}", `inputs = merge(jsondecode(run_cmd("x")), { size = 1 })`}, "input"},
		{"var file", change{"stage/app/extra.tfvars", "red", "blue"}, "the variable colour"},
		{"new var file", change{"stage/app/terraform.tfvars", "", "size = 1\n"}, "the variable size"},
		{"generated code", change{root, `region = "eu-west-1"`, `region = "eu-west-2"`}, "provider.aws.region"},
		{"generated data", change{app, `"hello"`, `"goodbye"`}, "generate note: contents"},
		{"where it is generated", change{app, `"note.txt"`, `"other.txt"`}, "generate note: path"},
		{"new generate block", change{app, "", "generate \"x\" {\npath = \"x.tf\"\ncontents = \"\"\n}\n"}, "generate x"},
		{"hook", change{app, `["./lint.sh"]`, `["./other.sh"]`}, "before_hook lint: execute"},
		{"order of hooks", change{app, "before_hook \"lint\"", "before_hook \"check\" {\n}\nbefore_hook \"lint\""}, "before_hook check"},
		{"hook's script", change{"stage/app/lint.sh", "", "exit 1\n"}, "the file stage/app/lint.sh"},
		{"arguments", change{app, "-parallelism=2", "-target=x"}, "extra_arguments tuning: arguments"},
		{"workspace", change{app, "arguments = [", "env_vars = { TF_WORKSPACE = \"blue\" }\narguments = ["}, "env_vars"},
		{"exclude", change{app, "if      = false", "if = true"}, "exclude: if"},
		{"feature", change{app, "default = false", "default = true"}, "feature fast: default"},
		{"new dependency", change{app, "", "dependency \"vpc\" {\nconfig_path = \"../vpc\"\n}\n"}, "dependency vpc"},
		{"dependency's mocks", change{app, "skip_outputs = true", "skip_outputs = true\nmock_outputs = {}"}, "mock_outputs"},
		{"order", change{app, `paths = ["../vpc"]`, "paths = []"}, "dependencies: paths"},
		{"config that is read", change{app, "locals {", "locals {\nx = read_terragrunt_config(\"../other/terragrunt.hcl\")"}, "depends on"},
		{"command that nothing reads", change{app, "locals {", "locals {\nx = run_cmd(\"deploy\")"}, `run_cmd("deploy")`},
		{"local that fails", change{app, "locals {", "locals {\nx = file(\"absent\")"}, "would fail"},
		{"unit that does not parse", change{app, "", "{"}, "would fail"},
		{"new unit", change{"stage/new/terragrunt.hcl", "", "inputs = {}\n"}, "whether it is run"},
		{"resource", change{code, "port = 80", "port = 81"}, "terraform_data.app.input"},
		{"space in a string", change{code, `"a ${var.size}"`, `"a  ${var.size}"`}, "terraform_data.app.input"},
		{"lifecycle", change{code, "[input]", "[output]"}, "ignore_changes"},
		{"new resource", change{code, "", "resource \"a\" \"b\" {}\n"}, "whether there is a a.b"},
		{"new file of code", change{"modules/app/more.tf", "", "resource \"a\" \"b\" {}\n"}, "a.b"},
		{"overlaid code", change{"stage/app/more.tf", "", "resource \"a\" \"b\" {}\n"}, "a.b"},
		{"file that hides another", change{"modules/app/main.tofu", "", "\n"}, "whether OpenTofu reads main.tf"},
		{"default", change{code, "default = 0", "default = 1"}, "var.spare.default"},
		{"local", change{code, `prefix = "app"`, `prefix = "web"`}, "local.prefix"},
		{"output", change{"modules/vpc/main.tf", `"vpc-1"`, `"vpc-2"`}, "output.id.value"},
		{"call", change{code, `"../child"`, `"../vpc"`}, "module.child.source"},
		{"lookup", change{code, "stage/vpc", "stage/other"}, "data.terraform_remote_state.vpc.config"},
		{"module that nothing runs", change{"modules/idle/main.tf", "1", "2"}, "output.idle.value"},
		{"file that a module reads", change{"modules/app/policy.json", "", "{}"}, "reads from modules/app/policy.json"},
		{"file that a unit reads", change{"common.yaml", "stage", "prod"}, "the input env"},
		{"plain root's code", change{"plain/main.tf", "1", "2"}, "output.plain.value"},
		{"plain root's state", change{"plain/main.tf", "plain.tfstate", "other.tfstate"}, "the place of its state"},
		{"lock file", change{"plain/.terraform.lock.hcl", "", "\n"}, "the file plain/.terraform.lock.hcl"},

		{"comment", change{app, "", "# A note.\n"}, ""},
		{"comment in generated code", change{root, `region = "eu-west-1"`, `region = "eu-west-1" # A note.`}, ""},
		{"layout", change{code, "port = 80", "port    =    80 # A note."}, ""},
		{"another way to the same value", change{app, "size = 1", "size = 3 - 2"}, ""},
		{"input that no module declares", change{app, "size = 1", "size = 1\nunused = 1"}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := draft.New(g)
			apply(t, d, []change{test.change})
			requireVerdict(t, d, compare.Expect{}, test.want)
		})
	}
}

func TestHooksKeepTheirOrder(t *testing.T) {
	t.Parallel()
	d := draft.New(load(t, "repository"))
	apply(t, d, []change{{app, `"lint"`, `"first"`}, {app, `"format"`, `"lint"`}, {app, `"first"`, `"format"`}})
	requireVerdict(t, d, compare.Expect{}, "before_hook")
}

func TestALostUnitIsRefused(t *testing.T) {
	t.Parallel()
	d := draft.New(load(t, "repository"))
	d.Delete("stage/other/terragrunt.hcl")
	requireVerdict(t, d, compare.Expect{}, "whether it is run")
}

func TestANamedFileIsStillComparedWhereItIsRead(t *testing.T) {
	t.Parallel()
	g := load(t, "repository")
	for file, want := range map[string]string{"NOTES.md": "", "modules/app/policy.json": "reads from"} {
		d := draft.New(g)
		apply(t, d, []change{{file, "", "more"}})
		requireVerdict(t, d, compare.Expect{Files: []string{file}}, want)
	}
}
