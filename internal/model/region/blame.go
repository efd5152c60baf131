package region

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// site is an expression in a module, as one unit reaches it.
type site struct {
	in *module.Instance
	// block gives the expression its each and its count. It may be nil.
	block *module.Item
	expr  hclsyntax.Expression
}

// trace follows expressions back to the unit's variables.
type trace struct {
	seen   map[site]bool
	inputs []string
	// way holds the expressions in the order that they were met.
	way []hclsyntax.Expression
}

func (t *trace) follow(from site) {
	if from.expr == nil || t.seen[from] {
		return
	}
	t.seen[from] = true
	t.way = append(t.way, from.expr)
	in := from.in
	for _, ref := range syntax.RefsIn(from.expr) {
		switch name := ref.Name(1); {
		case ref.Binder != nil:
		case ref.Is("var") && in.Parent == nil:
			t.inputs = append(t.inputs, name)
		case ref.Is("var"):
			t.follow(site{in.Parent, in.Call.Item, in.Call.Expr(name)})
		case ref.Is("local") && hasKey(in.Module.Locals, name):
			t.follow(site{in, nil, in.Module.Locals[name].Expr})
		case ref.Is("each") && from.block != nil:
			t.follow(site{in, nil, from.block.Expr("for_each")})
		case ref.Is("module"):
			t.followOutput(in, in.Module.Call(name), ref.Name(2))
		default:
			t.followName(in, in.Module.Resources()[ref.Name(0)+"."+name])
		}
	}
}

// followOutput follows every output where the reference names none, as in module.label[0].id.
func (t *trace) followOutput(in *module.Instance, call *module.Call, name string) {
	if call == nil || call.Dir == "" {
		return
	}
	for _, child := range in.Children(call).Instances {
		outputs := child.Module.Outputs()
		for other, output := range outputs {
			if other == name || outputs[name] == nil {
				t.follow(site{child, nil, output.Expr("value")})
			}
		}
	}
}

func (t *trace) followName(in *module.Instance, resource *module.Item) {
	if resource == nil {
		return
	}
	for _, name := range namingAttributes {
		t.follow(site{in, resource, resource.Expr(name)})
	}
}

// setter is who gives an input its value. The first is the easiest to change for one unit.
type setter uint8

const (
	ownConfig setter = iota
	moduleDefault
	sharedConfig
	// sharedPart is a shared input that is a small part of a name, as env is of "uploads-${var.env}".
	sharedPart
	otherUnit
	// hardCoded is a value that no input has a part in.
	hardCoded
)

// blame is where a value comes from, and so where to change it.
type blame struct {
	setter setter
	input  string
	// at is where the change is made, and used where the module uses the value.
	at, used hcl.Range
	// sharedBy is the file that sets a sharedPart.
	sharedBy string
	// inOwnCode marks a hardCoded value that is written in the unit's own directory.
	inOwnCode bool
	// matched is the length of the input's text that is found in the value.
	matched int
}

// blameName finds the input that makes most of a name.
func (e *evaluation) blameName(name string, from site) blame {
	name = strings.ToLower(name)
	candidates := e.candidates(func(text string) bool { return strings.Contains(name, strings.ToLower(text)) }, from)
	if len(candidates) == 0 {
		// name = replace(var.name, "-", "")
		inName := func(text string) bool { return strings.Contains(letters(name), letters(strings.ToLower(text))) }
		candidates = e.candidates(inName, from)
	}
	b := e.best(candidates, from)
	if b.setter == sharedConfig && 2*b.matched < len(eval.Show(name)) {
		b.setter, b.sharedBy, b.at = sharedPart, b.at.Filename, b.used
	}
	return b
}

// letters drops the separators of a name.
var letters = strings.NewReplacer("-", "", "_", "", ".", "", " ", "").Replace

// blameValue finds the input that holds a value.
func (e *evaluation) blameValue(value string, from ...site) blame {
	holds := func(text string) bool { return strings.Contains(text, value) || Normal(text) == value }
	return e.best(e.candidates(holds, from...), from[0])
}

func (e *evaluation) best(candidates []blame, from site) blame {
	best := e.blameCode(from)
	if len(candidates) > 0 {
		best = slices.MinFunc(candidates, func(a, b blame) int {
			return cmp.Or(cmp.Compare(a.setter, b.setter), cmp.Compare(b.matched, a.matched),
				cmp.Compare(a.input, b.input))
		})
	}
	best.used = from.expr.Range()
	return best
}

// blameCode places a value that no input has a part in. A literal in the unit's own code is the easiest to change:
//
//	module "uploads" { name = "acme-uploads" }
func (e *evaluation) blameCode(from site) blame {
	found := trace{seen: map[site]bool{}}
	found.follow(from)
	for _, expr := range found.way {
		_, isText := expr.(*hclsyntax.TemplateExpr)
		if isText && tree.Within(e.unit.Dir, expr.Range().Filename) {
			return blame{setter: hardCoded, at: expr.Range(), inOwnCode: true}
		}
	}
	return blame{setter: hardCoded, at: from.expr.Range()}
}

// candidates lists each text that matches, of the inputs that the sites depend on.
func (e *evaluation) candidates(matches func(text string) bool, from ...site) []blame {
	found := trace{seen: map[site]bool{}}
	for _, start := range from {
		found.follow(start)
	}
	var candidates []blame
	for _, input := range found.inputs {
		value, _ := e.root.Var(input) // An undeclared variable is null, and so has no text.
		for _, text := range eval.StringsIn(value) {
			if text != "" && matches(text) {
				candidates = append(candidates, e.blameInput(input, text))
			}
		}
	}
	return candidates
}

// blameInput places the blame for one text of an input.
func (e *evaluation) blameInput(input, text string) blame {
	b := blame{input: input, matched: len(text), at: SetAt(e.graph, e.unit, input)}
	if expr := setBy(e.graph, e.unit, input); expr != nil {
		// buckets = { logs = "acme-logs", uploads = "acme-uploads" }
		syntax.Visit(expr, func(node hclsyntax.Node) {
			if template, ok := node.(*hclsyntax.TemplateExpr); ok {
				if literal, _ := syntax.Literal(template); literal == text {
					b.at = template.Range()
				}
			}
		})
	}
	assignment, set := e.unit.Vars.Set[input]
	switch {
	case !set:
		b.setter, b.at = moduleDefault, hcl.Range{Filename: e.unit.Own.File.Path}
		if inputs := e.unit.Own.File.Body().Attributes["inputs"]; inputs != nil {
			b.at = inputs.NameRange
		}
	case slices.ContainsFunc(eval.Origins(assignment.Value), eval.Origin.FromState) && e.wasReceived(text):
		b.setter = otherUnit
	case !tree.Within(e.unit.Dir, b.at.Filename):
		b.setter = sharedConfig
	}
	return b
}

// wasReceived reports whether a text is, or is part of, an output of another unit.
func (e *evaluation) wasReceived(text string) bool {
	return eval.IsSymbol(cty.StringVal(text)) ||
		slices.ContainsFunc(e.received, func(output string) bool { return strings.Contains(output, text) })
}

// remedy says in a sentence or two where to give the unit a value of its own.
func (b blame) remedy() string {
	used := fmt.Sprintf("%s:%d", b.used.Filename, b.used.Start.Line)
	if b.inOwnCode {
		return "It is written in this unit's own code. Change it there."
	}
	switch b.setter {
	case ownConfig:
		return fmt.Sprintf("Change the input %s.", b.input)
	case moduleDefault:
		return fmt.Sprintf("It comes from the default of the variable %s. Set that input in this unit.", b.input)
	case sharedConfig:
		return fmt.Sprintf("It comes from the input %s, which %s sets for other units too. Set that input in this "+
			"unit, or give %s a variable of its own.", b.input, b.at.Filename, used)
	case sharedPart:
		return fmt.Sprintf("The module builds it at %s from the input %s, which %s sets for other units too. Add a "+
			"variable there, such as a suffix that is empty by default, and set it in this unit.",
			used, b.input, b.sharedBy)
	case otherUnit:
		return fmt.Sprintf("It comes from a dependency, through the input %s. Change that input, or give %s a "+
			"variable of its own.", b.input, used)
	default:
		return fmt.Sprintf("The module hard-codes it, at %s. Make it a variable whose default is today's value, and "+
			"set that in this unit.", used)
	}
}

// finding adds the remedy to a message, and puts it where the change is made.
func (e *evaluation) finding(message diag.Diagnostic, subject string, b blame) Finding {
	message.Detail += " " + b.remedy()
	return Finding{Diagnostic: message.At(b.at), Unit: e.unit.Dir, Subject: subject, Input: b.input}
}
