package bridge_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func load(t *testing.T, files fixture.Files) *graph.Graph {
	t.Helper()
	opened, err := tree.Open(fixture.Plain(t, files).Dir)
	if err != nil {
		t.Fatal(err)
	}
	return graph.Load(opened, graph.Options{})
}

// written gives a module with a bridge of a form.
func written(form bridge.Form, slot bridge.Slot) string {
	before, after := form.Gate([]string{slot.Variable}, nil)
	settings := map[module.Repeat]string{
		module.Single:  "count = " + before + after,
		module.Count:   "count = " + before + "2" + after,
		module.ForEach: "for_each = " + before + "var.teams" + after,
	}[form.Repeat]
	if form.Defaults != "" {
		settings += "\ndefaults = " + form.Defaults
	}
	return fmt.Sprintf("variable %q {\ndefault = null\n}\ndata %q %q {\n%s\n%s\n}\nlocals {\n%s = %s\n}\n",
		slot.Variable, module.RemoteState, form.Lookup, bridge.Marker, settings, slot.Local, form.Either(slot))
}

func find(t *testing.T, code string) *bridge.Bridge {
	m := load(t, fixture.Files{"m/main.tf": code}).Loader.Load("m")
	return bridge.Find(m, m.Lookup("vpc"))
}

func TestFindReadsBackEveryForm(t *testing.T) {
	for _, form := range []bridge.Form{
		{Level: bridge.Value},
		{Level: bridge.Outputs},
		{Level: bridge.Outputs, Typed: true},
		{Level: bridge.Outputs, Defaults: "{ id = 1 }"},
		{Level: bridge.Instance},
		{Level: bridge.Instance, Typed: true, Defaults: "local.defaults"},
	} {
		slot := bridge.Slot{Variable: "given", Local: "either"}
		if form.Level == bridge.Value {
			slot.Output = "id"
		}
		for _, repeat := range []module.Repeat{module.Single, module.Count, module.ForEach} {
			form.Lookup, form.Repeat = "vpc", repeat
			code := written(form, slot)
			got := find(t, code)
			if got == nil || got.Edited != nil || got.Form != form ||
				!slices.Equal(got.Slots, []bridge.Slot{slot}) || !slices.Equal(got.Gate, []string{"given"}) {
				t.Errorf("found %+v in\n%s", got, code)
			}
		}
	}
}

var plainBridge = written(bridge.Form{Lookup: "vpc"}, bridge.Slot{Output: "id", Variable: "id", Local: "id"})

func TestFindNoticesEdits(t *testing.T) {
	for _, test := range []struct {
		old, replacement string
		edited, newer    bool
	}{
		{old: ", [var.id])", replacement: ", # Why.\n[var.id],\n)"},
		{old: ", [var.id])", replacement: `, [var.id], [""])`, edited: true},
		{old: "? 1 : 0", replacement: "? 1 : 2", edited: true},
		{old: "bridge v2", replacement: "bridge v99", edited: true, newer: true},
	} {
		got := find(t, strings.Replace(plainBridge, test.old, test.replacement, 1))
		if got == nil || (got.Edited != nil) != test.edited || got.Newer != test.newer {
			t.Errorf("with %q, found %+v", test.replacement, got)
		}
	}
}

func TestFindReadsVersion1(t *testing.T) {
	released := strings.NewReplacer(
		"bridge v2", "bridge v1", "concat(", "try(", "[*]", "[0]", "[var.id])[0]", "var.id)").Replace(plainBridge)
	for code, outdated := range map[string]bool{released: true, plainBridge: false} {
		got := find(t, code)
		if got == nil || got.Edited != nil || got.Outdated != outdated || (len(got.Silent) == 1) != outdated {
			t.Errorf("found %+v in\n%s", got, code)
		}
	}
}

func TestALookAlikeIsNoBridge(t *testing.T) {
	unmarked := strings.Replace(plainBridge, bridge.Marker, "", 1)
	byHand := regexp.MustCompile(`(?s)concat\(.*\)\[0\]`).
		ReplaceAllString(unmarked, "try(data.terraform_remote_state.vpc[0].outputs.id, var.id)")
	if got := find(t, byHand); got != nil {
		t.Errorf("found %+v", got)
	}
}

func TestABridgeOutlastsItsMarker(t *testing.T) {
	if got := find(t, strings.Replace(plainBridge, bridge.Marker, "", 1)); got == nil || !got.Outdated {
		t.Errorf("found %+v", got)
	}
}

func TestOwnsFollowsAVariableDownToItsBridge(t *testing.T) {
	g := load(t, fixture.Files{"m/main.tf": plainBridge + `variable "size" { default = null }`, "top/main.tf": `
variable "passed" { default = null }
variable "also_read" { default = null }
variable "defaulted" { default = "vpc-1" }
variable "unrelated" { default = null }
variable "released" { description = "Output id of the vpc unit." }
output "read" { value = var.also_read }
module "a" {
  source = "../m"
  count  = 2
  id     = try(var.passed[count.index], null)
  size   = var.unrelated
}
module "b" {
  source = "../m"
  id     = var.also_read
}
module "c" {
  source = "../m"
  id     = var.defaulted
}
`})
	for name, want := range map[string]bool{
		"passed": true, "released": true, "also_read": false, "defaulted": false, "unrelated": false, "absent": false,
	} {
		if got := bridge.Owns(g.Loader.Load("top"), name, g.Loader.Load); got != want {
			t.Errorf("Owns(%q) is %v", name, got)
		}
	}
}
