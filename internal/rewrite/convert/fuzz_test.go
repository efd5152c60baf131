package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

const (
	producerCode = `
output "id" { value = "007" }
output "port" { value = 80 }
output "zones" { value = tolist(["a", "b"]) }
output "teams" { value = toset(["ops"]) }
output "db-1" { value = { host = "h", ports = tolist([1]) } }
`
	consumerCode = `data "terraform_remote_state" "net" {
  %s
  backend = "s3"
  config  = { bucket = "states", key = "net" }
}

output "result" {
  value = %s
}
`
	backendCode = "remote_state {\n  backend = \"s3\"\n  config  = { bucket = \"states\", key = %q }\n}\n"
)

var oracleFunctions = map[string]function.Function{
	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "lookup": stdlib.LookupFunc, "merge": stdlib.MergeFunc, "keys": stdlib.KeysFunc,
	"values": stdlib.ValuesFunc, "contains": stdlib.ContainsFunc, "jsonencode": stdlib.JSONEncodeFunc, "element": stdlib.ElementFunc,
	"concat": stdlib.ConcatFunc, "flatten": stdlib.FlattenFunc, "length": stdlib.LengthFunc,
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

// oracle runs the two units with HCL's own evaluator, as Terragrunt and Terraform would.
type oracle struct {
	files *tree.Tree
	scope hcl.EvalContext
	hcl.Diagnostics
}

func (o *oracle) blocks(dir, kind string) (blocks []*hclsyntax.Block) {
	for _, name := range o.files.Files(dir) {
		blocks = append(blocks, syntax.Blocks(o.body(name), kind)...)
	}
	return blocks
}

func (o *oracle) body(name string) *hclsyntax.Body {
	src, _ := o.files.Read(name)
	return syntax.Parse(name, src).Body()
}

func (o *oracle) eval(attr *hclsyntax.Attribute) cty.Value {
	value, problems := attr.Expr.Value(&o.scope)
	o.Diagnostics = append(o.Diagnostics, problems...)
	return value
}

func (o *oracle) outputs(dir string) cty.Value {
	values := map[string]cty.Value{}
	for _, block := range o.blocks(dir, "output") {
		values[syntax.Label(block)] = o.eval(block.Body.Attributes["value"])
	}
	return cty.ObjectVal(values)
}

// declare leaves out an empty namespace, which Terraform would not let an expression read whole.
func (o *oracle) declare(namespace string, values map[string]cty.Value) {
	if len(values) > 0 {
		o.scope.Variables[namespace] = cty.ObjectVal(values)
	}
}

func holding(name string, value cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{name: value})
}

// received is an input after its trip through the environment, as JSON.
func (o *oracle) received(variable *hclsyntax.Block, inputs cty.Value) cty.Value {
	typ, _ := typeexpr.TypeConstraint(variable.Body.Attributes["type"].Expr)
	if !inputs.Type().HasAttribute(syntax.Label(variable)) {
		return cty.NullVal(typ.WithoutOptionalAttributesDeep())
	}
	value := inputs.GetAttr(syntax.Label(variable))
	text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if value.Type() == cty.String && typ != cty.String {
		text = []byte(value.AsString())
	}
	var parsed ctyjson.SimpleJSONValue
	_ = parsed.UnmarshalJSON(text)
	value, _ = ctyconvert.Convert(parsed.Value, typ)
	return value
}

func (o *oracle) instances(block *hclsyntax.Block, state cty.Value) cty.Value {
	if count := block.Body.Attributes["count"]; count != nil {
		n, _ := o.eval(count).AsBigFloat().Int64()
		return cty.TupleVal([]cty.Value{state, state}[:n])
	}
	if each := block.Body.Attributes["for_each"]; each != nil {
		byKey := map[string]cty.Value{}
		for key := range o.eval(each).AsValueMap() {
			byKey[key] = state
		}
		return cty.ObjectVal(byKey)
	}
	return state
}

// resultOf gives the consumer's output.
func resultOf(files *tree.Tree) (cty.Value, hcl.Diagnostics) {
	o := &oracle{files: files, scope: hcl.EvalContext{Functions: oracleFunctions}}
	state, inputs := holding("outputs", o.outputs("net")), cty.EmptyObjectVal
	o.scope.Variables = map[string]cty.Value{"dependency": holding("net", state)}
	if attr := o.body("app/terragrunt.hcl").Attributes["inputs"]; attr != nil {
		inputs = o.eval(attr)
	}
	variables, locals := map[string]cty.Value{}, map[string]cty.Value{}
	for _, block := range o.blocks("app", "variable") {
		variables[syntax.Label(block)] = o.received(block, inputs)
	}
	o.scope.Variables = map[string]cty.Value{}
	o.declare("var", variables)
	for _, block := range o.blocks("app", "data") {
		o.scope.Variables["data"] = holding("terraform_remote_state", holding("net", o.instances(block, state)))
	}
	for _, block := range o.blocks("app", "locals") {
		for name, attr := range block.Body.Attributes {
			locals[name] = o.eval(attr)
		}
	}
	o.declare("local", locals)
	return o.outputs("app"), o.Diagnostics
}

// shorthand lets the change of one byte add a whole piece of syntax.
var shorthand = strings.NewReplacer("@", "data.terraform_remote_state.net", "A", `["a"]`, "B", "[*]", "C", "can(", "D", ".db-1", "F", "[for s in ", "G", " : s",
	"H", "[0]", "I", ".id", "J", "jsonencode(", "K", "keys(", "L", "length(", "M", "merge(", "N", ".none", "O", ".outputs", "P", ".port", "Q", " == null",
	"R", "true ? ", "S", ".*", "T", "try(", "U", "lookup(", "V", "values(", "W", `, "id", 1)`, "Y", ".teams", "Z", ".zones")

// FuzzAReferenceKeepsItsValue converts an expression, and evaluates it after every step.
func FuzzAReferenceKeepsItsValue(f *testing.F) {
	repeats := []string{"", "count = 2", "for_each = { a = 1, b = 2 }"}
	for repeat, expressions := range [][]string{
		{`@.outputs.id`, `"a${@["outputs"]["port"]}"`, `(@).outputs.db-1.ports.0`, `try(@.outputs.none, @.outputs.zones[1])`, `keys(@.outputs)`,
			`lookup((@.outputs), "teams", 1)`, `[for var, local in @.outputs.zones : [var, @.outputs.id]]`, "<<X\n%{for z in @.outputs.zones}${z}%{endfor}\nX",
			"[@OZ, T@ON, @OY), U@OW, JM@O))]", "R@OI : [C@ODQ), F@OYG]]", `can(@.outputs.id) ? @[*].outputs.port : []`, "(@ # one\n.outputs /* two */ .teams)"},
		{"[@BOZH, @SOI, L@), F@GOD], T@HON, 1)]", "R@BOY : @BOZ", `@[*].outputs.zones`, `@.*.outputs.id[0]`, `@.0.outputs.port`, `length(@)`, `[for s in @ : s.outputs.teams]`, `element(@[*].outputs, 1).id`, `(@[*].outputs.zones)[0]`, `@[*].outputs.zones[0]`},
		{"[@AOZ, V@)BOI, K@), U@AOW]", `@["a"].outputs.id`, `values(@)[*].outputs.zones`, `{ for k, s in @ : k => s.outputs.db-1 }`, `try(@.c.outputs.id, keys(@))`},
	} {
		for _, expression := range expressions {
			f.Add(expression, uint8(repeat))
		}
	}
	empty, err := tree.Open(f.TempDir())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, expression string, repeat uint8) {
		expression = shorthand.Replace(expression)
		code := fmt.Appendf(nil, consumerCode, repeats[int(repeat)%len(repeats)], expression)
		if parsed := syntax.Parse("main.hcl", code); parsed.Err != nil || len(parsed.Body().Blocks) != 2 {
			t.Skip()
		}
		files := empty.With([]tree.Change{{Path: "net/main.tf", Data: []byte(producerCode)}, {Path: "app/main.tf", Data: code},
			{Path: "net/terragrunt.hcl", Data: fmt.Appendf(nil, backendCode, "net")}, {Path: "app/terragrunt.hcl", Data: fmt.Appendf(nil, backendCode, "app")}})
		want, problems := resultOf(files)
		if problems.HasErrors() {
			t.Skip()
		}
		result, err := convert.Plan(graph.Load(files, graph.Options{}), convert.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range result.Plan.Steps {
			files = files.With(step.Changes)
			if got, problems := resultOf(files); problems.HasErrors() || !got.RawEquals(want) {
				t.Fatalf("after %q the value is %#v (%v), not %#v\n%s", step.Title, got, problems, want, contents(files))
			}
		}
	})
}
