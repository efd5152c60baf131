package relocate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// followInConfig rewrites the config's paths and globs so that they name what they did.
func (p *planner) followInConfig() {
	if !p.graph.Tree.Tracked(p.configFile()) {
		return
	}
	doc := p.session.File(p.configFile())
	p.followList(doc, doc.Body().Attributes["exclude"])
	for _, block := range doc.Body().Blocks {
		p.followList(doc, block.Body.Attributes["units"])
		if block.Type != "environment" && len(block.Labels) > 0 {
			p.followGlob(doc, block.LabelRanges[0], block.Labels[0], func(glob, name string) bool { return config.Site{Module: name}.Is(glob, "") })
		}
		if producer := syntax.LiteralAttribute(block.Body, "producer"); p.move.Moves(path.Clean(producer)) {
			doc.Replace(block.Body.Attributes["producer"].Expr.Range(), edit.Quote(p.move.Path(path.Clean(producer))))
		}
	}
	p.followRelativeProducers(doc)
}

func (p *planner) followList(doc *edit.Doc, attr *hclsyntax.Attribute) {
	if attr == nil {
		return
	}
	if list, ok := attr.Expr.(*hclsyntax.TupleConsExpr); ok {
		for _, element := range list.Exprs {
			if glob, ok := syntax.Literal(element); ok {
				p.followGlob(doc, element.Range(), glob, config.Match)
			}
		}
	}
}

// followGlob takes the first spelling of a glob that matches the same units and modules after the move.
func (p *planner) followGlob(doc *edit.Doc, where hcl.Range, glob string, matches func(glob, name string) bool) {
	names := p.namedPaths()
	spellings := []string{glob, p.move.Path(path.Clean(glob))}
	segments := strings.Split(path.Clean(glob), "/")
	for i := range segments {
		for _, regions := range []string{strings.Join(p.move.Regions, "/,") + "/,", p.move.Regions[0] + "/,"} {
			spellings = append(spellings, path.Join(path.Join(segments[:i]...), "{"+regions+"}"+path.Join(segments[i:]...)))
		}
	}
	listed := []string{glob}
	for _, name := range names {
		if matches(glob, name) && !matches("{"+strings.Join(listed, ",")+"}", p.move.Path(name)) {
			listed = append(listed, p.move.Path(name))
		}
	}
	for _, spelling := range append(spellings, "{"+strings.Join(listed, ",")+"}") {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(glob, name) != matches(spelling, p.move.Path(name)) }) {
			if spelling != glob {
				doc.Replace(where, edit.Quote(spelling))
			}
			return
		}
	}
}

// namedPaths lists what the config can name: units, modules, and the files that hold lookups.
func (p *planner) namedPaths() []string {
	names := slices.Collect(maps.Keys(p.graph.Modules))
	for _, u := range p.graph.Roots {
		names = append(names, u.Dir)
		for _, reach := range u.Reaches {
			names = append(names, reach.Site().File)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// followRelativeProducers adds a block for each reader whose producer, named with ../, goes another way.
func (p *planner) followRelativeProducers(doc *edit.Doc) {
	var blocks []string
	for _, u := range p.graph.Units {
		for lookup := range u.Lookups() {
			block, dir := p.graph.Options.Config.ProducerFor(lookup.Reach.Site(), u.Dir, lookup.Address())
			if block == nil || !strings.HasPrefix(block.Producer, "../") || path.Join(p.move.Path(u.Dir), block.Producer) == p.move.Path(dir) {
				continue
			}
			blocks = append(blocks, fmt.Sprintf("lookup %s %s {\nunits = %s\naddress = %s\nproducer = %s\n}", edit.Quote(p.move.Path(lookup.Reach.Site().Module)),
				edit.Quote(lookup.Reach.Block.Name), edit.List([]string{p.move.Path(u.Dir)}), edit.Quote(lookup.Address()), edit.Quote(p.move.Path(dir))))
		}
	}
	for _, block := range blocks {
		doc.Append(block)
	}
}
