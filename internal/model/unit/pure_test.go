package unit

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

func loadFrom(t *testing.T, texts map[string]string) *Unit {
	t.Helper()
	files, err := tree.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var changes []tree.Change
	for name, text := range texts {
		changes = append(changes, tree.Change{Path: name, Data: []byte(text)})
	}
	loader := &Loader{Tree: files.With(changes), Syntax: &syntax.Cache{}}
	return loader.Load("app/terragrunt.hcl")
}

func TestTerragruntsPureFunctions(t *testing.T) {
	const unknown = "?"
	for expr, want := range map[string]string{
		`jsonencode(deep_merge({ a = { b = 1, l = [1] } }, null, { a = { c = 2, l = [2] } }))`: `{"a":{"b":1,"c":2,"l":[1,2]}}`,
		`jsonencode(deep_merge([{ a = 1 }, { a = null }]...))`:                                 `{"a":null}`,
		`deep_merge(jsondecode(run_cmd("x")), { a = "known" }).a`:                              "known",
		`jsonencode(deep_merge(jsondecode(run_cmd("x")), { a = [1] }).a)`:                      unknown,
		`deep_merge({ a = "early" }, jsondecode(run_cmd("x"))).a`:                              unknown,
		`try(deep_merge({}, [1]), "refused")`:                                                  "refused",
		`constraint_check("1.2.3", ">= 1.2, < 2") ? "in" : "out"`:                              "in",
		`constraint_check("v2.0.0", "~> 1.2") ? "in" : "out"`:                                  "out",
		`constraint_check(run_cmd("x"), "~> 1.2") ? "in" : "out"`:                              unknown,
		`try(constraint_check("latest", "~> 1.2"), "refused")`:                                 "refused",
	} {
		u := loadFrom(t, map[string]string{"app/terragrunt.hcl": "inputs = { x = " + expr + " }"})
		got := eval.Text(eval.Field(u.Inputs, "x"))
		if !eval.KnownText(got) {
			got = unknown
		}
		if got != want || len(u.Problems) > 0 {
			t.Errorf("%s is %s, want %s; %v", expr, got, want, u.Problems)
		}
	}
}

func TestAnAutoincludeOverridesTheUnitAndItsDeepInclude(t *testing.T) {
	u := loadFrom(t, map[string]string{
		"root.hcl": `inputs = { a = ["root"], b = ["root"] }`,
		"app/terragrunt.hcl": `include {
			  path           = "../root.hcl"
			  merge_strategy = "deep"
			}
			terraform { source = "own" }
			inputs = { a = ["own"], b = ["own"] }`,
		"app/" + AutoIncludeFile: `locals { a = "auto" }
			dependency "net" { config_path = "../net" }
			terraform { source = "auto" }
			inputs = { a = [local.a] }`,
	})
	inputs, err := eval.Call("jsonencode", u.Inputs)
	if err != nil || eval.Text(inputs) != `{"a":["auto"],"b":["root","own"]}` {
		t.Errorf("the inputs are %#v, %v", inputs, err)
	}
	if u.Source.Text != "auto" || len(u.Dependencies) != 1 || len(u.Configs()) != 3 {
		t.Errorf("the source is %s, with %v, from %v", u.Source.Text, u.Dependencies, u.Paths())
	}
}
