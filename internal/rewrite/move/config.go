package move

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// followInConfig rewrites the config's paths and globs so that they name what they did.
func followInConfig(m *mapping, d *draft.Draft) {
	if !m.Before.Tracked(m.graph.Options.ConfigPath()) {
		return
	}
	doc := d.File(m.graph.Options.ConfigPath())
	followList(m, doc, doc.Body().Attributes["exclude"])
	followList(m, doc, doc.Body().Attributes["public_modules"])
	for _, block := range doc.Body().Blocks {
		followList(m, doc, block.Body.Attributes["units"])
		if block.Type != "environment" && len(block.Labels) > 0 {
			// lookup "modules/app" "vpc" { ... }
			namesModule := func(glob, name string) bool { return config.Site{Module: name}.Is(glob, "") }
			followGlob(m, doc, block.LabelRanges[0], block.Labels[0], namesModule)
		}
		producer := path.Clean(syntax.LiteralAttribute(block.Body, "producer"))
		if m.Moves(producer) {
			doc.Replace(block.Body.Attributes["producer"].Expr.Range(), spell.Quote(m.Path(producer)))
		}
	}
	followRelativeProducers(m, doc)
	followEnvironments(m, doc)
}

// followEnvironments has the block of an environment that moves go on naming it.
func followEnvironments(m *mapping, doc *edit.Doc) {
	for _, block := range syntax.Blocks(doc.Body(), "environment") {
		label := syntax.Label(block)
		dir, err := m.graph.Environment(label)
		if err != nil || !m.Moves(dir) {
			continue
		}
		to := m.Path(dir)
		switch attr := block.Body.Attributes["path"]; {
		case attr != nil:
			doc.Replace(attr.Expr.Range(), spell.Quote(to))
		case strings.Contains(label, "/"):
			doc.Replace(block.LabelRanges[0], spell.Quote(to))
		case label != path.Base(to):
			doc.Replace(block.LabelRanges[0], spell.Quote(path.Base(to)))
		}
	}
}

func followList(m *mapping, doc *edit.Doc, attr *hclsyntax.Attribute) {
	if attr == nil {
		return
	}
	if list, ok := attr.Expr.(*hclsyntax.TupleConsExpr); ok {
		for _, element := range list.Exprs {
			if glob, ok := syntax.Literal(element); ok {
				followGlob(m, doc, element.Range(), glob, config.Match)
			}
		}
	}
}

// followGlob takes the first spelling of a glob that matches the same units and modules after the move.
func followGlob(m *mapping, doc *edit.Doc, where hcl.Range, glob string, matches func(glob, name string) bool) {
	names := namedPaths(m)
	spellings := []string{glob, m.Path(path.Clean(glob))}
	if m.Hint != nil {
		spellings = append(spellings, throughRegions(glob, m.Hint.Regions)...)
	}
	// The last resort lists what the glob no longer matches: "{stage/*,apps/web}".
	listed := []string{glob}
	for _, name := range names {
		if matches(glob, name) && !matches("{"+strings.Join(listed, ",")+"}", m.Path(name)) {
			listed = append(listed, m.Path(name))
		}
	}
	for _, spelling := range append(spellings, "{"+strings.Join(listed, ",")+"}") {
		differs := func(name string) bool { return matches(glob, name) != matches(spelling, m.Path(name)) }
		if !slices.ContainsFunc(names, differs) {
			if spelling != glob {
				doc.Replace(where, spell.Quote(spelling))
			}
			return
		}
	}
}

// throughRegions gives the spellings of a glob that may pass through a region, such as "stage/{us-east-1/,}app".
func throughRegions(glob string, regions []string) []string {
	var spellings []string
	segments := strings.Split(path.Clean(glob), "/")
	for i := range segments {
		head, tail := path.Join(segments[:i]...), path.Join(segments[i:]...)
		for _, choice := range []string{strings.Join(regions, "/,"), regions[0]} {
			spellings = append(spellings, path.Join(head, "{"+choice+"/,}"+tail))
		}
	}
	return spellings
}

// namedPaths lists what the config can name: units, modules, and the files that hold lookups.
func namedPaths(m *mapping) []string {
	names := slices.Collect(maps.Keys(m.graph.Modules))
	for _, u := range m.graph.Roots {
		names = append(names, u.Dir)
		for _, reach := range u.AllReaches() {
			names = append(names, reach.Site().File)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// followRelativeProducers adds a block for each reader whose producer, named with ../, goes another way.
func followRelativeProducers(m *mapping, doc *edit.Doc) {
	for _, u := range m.graph.Units {
		for lookup := range u.AllLookups() {
			block, dir := m.graph.Options.Config.ProducerFor(lookup.Reach.Site(), u.Dir, lookup.Address())
			reader, producer := m.Path(u.Dir), m.Path(dir)
			// lookup "modules/app" "vpc" { producer = "../vpc" }
			isRelative := block != nil && strings.HasPrefix(block.Producer, "../")
			if !isRelative || path.Join(reader, block.Producer) == producer {
				continue
			}
			doc.Append(fmt.Sprintf("lookup %s %s {\nunits = %s\naddress = %s\nproducer = %s\n}",
				spell.Quote(m.Path(lookup.Reach.Site().Module)), spell.Quote(lookup.Reach.Block.Name),
				spell.List([]string{reader}), spell.Quote(lookup.Address()), spell.Quote(producer)))
		}
	}
}
