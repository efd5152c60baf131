package planfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Providers gives a text that stands for the settings of every provider: its block, and the locals and variables that
// the block reads. known is false where equal texts prove nothing, as for
//
//	provider "aws" { region = data.terraform_remote_state.vpc.outputs.region }
func (p *Plan) Providers() (text string, known bool) {
	t := &tracer{plan: p, seen: map[string]bool{}}
	for _, key := range slices.Sorted(maps.Keys(p.modules)) {
		for _, file := range p.modules[key] {
			for _, block := range file.Blocks("provider") {
				// The name of a file decides whether it overrides another.
				t.note(key, file.Path, syntax.Label(block))
				t.body(key, file, block.Body)
			}
		}
	}
	text = t.text.String()
	// config_path = "../kubeconfig" names another file once the unit or its module has moved.
	return text, !t.lost && !strings.Contains(text, "../")
}

// tracer writes down settings, and all that they are made of.
type tracer struct {
	plan *Plan
	text strings.Builder
	seen map[string]bool
	// lost says that a setting comes from something that the plan does not hold.
	lost bool
}

func (t *tracer) note(parts ...string) { fmt.Fprintf(&t.text, "%q\n", parts) }

func (t *tracer) body(key string, file *syntax.File, body *hclsyntax.Body) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		t.attribute(key, file, body.Attributes[name])
	}
	for _, block := range body.Blocks {
		// Tags choose no account, and any change to them is in the plan.
		if block.Type == "default_tags" {
			continue
		}
		t.note("start", block.Type, syntax.Label(block))
		t.body(key, file, block.Body)
		t.note("end")
	}
}

func (t *tracer) attribute(key string, file *syntax.File, attribute *hclsyntax.Attribute) {
	t.note(attribute.Name, sourceOf(file, attribute.Expr))
	syntax.Visit(attribute.Expr, func(node hclsyntax.Node) {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if isCall && readsSurroundings(strings.TrimPrefix(call.Name, "core::")) {
			t.lost = true
		}
	})
	for _, ref := range syntax.RefsIn(attribute.Expr) {
		if ref.Binder == nil {
			t.follow(key, ref.Name(0), ref.Name(1))
		}
	}
}

// readsSurroundings picks the functions whose result is not made of their arguments alone, or may not be.
func readsSurroundings(function string) bool {
	return eval.ReadsFile(function) || function == "abspath" || strings.HasPrefix(function, "provider::")
}

// sourceOf gives the text of some code. The ranges of a JSON file are not exact, so all of it stands for each part.
func sourceOf(file *syntax.File, node hclsyntax.Node) string {
	if file.JSON {
		return string(file.Src)
	}
	return file.Text(node.Range())
}

func (t *tracer) follow(key, kind, name string) {
	id := key + " " + kind + " " + name
	if t.seen[id] {
		return
	}
	t.seen[id] = true
	switch {
	case kind == "local" && name != "":
		t.local(key, name)
	case kind == "var" && name != "":
		t.variable(key, name)
	default:
		// That includes each.value: a plan does not say which instance of a provider a resource has.
		t.lost = true
	}
}

func (t *tracer) local(key, name string) {
	for _, file := range t.plan.modules[key] {
		for _, block := range file.Blocks("locals") {
			if attribute := block.Body.Attributes[name]; attribute != nil {
				t.note(file.Path)
				t.attribute(key, file, attribute)
			}
		}
	}
}

func (t *tracer) variable(key, name string) {
	for _, file := range t.plan.modules[key] {
		for _, block := range file.Blocks("variable", name) {
			t.note(file.Path, sourceOf(file, block))
			// A plan does not keep the value of an ephemeral variable.
			if block.Body.Attributes["ephemeral"] != nil {
				t.lost = true
			}
		}
	}
	if key == "" {
		t.note(name, t.plan.variables[name])
		return
	}
	t.argument(key, name)
}

// argument follows a variable of a child module to the call that sets it.
func (t *tracer) argument(key, name string) {
	dot := strings.LastIndex(key, ".")
	parent, call := key[:max(0, dot)], key[dot+1:]
	for _, file := range t.plan.modules[parent] {
		for _, block := range file.Blocks("module", call) {
			if attribute := block.Body.Attributes[name]; attribute != nil {
				t.note(file.Path)
				t.attribute(parent, file, attribute)
			}
		}
	}
}
