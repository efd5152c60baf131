package types

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// freeText matches the types of resource whose attributes hold text that is not in the code, and may be anything.
var freeText = regexp.MustCompile(
	`^(random_(password|string)|http|external|local_(sensitive_)?file|template_file|sops_.*|vault_.*)$` +
		`|_(ssm_parameters?(_by_path)?|secret|secret_version|random_password|s3_(bucket_)?object|object_content)$`)

// identifiers are the attributes that a provider makes up, whatever text the resource is given.
var identifiers = regexp.MustCompile(`(^|_)(ids?|arns?|self_link)$`)

// digests are the functions whose result shows none of the text that they are given.
var digests = regexp.MustCompile(`^(length|can|contains|(file)?(base64)?(md5|sha\d+)|bcrypt|uuidv5)$`)

// outputContent is what an output that only the state knows may hold, judged by all that it is made from: literals,
// inputs, files and other states. A resource may give back any of its arguments:
//
//	resource "terraform_data" "policy" { input = file("policy.json") }
//	output "policy" { value = terraform_data.policy.output }
func (f *frame) outputContent(name string) Content {
	output := f.module.Outputs()[name]
	if output == nil {
		return Content{}
	}
	return f.contentOnce("output."+name, func() Content { return f.ingredients(output.Expr("value")) })
}

func (f *frame) contentOnce(name string, find func() Content) Content {
	if content, ok := f.contents[name]; ok || f.types.depth > eval.MaxChain {
		return content
	}
	if f.contents == nil {
		f.contents = map[string]Content{}
	}
	f.contents[name] = Content{}
	f.types.depth++
	f.contents[name] = find()
	f.types.depth--
	return f.contents[name]
}

// ingredients takes the largest for the size, since most of what an expression mentions is not in its result.
func (f *frame) ingredients(expr hclsyntax.Expression) Content {
	var found Content
	if expr == nil {
		return found
	}
	var hidden []hcl.Range
	isHidden := func(node hclsyntax.Node) bool {
		start := node.Range().Start.Byte
		return slices.ContainsFunc(hidden, func(call hcl.Range) bool { return call.ContainsOffset(start) })
	}
	syntax.Visit(expr, func(node hclsyntax.Node) {
		if isHidden(node) {
			return
		}
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			found = found.or(ContentOf(node.Val))
			// A policy document of AWS spells ${aws:username} as &{aws:username}.
			found.Markers = found.Markers || strings.Contains(eval.Text(node.Val), "&{")
		case *hclsyntax.FunctionCallExpr:
			if digests.MatchString(node.Name) {
				hidden = append(hidden, node.Range())
			}
			found = found.or(f.fileContent(node))
		}
	})
	for _, ref := range syntax.RefsIn(expr) {
		if ref.Binder == nil && !isHidden(ref.Expr) {
			found = found.or(f.referredContent(ref))
		}
	}
	return found
}

// fileContent is that of the file which a call reads. One that cannot be read may hold markers.
func (f *frame) fileContent(call *hclsyntax.FunctionCallExpr) Content {
	if call.Name != "file" && call.Name != "templatefile" && call.Name != "filebase64" {
		return Content{}
	}
	value, ok := scope{frame: f}.value(call)
	if !ok || eval.IsSymbol(value) {
		return Content{Markers: call.Name != "filebase64"}
	}
	return ContentOf(value)
}

func (f *frame) referredContent(ref *syntax.Ref) Content {
	var names []string
	for _, step := range ref.Chain(0).Steps {
		if step.Kind == syntax.Select {
			names = append(names, step.Name)
		}
	}
	name := ref.Name(1)
	switch {
	case ref.Is("var"):
		return f.contentOnce("var."+name, func() Content { return f.variableContent(name) })
	case ref.Is("local") && f.module.Locals[name].Attribute != nil:
		return f.contentOnce("local."+name, func() Content { return f.ingredients(f.module.Locals[name].Expr) })
	case ref.Is("module") && f.module.Call(name) != nil:
		return f.callContent(f.module.Call(name), names[min(2, len(names)):])
	case ref.Is("data", module.RemoteState):
		producers, _ := f.producersOf(f.module.Lookup(ref.Name(2)))
		return f.types.upstreamContent(producers, names[min(3, len(names)):])
	case len(names) > 2 && identifiers.MatchString(names[len(names)-1]):
		return Content{}
	case ref.Is("data"):
		return f.resourceContent("data."+name+"."+ref.Name(2), name)
	}
	return f.resourceContent(ref.Name(0)+"."+name, ref.Name(0))
}

func (f *frame) variableContent(name string) Content {
	variable := f.module.Variables()[name]
	if variable == nil {
		return Content{}
	}
	if f.parent != nil {
		given := f.parent.ingredients(f.site.Expr(name)).or(f.parent.ingredients(f.site.Expr("for_each")))
		return given.or(f.ingredients(variable.Expr("default")))
	}
	value, _ := f.instance.Var(name)
	if output, ok := f.dependencyOutput(value); ok {
		return output.Content
	}
	found := ContentOf(value)
	for _, origin := range eval.Origins(value) {
		found.Markers = found.Markers || origin.Kind == eval.Secret
		if producer := f.types.graph.Unit(origin.Path); producer != nil && origin.Kind == eval.DependencyOutputs {
			found = found.or(f.types.upstreamContent([]*graph.Unit{producer}, nil))
		}
	}
	return found
}

// selectedOf gives the names that a reference selects, or all of them where it selects none.
func selectedOf(names, steps []string) []string {
	selected := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(steps, name) })
	if len(selected) == 0 {
		return names
	}
	return selected
}

func (f *frame) callContent(call *module.Call, steps []string) Content {
	child := f.child(call)
	if child == nil {
		var found Content
		if len(steps) == 0 || !identifiers.MatchString(steps[len(steps)-1]) {
			found = f.contentOnce("module."+call.Name, func() Content { return f.argumentsContent(call.Item) })
		}
		address, _ := syntax.Literal(call.Expr("source"))
		found.Unread = inGit(address)
		return found
	}
	var found Content
	for _, name := range selectedOf(slices.Sorted(maps.Keys(child.module.Outputs())), steps) {
		found = found.or(child.outputContent(name))
	}
	return found
}

// inGit reports whether a source is one that --source-map can give a clone for.
func inGit(address string) bool {
	parsed := source.Parse(address)
	return address != "" && !source.IsLocal(address) && !parsed.Public() && !parsed.Registry()
}

func (t *Types) upstreamContent(producers []*graph.Unit, steps []string) Content {
	var found Content
	for _, producer := range producers {
		names, _ := t.Names(producer)
		for _, name := range selectedOf(names, steps) {
			found = found.or(t.Output(producer, name).Content)
		}
	}
	return found
}

func (f *frame) resourceContent(address, resourceType string) Content {
	block := f.module.Resources()[address]
	if block == nil {
		return Content{}
	}
	found := f.contentOnce(address, func() Content { return f.argumentsContent(block) })
	found.Markers = found.Markers || freeText.MatchString(resourceType)
	// The type of an attribute owes nothing to the modules that the arguments come from.
	found.Unread = false
	return found
}

func (f *frame) argumentsContent(block *module.Item) Content {
	var found Content
	for _, decl := range block.Decls {
		found = found.or(f.bodyContent(decl.Block.Body))
	}
	return found
}

func (f *frame) bodyContent(body *hclsyntax.Body) Content {
	var found Content
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if name != "depends_on" && name != "count" {
			found = found.or(f.ingredients(body.Attributes[name].Expr))
		}
	}
	for _, block := range body.Blocks {
		if block.Type != "lifecycle" && block.Type != "provisioner" {
			found = found.or(f.bodyContent(block.Body))
		}
	}
	return found
}
