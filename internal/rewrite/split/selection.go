package split

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// selection is one way to pass what a reference reads across the cut.
type selection struct {
	// expr gives the value in the producer, and words make its name.
	expr  string
	words []string
	// replaced is the code that a variable takes the place of. dropped is empty, or follows an index that stays:
	//
	//	aws_subnet.private[count.index].id
	//	\___ replaced ___/             \_/ dropped
	replaced, dropped hcl.Range
	// byInstance says that the value has an element for each instance of a block, and indexed that only its elements
	// are used.
	byInstance, indexed bool
}

// selections lists the ways for one reference, the narrowest first. That one may fail in the producer, where the
// block that holds the reference has no instances.
func (c *code) selections(ref *syntax.Ref, file *syntax.File) []selection {
	to, length := c.target(ref)
	head, chain := ref.Head(length), ref.Chain(length)
	whole := selection{expr: to.address, words: nameWords(to.address), replaced: head}
	repeat := repetition(to)
	whole.byInstance = repeat != module.Single
	steps := chain.Steps
	switch {
	case len(steps) == 0:
		return wholeSelections(whole, ref, file)
	case whole.byInstance && steps[0].Kind == syntax.Select:
		whole.indexed = true
		return append(projections(whole, repeat, prefixes(steps[1:], file, isGuarded(ref))), whole)
	}
	var found []selection
	for _, tail := range prefixes(steps, file, isGuarded(ref)) {
		found = append(found, selection{
			expr:       whole.expr + tail.text,
			words:      slices.Concat(whole.words, tail.words),
			replaced:   hcl.RangeBetween(head, tail.where),
			byInstance: whole.byInstance,
		})
	}
	return append(found, whole)
}

// projections take one attribute of every instance, so that the index can stay where it is.
func projections(whole selection, repeat module.Repeat, tails []tail) []selection {
	var found []selection
	for _, tail := range tails {
		each := whole
		each.words, each.dropped = slices.Concat(whole.words, tail.words), tail.where
		each.expr = fmt.Sprintf("{ for key, instance in %s : key => instance%s }", whole.expr, tail.text)
		switch {
		case repeat == module.Count && strings.Contains(tail.text, "*"):
			each.expr = fmt.Sprintf("[for instance in %s : instance%s]", whole.expr, tail.text)
		case repeat == module.Count:
			each.expr = whole.expr + "[*]" + tail.text
		}
		found = append(found, each)
	}
	return found
}

// wholeSelections passes, in the place of a whole resource, what the code around it makes of that:
//
//	[for subnet in aws_subnet.private : subnet.id]
//	values(aws_subnet.private)[*].id
func wholeSelections(whole selection, ref *syntax.Ref, file *syntax.File) []selection {
	var around hclsyntax.Expression
	switch parent := ref.Parents[len(ref.Parents)-1].(type) {
	case *hclsyntax.Attribute:
		whole.indexed = whole.byInstance && parent.Name == "for_each"
	case *hclsyntax.ForExpr:
		around = parent
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains([]string{"keys", "length", "values"}, parent.Name) {
			around = syntax.ChainAfter(parent, ref.Parents[:len(ref.Parents)-1]).Expr
		}
	}
	if around == nil {
		return []selection{whole}
	}
	made := selection{expr: oneLine(file.Text(around.Range())), words: whole.words, replaced: around.Range()}
	made.byInstance = true
	syntax.Visit(around, func(node hclsyntax.Node) {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "keys" || call.Name == "length") {
			made.words = append(slices.Clone(whole.words), call.Name)
		}
	})
	if last := lastName.FindStringSubmatch(made.expr); last != nil {
		made.words = append(slices.Clone(whole.words), last[1])
	}
	isFree := func(inner *syntax.Ref) bool { return inner.Binder == nil && inner.Expr != ref.Expr }
	if slices.ContainsFunc(syntax.RefsIn(around), isFree) || strings.ContainsAny(made.expr, "#\n") {
		return []selection{whole}
	}
	return []selection{made, whole}
}

var (
	lastName = regexp.MustCompile(`\w[\]*]*\.(\w+)\s*[\]}]?$`)
	// lineBreak is one that only lays an expression out.
	lineBreak = regexp.MustCompile(`\s*\n\s*`)
)

// oneLine joins the lines of an expression. One whose lines mean something keeps them.
func oneLine(expr string) string {
	joined := lineBreak.ReplaceAllString(expr, " ")
	if _, err := syntax.ParseExpression("", []byte(joined)); err != nil {
		return expr
	}
	return joined
}

// tail is some selections that follow each other, and that refer to nothing.
type tail struct {
	text  string
	words []string
	where hcl.Range
}

var constantStep = regexp.MustCompile(`^(\.[\w-]+|\.\*|\[(\d+|\*|"[^"$%\\]*")\])$`)

// prefixes lists the tails that steps start with, the longest first. A splat is never cut, since what follows it
// would then apply to the list, and not to each element. Of guarded steps, only the first is sure to be there.
func prefixes(steps []syntax.Step, file *syntax.File, guarded bool) []tail {
	var found []tail
	var sofar tail
	splats := 0
	for _, step := range steps {
		switch step.Kind {
		case syntax.Parens:
			return found
		case syntax.EndSplat:
			splats--
		default:
			text := strings.Join(strings.Fields(file.Text(step.Range)), " ")
			if !constantStep.MatchString(text) {
				return found
			}
			if sofar.text == "" {
				sofar.where = step.Range
			}
			sofar.text, sofar.where.End = sofar.text+text, step.Range.End
			sofar.words = append(slices.Clone(sofar.words), step.Name)
		}
		if step.Kind == syntax.Splat {
			splats++
		}
		if splats == 0 {
			found = slices.Insert(found, 0, sofar)
		}
		if splats == 0 && guarded {
			return found
		}
	}
	return found
}

// isGuarded reports whether the code around a reference may expect it to fail, or may not evaluate it:
//
//	try(module.eks.identity[0].issuer, "")
func isGuarded(ref *syntax.Ref) bool {
	return slices.ContainsFunc(ref.Parents, func(parent hclsyntax.Node) bool {
		switch parent := parent.(type) {
		case *hclsyntax.FunctionCallExpr:
			return parent.Name == "try" || parent.Name == "can"
		case *hclsyntax.ConditionalExpr:
			return true
		}
		return false
	})
}

func repetition(p *part) module.Repeat {
	var declared module.Item
	for _, decl := range p.decls {
		declared.Decls = append(declared.Decls, module.Decl{File: decl.file, Block: decl.block})
	}
	return declared.Repetition().Repeat
}

// isOrder reports whether a reference only says what comes first.
func isOrder(ref *syntax.Ref) bool { return ref.Attribute().Name == "depends_on" }
