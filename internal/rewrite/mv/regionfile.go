package mv

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

const regionFile = "region.hcl"

// followInRegionFile has the region.hcl of a renamed directory give the new name, where it gave the old. It gives
// the new content by the file's old path.
func followInRegionFile(g *graph.Graph, way route) (map[string][]byte, diag.List, error) {
	name := path.Join(way.from, regionFile)
	was, now := path.Base(way.from), path.Base(way.to)
	if was == now || g.Tree.Lstat(name) != tree.File || !g.Tree.Tracked(name) {
		return nil, nil, nil
	}
	file := g.Syntax.Read(g.Tree, name)
	naming := localsThatSay(file, was)
	if len(naming) == 0 {
		return nil, nil, nil
	}
	if reader := readerOf(g, name); reader != nil {
		// A provider that took its region from here would plan to create everything again.
		return nil, diag.List{diag.Warnf("region-file", "A region.hcl keeps the old name",
			"It says %s, and %s reads it, so %s could change a plan. If that is what you want, edit it in a commit "+
				"of its own.", was, reader.Dir, now).In(path.Join(way.to, regionFile), naming[0].SrcRange.Start.Line)}, nil
	}
	var edits []edit.Edit
	for _, attr := range naming {
		edits = append(edits, edit.At(attr.Expr.Range(), spell.Quote(now)))
	}
	data, err := edit.Apply(file.Src, edits)
	return map[string][]byte{name: data}, nil, err
}

func localsThatSay(file *syntax.File, text string) []*hclsyntax.Attribute {
	var found []*hclsyntax.Attribute
	for _, block := range file.Blocks("locals") {
		for _, attr := range syntax.Attributes(block.Body) {
			if value, _ := syntax.Literal(attr.Expr); value == text {
				found = append(found, attr)
			}
		}
	}
	return found
}

// readerOf gives a unit that reads or includes a file, or nil.
func readerOf(g *graph.Graph, name string) *graph.Unit {
	for _, u := range g.Units {
		reads := slices.ContainsFunc(u.Reads, func(read unit.Read) bool { return read.Path == name })
		includes := slices.ContainsFunc(u.Configs(), func(c *unit.Config) bool { return c.File.Path == name })
		if reads || includes {
			return u
		}
	}
	return nil
}
