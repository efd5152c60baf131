package unit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// numbered repeats a format, in which %[1]d counts from 0 and %[2]d from 1.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// loadApp evaluates a unit whose file starts an archive.
func loadApp(t *testing.T, archive string, env ...string) *unit.Unit {
	t.Helper()
	return loaderAt(t, fixture.Text(t, "-- app/terragrunt.hcl --\n"+archive).Write(t), env...).Load("app/terragrunt.hcl")
}

func TestALoopOrALimitGivesAMessageAndSparesTheRest(t *testing.T) {
	const inputs = "inputs = { x = local.l0, spared = 1 }\n"
	reading := func(expr string) string { return inputs + "locals { l0 = " + expr + " }\n" }
	chain := func(format string, count int) string {
		return inputs + "locals {\n" + numbered(format, count) + fmt.Sprintf("l%d = \"end\"\n}\n", count)
	}
	for name, c := range map[string]struct{ archive, want string }{
		"locals in a loop":    {inputs + "locals {\nl0 = local.b\nb = local.l0\n}\n", "local.l0 -> local.b -> local.l0"},
		"a chain of locals":   {chain("l%d = local.l%d\n", eval.MaxChain+10), "limit of 2000 references"},
		"a text that doubles": {chain("l%[1]d = join(\"\", [local.l%[2]d, local.l%[2]d])\n", 24), "limit of 16 MiB"},
		"a list that doubles": {chain("l%[1]d = [local.l%[2]d, local.l%[2]d]\n", 30), "limit of 500000 elements"},
		"a huge product":      {reading("setproduct(range(1000), range(1000), range(1000))"), "limit of 500000 elements"},
		"aliases that double": {reading(`yamldecode(file("a.yaml"))`) + "-- app/a.yaml --\na0: &a0 [x]\n" + numbered("a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n", 40), "limit of 500000 elements"},
		"deep JSON":           {reading(`jsondecode(file("a.json"))`) + "-- app/a.json --\n" + strings.Repeat("[", 9000) + strings.Repeat("]", 9000), "limit of 2000 levels"},
		"deep YAML":           {reading(`yamldecode(file("a.yaml"))`) + "-- app/a.yaml --\n" + strings.Repeat("[", 90000), "limit of 2000 levels"},
		"YAML just too deep":  {reading(`yamldecode(file("a.yaml"))`) + "-- app/a.yaml --\n" + strings.Repeat("- ", 2100) + "x", "limit of 2000 levels"},
		"a wide format":       {reading(`format("%2000000000s", "a")`), "limit of 16 MiB"},
		"a wide indent":       {reading(`indent(2000000000, "a\nb")`), "limit of 16 MiB"},
		"a huge number":       {reading(`"a${1e99999999}"`), "limit of 2 to the power"},
		"a huge decoded one":  {reading(`"a${jsondecode("1e99999999")}"`), "limit of 2 to the power"},
		"a file reads itself": {reading(`read_terragrunt_config("terragrunt.hcl")`), "app/terragrunt.hcl -> app/terragrunt.hcl"},
		"reads in a loop": {reading(`read_terragrunt_config("../a.hcl")`) + "-- a.hcl --\nlocals { b = read_terragrunt_config(\"b.hcl\") }\n-- b.hcl --\nlocals { a = read_terragrunt_config(\"a.hcl\") }\n",
			"a.hcl -> b.hcl -> a.hcl"},
		"a chain of reads": {reading(`read_terragrunt_config("../0.hcl")`) + numbered("-- %d.hcl --\nlocals { next = read_terragrunt_config(\"%d.hcl\") }\n", unit.MaxReadDepth+5), "limit of 100 reads"},
		"links in a loop":  {reading(`file("a")`) + "-- app/a -> b --\n-- app/b -> a --\n", "app/a -> app/b -> app/a"},
		"a huge file":      {reading(`file("big")`) + "-- app/big --\n" + strings.Repeat("x", tree.MaxFileSize), "app/big: the file is larger than the limit of 16 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := loadApp(t, c.archive)
			if text := u.Problems.Error(); !strings.Contains(text, c.want) || !strings.Contains(text, ".hcl line") {
				t.Errorf("want %q with a place, got %.500s", c.want, text)
			}
			if eval.Text(eval.Field(u.Inputs, "spared")) != "1" {
				t.Error("the other input is lost")
			}
		})
	}
}

func TestWhatStopsTerragruntBreaksTheUnit(t *testing.T) {
	for archive, want := range map[string]string{
		`include { path = "terragrunt.hcl" }`:                                                     "app/terragrunt.hcl -> app/terragrunt.hcl",
		"include { path = \"../a.hcl\" }\n-- a.hcl --\ninclude { path = \"app/terragrunt.hcl\" }": "app/terragrunt.hcl -> a.hcl -> ",
		"inputs = { a = [" + strings.Repeat("1,", 600_000) + "] }":                                "at most 500000 words and symbols",
		`include { path = "../absent.hcl" }`:                                                      "Cannot find an included file",
		`include { path = get_env("UNSET") }`:                                                     `get_env(\"UNSET\")`,
		"include { path = \"../a.hcl\" }\n-- a.hcl --\n\ninputs = {":                              "on a.hcl line",
		"include { path = \"../a.hcl\" }\n-- a.hcl -> a.hcl --":                                   "Cannot find an included file",
	} {
		if u := loadApp(t, archive); u.Broken == nil || !strings.Contains(u.Broken.Error(), want) {
			t.Errorf("%.200s\nwant %q, got %v", archive, want, u.Broken)
		}
	}
}

func TestNothingIsRunAndEachUnknownIsNamed(t *testing.T) {
	u := loadApp(t, `
dependency "vpc" { config_path = "../vpc" }
locals { secrets = yamldecode(sops_decrypt_file("s.yaml")) }
inputs = {
  command = "a-${run_cmd("--terragrunt-quiet", "touch", "ran")}"
  env     = "${get_env("SET")}-${get_env("UNSET")}"
  account = get_aws_account_id()
  output  = dependency.vpc.outputs.id
  secret  = local.secrets.password
  plain   = local.secrets.user
}
-- app/s.yaml --
user: admin
password: ENC[AES256_GCM,data:abc]
`, "SET=yes")
	for name, want := range map[string]string{
		"command": `a-${run_cmd("touch", "ran")}`, "env": `yes-${get_env("UNSET")}`, "account": "${get_aws_account_id()}",
		"output": "${the outputs of vpc}", "secret": `${sops_decrypt_file("s.yaml")}`, "plain": "admin",
	} {
		if got := eval.Show(eval.Text(eval.Field(u.Inputs, name))); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
