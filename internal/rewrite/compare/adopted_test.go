package compare_test

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

const adoptedApp = `terraform {
  source          = "../..//infra/app"
  include_in_copy = [".env", "src/**/.*"]

  extra_arguments "vars" {
    commands           = ["plan", "apply"]
    required_var_files = ["${get_terragrunt_dir()}/prod.tfvars"]
  }
}

remote_state {
  backend = "local"
  config  = { path = "${get_terragrunt_dir()}/../app.tfstate" }
}
`

func TestAnAdoptedUnitIsHeldToItsRoot(t *testing.T) {
	const (
		own, main = "infra/app/terragrunt.hcl", "infra/app/main.tf"
		db        = "infra/db/terragrunt.hcl"
		listing   = `fileset("pages", "*")`
		filtered  = `toset(compact([for f in ` + listing + ` : f if !can(regex("(^|/)\\.terragrunt-", f))]))`
	)
	g := load(t, "plain")
	expect := compare.Expect{Adopted: map[string]*graph.Unit{}}
	for _, run := range []roots.Run{
		{Root: "infra/app", Dir: "infra/app", VarFiles: []string{"infra/app/prod.tfvars"}},
		{Root: "infra/db", Dir: "infra/db"},
	} {
		expect.Adopted[run.Dir] = g.Evaluate(run)
	}
	step := []change{
		{own, "", adoptedApp},
		{db, "", "# Runs the code in this directory.\n"},
		{main, `["test"]`, `["**/.terragrunt-*", "test"]`},
		{main, listing, filtered},
	}
	backendArgument := func(argument string) string {
		return "terraform {\nextra_arguments \"a\" {\ncommands = [\"init\"]\narguments = [\"" + argument + "\"]\n}\n}\n"
	}
	generating := func(name, text string) string {
		return "generate \"a\" {\npath = \"" + name + "\"\ncontents = \"" + text + "\"\n}\n"
	}
	workspace := "terraform {\nextra_arguments \"a\" {\ncommands = [\"plan\"]\n" +
		"env_vars = { TF_WORKSPACE = \"b\" }\n}\n}\n"
	requireVerdicts(t, g, step, expect, []slip{
		{"other code", change{own, "//infra/app", "//infra/db"}, "the code that is run"},
		{"a file above the //", change{own, "../..//infra/app", "."}, "infra/motd.txt, which Terragrunt would not"},
		{"a name above the //", change{own, "../..//infra/app", "..//app"}, "made from the place of the code"},
		{"a hidden file", change{own, `".env", `, ""}, "infra/app/.env, which Terragrunt would not copy"},
		{"an archive's hidden files", change{own, `, "src/**/.*"`, ""}, "infra/app/src, which Terragrunt would not"},
		{"another state", change{own, "../app.tfstate", "app.tfstate"}, "the place of its state"},
		{"a state in the cache", change{own, "${get_terragrunt_dir()}/../app", "../app"}, "in .terragrunt-cache"},
		{"no source", change{own, `source          = "../..//infra/app"`, ""}, "init may empty"},
		{"another key", change{db, "", backendArgument("-backend-config=key=app")}, "the place of its state"},
		{"another role", change{db, "", backendArgument("-backend-config=role_arn=a")}, "the backend's role_arn"},
		{"another argument", change{db, "", backendArgument("-upgrade")}, "the argument -upgrade"},
		{"another workspace", change{db, "", workspace}, "the place of its state"},
		{"no var file", change{own, `["${get_terragrunt_dir()}/prod.tfvars"]`, "[]"}, "the variable size"},
		{"a hook", change{own, "  extra_arguments", "  before_hook \"a\" {}\n  extra_arguments"}, "before_hook"},
		{"a generated file", change{db, "", generating("motd.txt", "")}, "by generating motd.txt"},
		{"generated code", change{db, "", generating("a.tf", "output a { value = 1 }")}, "output.a"},
		{"no filter", change{main, filtered, listing}, "Terragrunt's own files"},
		{"another pattern", change{main, `"pages", "*"`, `"pages", "**"`}, "terraform_data.app.input"},
		{"no exclude", change{main, `"**/.terragrunt-*", `, ""}, "a new hash"},
		{"a lost exclude", change{main, `, "test"`, ""}, "data.archive_file.code.excludes"},
		{"another file", change{"infra/motd.txt", "hello", "bye"}, "reads from infra/motd.txt"},
	})

	for want, undeclared := range map[string]change{
		"whether it is run":        {db, "", "# New.\n"},
		"terraform_data.app.input": {main, listing, filtered},
	} {
		d := draft.New(g)
		apply(t, d, []change{undeclared})
		requireVerdict(t, d, compare.Expect{}, want)
	}
}
