package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/model/config"
)

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"\nexcludes = []", 2, `Did you mean "exclude"?`},
		{"defaults {\n  strct = true\n}", 2, `Did you mean "strict"?`},
		{"\nlokup \"m\" \"b\" {}", 2, `Did you mean "lookup"?`},
		{"keep \"m\" \"b\" {}", 1, `"reason" is required`},
		{"keep \"m\" {\n  reason = \"r\"\n}", 1, "Missing block"},
		{"exclude = \"legacy\"", 1, "list of string required"},
		{"exclude = [\"a/[\"]", 1, "Invalid glob"},
		{"keep \"m/{\" \"b\" {\n  reason = \"r\"\n}", 1, "Invalid glob"},
		{"\nvalues {\n  units = [\"[\"]\n}", 2, "Invalid glob"},
		{"\noutput \"[\" \"x\" {\n  type = string\n}", 2, "Invalid glob"},
		{"lookup \"m\" \"b\" {\n  name = \"1st\"\n}", 1, "Invalid name"},
		{"lookup \"m\" \"b\" {\n  variables = { id = \"a b\" }\n}", 1, "Invalid name"},
		{"output \"m\" \"x\" {\n  type = strng\n}", 2, "Invalid type"},
		{"output \"m\" \"x\" {}", 1, "type"},
		{"environment \"a\" {}\nenvironment \"a\" {}", 2, "Duplicate environment"},
		{"adopt \"[\" {}", 1, "Invalid glob"},
		{"adopt \"a\" {\n  var_file = []\n}", 2, `Did you mean "var_files"?`},
		{"adopt \"a\" {\n  workspace = prod\n}", 2, "but not prod"},
		{"adopt \"a\" {\n  environments = [env]\n}", 2, "cannot use it"},
		{"adopt \"a\" {\n  var_files = fileset(root, \"*\")\n}", 2, "cannot look at files"},
		{"defaults {}\ndefaults {}", 2, "Duplicate defaults"},
		{"version = 2\nnewer = true", 1, "Upgrade tfrewire"},
		{"exclude = [var.x]", 1, "Variables not allowed"},
		{"\nexclude = [", 2, "Missing expression"},
	} {
		_, err := config.Parse(config.FileName, []byte(c.text))
		if place := fmt.Sprintf("on %s line %d\n", config.FileName, c.line); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), place) {
			t.Errorf("%s\nwant %q on line %d, got %v", c.text, c.want, c.line, err)
		}
	}
}

const full = `version = 1
exclude = ["legacy", "**/scratch"]

defaults {
  strict      = false
  parallelism = 8
  var_files   = ["a.tfvars"]
  source_map  = { "https://example.invalid/m" = "../m" }
}

values {
  env = { A = "all", B = "all" }
}

values {
  units = ["live/prod"]
  env   = { B = "prod" }
}

lookup "modules/*" "vpc" {
  producer = "../network"
  name     = "net"
}

lookup "modules/app/main.tf" "vpc" {
  units     = ["live/prod/*"]
  producer  = "live/shared/vpc"
  variables = { id = "vpc" }
}

output "modules/vpc" "ids" {
  type = set(string)
}

keep "modules/app" "legacy_*" {
  reason = "owned elsewhere"
}
`

func TestAFullConfigAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{full, "\ufeff" + strings.ReplaceAll(strings.TrimSpace(full), "\n", "\r\n")} {
		c, err := config.Parse(config.FileName, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		site := config.Site{Module: "modules/app", File: "modules/app/main.tf", Block: "vpc"}
		_, stage := c.ProducerFor(site, "live/stage/app", "")
		_, prod := c.ProducerFor(site, "live/prod/app", "")
		name, variables := c.NamesFor(site)
		kind, _ := c.TypeFor("live/stage/vpc", "modules/vpc", "ids")
		for _, check := range [][2]string{
			{stage + " " + prod, "live/stage/network live/shared/vpc"},
			{fmt.Sprint(name, variables), "netmap[id:vpc]"},
			{fmt.Sprint(c.ValuesFor("live/prod/app").Env, c.ValuesFor("live/production").Env), "map[A:all B:prod] map[A:all B:all]"},
			{fmt.Sprint(c.Excludes("legacy/a/b"), c.Excludes("a/scratch/b"), c.Excludes("legacy-2")), "true true false"},
			{fmt.Sprint(kind.Equals(cty.Set(cty.String))), "true"},
			{fmt.Sprint(c.KeepFor(site, "u") != nil, c.KeepFor(config.Site{Module: "modules/app", Block: "legacy_db"}, "u") != nil), "false true"},
			{fmt.Sprint(c.Defaults.Parallelism, c.Defaults.SourceMap, *c.Defaults.Strict, c.Defaults.VarFiles),
				"8map[https://example.invalid/m:../m] false [a.tfvars]"},
		} {
			if check[0] != check[1] {
				t.Errorf("got %s, want %s", check[0], check[1])
			}
		}
	}
}
