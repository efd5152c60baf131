package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// chains holds, for an expression, the steps after its data.s, and the text of the whole chain.
var chains = [][3]string{
	{`data.s.outputs.id`, "outputs id", `data.s.outputs.id`},
	{`data["s"]["outputs"]["id"]`, "outputs id", `data["s"]["outputs"]["id"]`},
	{`data.s[0].outputs`, "? outputs", `data.s[0].outputs`},
	{`data.s.0.outputs`, "? outputs", `data.s.0.outputs`},
	{`data.s[each.key].outputs[var.name]`, "? outputs ?", `data.s[each.key].outputs[var.name]`},
	{`data.s[*].outputs.ids[0]`, "* outputs ids ? end", `data.s[*].outputs.ids[0]`},
	{`data.s.*.outputs.ids[0]`, "* outputs ids end ?", `data.s.*.outputs.ids[0]`},
	{`data.s[*].outputs.a[*].b`, "* outputs a * b end end", `data.s[*].outputs.a[*].b`},
	{`(data.s.outputs).id`, "outputs () id", `(data.s.outputs).id`},
	{`(data.s.outputs)`, "outputs", `data.s.outputs`},
	{`local.m[data.s.outputs.key].x`, "outputs key", `data.s.outputs.key`},
	{`f(data.s.outputs).id`, "outputs", `data.s.outputs`},
	{`"a${data.s.outputs.id}"`, "outputs id", `data.s.outputs.id`},
	{"<<-EOT\n  é ${data.s.outputs.id}\nEOT\n", "outputs id", `data.s.outputs.id`},
	{`{ (data.s.outputs.key) = 1 }`, "outputs key", `data.s.outputs.key`},
	{`[for data in data.s.outputs.all : data.s]`, "outputs all", `data.s.outputs.all`},
	{`"%{for data in data.s.outputs.all}${data.s}%{endfor}"`, "outputs all", `data.s.outputs.all`},
}

func TestChain(t *testing.T) {
	marks := map[syntax.StepKind]string{syntax.Select: "?", syntax.Splat: "*", syntax.EndSplat: "end", syntax.Parens: "()"}
	for _, c := range chains {
		file := syntax.Parse("main.tf", []byte(syntax.BOM+"locals {\r\n  x = "+c[0]+"\r\n}"))
		refs := file.RefsTo("data", "s")
		if file.Err != nil || len(refs) != 1 {
			t.Errorf("%s: %d references, %v", c[0], len(refs), file.Err)
			continue
		}
		chain, steps := refs[0].Chain(2), []string{}
		for _, step := range chain.Steps {
			if steps = append(steps, step.Name); step.Name == "" {
				steps[len(steps)-1] = marks[step.Kind]
			}
		}
		if got := [3]string{c[0], strings.Join(steps, " "), file.Text(chain.Expr.Range())}; got != c || refs[0].Attribute().Name != "x" || refs[0].Block().Type != "locals" {
			t.Errorf("got %q, want %q", got, c)
		}
	}
}

func TestJSONHasTheReferencesOfNativeSyntax(t *testing.T) {
	file := syntax.Parse("main.tf.json", []byte(syntax.BOM+`{
		"//": "${data.s.comment}",
		"variable": {"v": {"default": "${data.s.literal}"}},
		"resource": {"t": {"n": [{"a": {"${data.s.key}": ["$${data.s.escaped}", "x${data.s.value}"]}}]}}
	}`))
	var names []string
	for _, ref := range file.RefsTo("data", "s") {
		names = append(names, ref.Name(2)+" in "+strings.Join(ref.Block().Labels, "."))
	}
	if file.Err != nil || !slices.Equal(names, []string{"key in t.n", "value in t.n"}) {
		t.Errorf("got %q, %v", names, file.Err)
	}
}

// FuzzRefs requires the free references that HCL finds, and chains whose text parses to the same steps.
func FuzzRefs(f *testing.F) {
	for _, c := range chains {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := syntax.Parse("fuzz.tf", []byte("x = "+text+"\n"))
		attr := file.Body().Attributes["x"]
		if refs := file.Refs(); file.Err != nil || len(file.Body().Attributes)+len(file.Body().Blocks) != 1 {
			for _, ref := range refs {
				ref.Chain(1)
			}
			return
		}
		var ours, theirs []int
		for _, ref := range file.Refs() {
			if ref.Binder == nil {
				ours = append(ours, ref.Expr.SrcRange.Start.Byte)
			}
			requireChainParses(t, file, ref)
		}
		for _, traversal := range hclsyntax.Variables(attr.Expr) {
			theirs = append(theirs, traversal.SourceRange().Start.Byte)
		}
		if slices.Sort(theirs); !slices.Equal(ours, theirs) {
			t.Fatalf("%s: references at %v, and HCL finds %v", text, ours, theirs)
		}
	})
}

func requireChainParses(t *testing.T, file *syntax.File, ref *syntax.Ref) {
	t.Helper()
	chain := ref.Chain(1)
	text := file.Text(chain.Expr.Range())
	again := syntax.Parse("again.tf", []byte("x = ("+text+"\n)\n"))
	if again.Err != nil || len(again.Refs()) == 0 {
		t.Fatalf("the chain %q of %q does not parse: %v", text, file.Src, again.Err)
	}
	if !slices.EqualFunc(chain.Steps, again.Refs()[0].Chain(1).Steps, func(a, b syntax.Step) bool { return a.Kind == b.Kind && a.Name == b.Name }) {
		t.Fatalf("the chain %q of %q has other steps on its own", text, file.Src)
	}
}
