package compare

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// blockPair is a block before and after. One side is nil where the step adds or removes it.
type blockPair struct{ was, now *hclsyntax.Block }

func (p blockPair) either() *hclsyntax.Block { return cmp.Or(p.was, p.now) }
func (p blockPair) kind() string             { return p.either().Type }
func (p blockPair) label() string            { return syntax.Label(p.either()) }

// title is the block's type and labels, as in "before_hook lint".
func (p blockPair) title() string { return titleOf(p.either()) }

func titleOf(block *hclsyntax.Block) string {
	return strings.TrimSpace(block.Type + " " + strings.Join(block.Labels, " "))
}

// bodies gives an empty body for a missing side.
func (p blockPair) bodies() (was, now *hclsyntax.Body) {
	was, now = &hclsyntax.Body{}, &hclsyntax.Body{}
	if p.was != nil {
		was = p.was.Body
	}
	if p.now != nil {
		now = p.now.Body
	}
	return was, now
}

// pairBlocks pairs the blocks of one type and labels. Their order counts, since hooks and provisioners run in it:
// a block that has overtaken another is taken as removed and added.
func pairBlocks(was, now []*hclsyntax.Block) []blockPair {
	type place struct {
		block *hclsyntax.Block
		index int
	}
	waiting := map[string][]place{}
	for i, block := range now {
		waiting[titleOf(block)] = append(waiting[titleOf(block)], place{block, i})
	}
	var pairs []blockPair
	paired := make([]bool, len(now))
	// next is, for each type, the index after that of the last block that was paired.
	next := map[string]int{}
	for _, block := range was {
		pair := blockPair{was: block}
		title := titleOf(block)
		if queue := waiting[title]; len(queue) > 0 && queue[0].index >= next[block.Type] {
			pair.now = queue[0].block
			paired[queue[0].index] = true
			next[block.Type] = queue[0].index + 1
			waiting[title] = queue[1:]
		}
		pairs = append(pairs, pair)
	}
	for i, block := range now {
		if !paired[i] {
			pairs = append(pairs, blockPair{now: block})
		}
	}
	return pairs
}

// attributePair is an attribute before and after. One side is nil where the step adds or removes it.
type attributePair struct {
	name     string
	was, now *hclsyntax.Attribute
}

func (p attributePair) where() hcl.Range { return cmp.Or(p.was, p.now).SrcRange }

// pairAttributes lists the attributes of either body, in the order of the source.
func pairAttributes(was, now *hclsyntax.Body) []attributePair {
	var pairs []attributePair
	for _, attr := range syntax.Attributes(was) {
		pairs = append(pairs, attributePair{attr.Name, attr, now.Attributes[attr.Name]})
	}
	for _, attr := range syntax.Attributes(now) {
		if was.Attributes[attr.Name] == nil {
			pairs = append(pairs, attributePair{name: attr.Name, now: attr})
		}
	}
	return pairs
}
