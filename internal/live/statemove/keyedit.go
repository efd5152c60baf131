package statemove

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
)

// keyEdit is new text for a literal in a lookup's config.
type keyEdit struct {
	where hcl.Range
	text  string
	// local is the local value that holds the literal, or "" if the block does.
	local string
	// fit counts the characters after the change that the literal shares with the key.
	fit int
}

// keyEdits lists the edits that might take a block from one key to another, the likeliest first. None is trusted.
//
//	key = "${var.env}/db/terraform.tfstate"    becomes    key = "${var.env}/us-east-1/db/terraform.tfstate"
func keyEdits(code *module.Module, block *module.Item, rekey compare.Rekey) []keyEdit {
	old, replacement, tail := difference(rekey.From.Key, rekey.To.Key)
	var edits []keyEdit
	for _, piece := range literalsOf(code, block.Expr("config"), "", 0) {
		for at := range len(piece.text) + 1 {
			rest, found := strings.CutPrefix(piece.text[at:], old)
			fits := strings.HasPrefix(tail, rest) || tail != "" && strings.HasPrefix(rest, tail)
			if !found || !fits || at > 0 && at < len(piece.text) && keyName.MatchString(piece.text[at-1:at+1]) {
				continue
			}
			edit := piece
			edit.text, edit.fit = spell.Quote(piece.text[:at]+replacement+rest), len(old)+len(rest)
			// Only in JSON does the range of a literal hold its quotes.
			if piece.where.End.Byte-piece.where.Start.Byte == len(piece.text) {
				edit.text = edit.text[1 : len(edit.text)-1]
			}
			edits = append(edits, edit)
		}
	}
	slices.SortStableFunc(edits, func(a, b keyEdit) int { return b.fit - a.fit })
	return edits
}

var (
	keyName = regexp.MustCompile(`^[\pL\pN]+$`)
	// keyPart is a name in a key, or one character between names.
	keyPart = regexp.MustCompile(`[\pL\pN]+|[^\pL\pN]`)
)

// difference gives the names in which two keys differ, and the end that they share.
func difference(from, to string) (old, replacement, tail string) {
	was, now := keyPart.FindAllString(from, -1), keyPart.FindAllString(to, -1)
	for len(was) > 0 && len(now) > 0 && was[0] == now[0] {
		was, now = was[1:], now[1:]
	}
	for len(was) > 0 && len(now) > 0 && was[len(was)-1] == now[len(now)-1] {
		tail = was[len(was)-1] + tail
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	return strings.Join(was, ""), strings.Join(now, ""), tail
}

// literalsOf lists the literal text of an expression, and of the locals that nothing else reads.
func literalsOf(code *module.Module, expr hclsyntax.Expression, local string, depth int) []keyEdit {
	const deepest = 8
	if expr == nil || depth > deepest {
		return nil
	}
	var pieces []keyEdit
	syntax.Visit(expr, func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			if text := eval.Text(node.Val); text != "" {
				pieces = append(pieces, keyEdit{where: node.Range(), text: text, local: local})
			}
		case *hclsyntax.ScopeTraversalExpr:
			name, isLocal := syntax.NameUnder("local", node)
			declared, exists := code.Locals[name]
			if isLocal && exists && len(code.Uses("local", name)) == 1 {
				pieces = append(pieces, literalsOf(code, declared.Expr, name, depth+1)...)
			}
		}
	})
	return pieces
}
