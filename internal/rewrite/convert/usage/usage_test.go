package usage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// summary spells a usage as "how:output" words, in order.
func summary(u *usage.Usage) string {
	var found []string
	add := func(holds bool, word string) {
		if holds {
			found = append(found, word)
		}
	}
	for name, read := range u.Reads {
		add(read.Required != nil, "required:"+name)
		add(read.Optional, "optional:"+name)
		add(read.Conditional, "conditional:"+name)
	}
	for _, sink := range u.Sinks {
		found = append(found, "typed:"+strings.Join(sink.Path, "."))
	}
	add(u.Whole, "whole")
	add(u.Unsupported != nil, "unsupported")
	slices.Sort(found)
	return strings.Join(found, " ")
}

func TestWhatAModuleDoesWithALookup(t *testing.T) {
	const call = "module \"c\" {\nsource = \"../c\"\nconfig = %s\n}"
	const called = `variable "config" { type = object({ ids = list(string), groups = list(list(string)) }) }`
	// @ stands for the block.
	for code, want := range map[string]string{
		`resource "a" "b" { x = @.outputs.id }`:                  "required:id",
		`resource "a" "b" { x = try(@.outputs.id, 1) }`:          "optional:id",
		`resource "a" "b" { x = lookup(@.outputs, "id", 1) }`:    "optional:id",
		`resource "a" "b" { x = var.on ? @.outputs.id : 1 }`:     "conditional:id",
		`resource "a" "b" { x = @.outputs[var.name] }`:           "whole",
		`resource "a" "b" { x = jsonencode(@.outputs) }`:         "whole",
		`resource "a" "b" { x = @.backend }`:                     "unsupported",
		`resource "a" "b" { for_each = @.outputs.teams }`:        "required:teams typed:teams",
		`resource "a" "b" { for_each = toset(@.outputs.teams) }`: "required:teams",
		`resource "a" "b" { x = @.outputs.db.ports == [] }`:      "required:db typed:db.ports",
		`resource "a" "b" { x = @.outputs.id == "a" }`:           "required:id",
		`resource "terraform_data" "b" { input = @.outputs.id }`: "required:id typed:id",

		`resource "a" "b" { x = { a = @.outputs, b = {} }[var.k].id }`:  "conditional:id",
		`resource "a" "b" { x = { a = @.outputs, b = {} }.a.id }`:       "required:id",
		`resource "a" "b" { x = try(@.outputs, {}).id }`:                "conditional:id",
		`resource "a" "b" { x = flatten([[@]])[0].outputs.id }`:         "required:id",
		`resource "a" "b" { x = flatten([{ a = @ }])[0].a.outputs.id }`: "required:id",
		`resource "a" "b" { x = jsonencode(reverse([@])) }`:             "unsupported",
		`resource "a" "b" { x = reverse([@])[0].config }`:               "unsupported",

		"resource \"a\" \"b\" {\nx = @.outputs.id\nlifecycle { enabled = @.outputs.on }\n}": "conditional:id required:on",

		`resource "a" "b" { x = var.on ? @.outputs.ids : ["a"] }`: "conditional:ids typed:ids",
		`resource "a" "b" { x = var.on ? @.outputs.dbs : {} }`:    "conditional:dbs typed:dbs",
		`resource "a" "b" { x = var.on ? @.outputs.ids : null }`:  "conditional:ids",
		`resource "a" "b" { x = var.on ? [@.outputs.id] : [] }`:   "conditional:id",
		`resource "a" "b" { x = coalesce(@.outputs.ids, ["a"]) }`: "required:ids typed:ids",
		`resource "a" "b" { x = coalesce(@.outputs.id, "a") }`:    "required:id",

		`resource "a" "b" { x = var.on ? aws_vpc.main[0].id : @.outputs.id }`: "conditional:id",

		fmt.Sprintf(call, "merge({}, { ids = var.on ? [] : [@.outputs.id, 1] })"):    "conditional:id",
		fmt.Sprintf(call, "{ groups = var.on ? [] : [@.outputs.id, 1] }"):            "conditional:id typed:id",
		fmt.Sprintf(call, "{ ids = [jsonencode(var.on ? [] : [@.outputs.id, 1])] }"): "conditional:id typed:id",

		"locals { all = { vpc = @.outputs } }\nresource \"a\" \"b\" { x = local.all.vpc.id }": "required:id",
	} {
		text := "data \"terraform_remote_state\" \"vpc\" {}\n" +
			strings.ReplaceAll(code, "@", "data.terraform_remote_state.vpc") + "\n"
		files, err := tree.Open(fixture.Plain(t, fixture.Files{"m/main.tf": text, "c/main.tf": called}).Dir)
		if err != nil {
			t.Fatal(err)
		}
		g := graph.Load(files, graph.Options{})
		m := g.Loader.Load("m")
		if got := summary(usage.New(g).Of(m, m.Lookup("vpc"), nil)); got != want {
			t.Errorf("%s gives %q, and not %q", code, got, want)
		}
	}
}
