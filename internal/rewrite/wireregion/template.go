package wireregion

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// tracer stands in for the region at one place of a template, to see where that place is rendered.
const tracer = "tfrewire-tracer"

// templateKey is one argument in one rendering of a generate block.
type templateKey struct {
	file  *syntax.File
	title string
	home  *home
}

// templateSites finds the places in a generate block that write a default provider's argument, and nothing that
// must keep its region. Trying each serves every form alike: heredocs, format(), jsonencode() and templatefile().
func (s *survey) templateSites(m member, c carrier, f form) []site {
	key := templateKey{c.file.File, c.title, m.home}
	if sites, known := s.templates[key]; known {
		return sites
	}
	var sites []site
	i := slices.IndexFunc(m.Generates, func(g unit.Generate) bool { return g.Label == c.file.Label })
	contents := m.Generates[i].Contents
	for _, st := range s.candidates(contents.In, contents.Expr, m.home, map[string]bool{}) {
		if s.writes(m, c, st) {
			st.form.env = f.env
			sites = append(sites, st)
		}
	}
	s.templates[key] = sites
	return sites
}

// candidates lists the parts of an expression that give a home's region or one of its zones, outermost first.
// seen holds the locals that have been searched.
func (s *survey) candidates(in *unit.Config, expr hclsyntax.Expression, h *home, seen map[string]bool) []site {
	var sites []site
	syntax.Visit(expr, func(node hclsyntax.Node) {
		switch part := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			sites = append(sites, s.textSites(in, part, h)...)
		case *hclsyntax.ObjectConsKeyExpr:
		case hclsyntax.Expression:
			text := knownText(evalIn(in, part))
			if regionIn(text) == h.region {
				sites = append(sites, s.expressionSite(in, part, formOf(text, h)))
				return
			}
			// contents = local.provider, or templatefile("provider.tftpl", local.settings)
			name, _ := syntax.NameUnder("local", part)
			if local := in.File.Local(name); local != nil && !seen[name] {
				seen[name] = true
				sites = append(sites, s.candidates(in, local.Expr, h, seen)...)
			}
		}
	})
	return sites
}

// textSites lists each place where the text of a template names a home's region.
func (s *survey) textSites(in *unit.Config, text *hclsyntax.LiteralValueExpr, h *home) []site {
	var sites []site
	for start := text.SrcRange.Start.Byte; ; {
		i := bytes.Index(in.File.Src[start:text.SrcRange.End.Byte], []byte(h.value))
		if i < 0 {
			return sites
		}
		sites = append(sites, site{
			kind: templateText, file: s.resolved(in.File.Path), start: start + i, end: start + i + len(h.value),
			old: spell.Quote(h.value),
		})
		start += i + len(h.value)
	}
}

// writes reports whether what stands at a site is rendered in a carrier, and in no block but a default provider.
func (s *survey) writes(m member, c carrier, st site) bool {
	text := tracer
	if st.kind == expression {
		text = spell.Quote(tracer)
	}
	src := s.parse(st.file).Src
	edited := slices.Concat(src[:st.start], []byte(text), src[st.end:])
	files := s.graph.Tree.With([]tree.Change{{Path: st.file, Data: edited}})
	traced := s.graph.UnitLoader(m.Dir).Over(files).Load(m.Own.File.Path)
	loader := &module.Loader{Tree: files, Syntax: s.graph.Syntax}

	reached := false
	for _, file := range loader.LoadFor(traced, m.Dir).Files {
		for _, block := range file.Body().Blocks {
			isDefault := block.Type == "provider" && block.Body.Attributes["alias"] == nil
			if !isDefault && !file.JSON && strings.Contains(file.Text(block.Range()), tracer) {
				return false
			}
			argument := syntax.LiteralAttribute(block.Body, c.argument)
			reached = reached || isDefault && syntax.Label(block) == c.provider && strings.Contains(argument, tracer)
		}
	}
	return reached
}
