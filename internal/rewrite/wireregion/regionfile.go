package wireregion

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

const regionFileText = `# Written by tfrewire relocate, version %d.
# A unit below can read this with read_terragrunt_config(find_in_parent_folders(%q)).
locals {
  %s = %s
}
`

const globalFileText = `# Written by tfrewire, version %d.
# The units below belong to no region. Their provider still needs one.
locals {
  %s = %s
}
`

// FileText is a region.hcl that holds a region under the name of a local.
func FileText(local, name string) string {
	return fmt.Sprintf(regionFileText, pins.Version, region.File, local, spell.Quote(name))
}

// home is a region's directory.
type home struct {
	dir, region string
	// local is the one of its region.hcl that names the region, or "". value is what that says, or will.
	local, value string
}

func newHome(g *graph.Graph, where region.Place) *home {
	h := &home{dir: where.Dir, region: where.Region, value: where.Region}
	if local, value := regionLocal(g, h.file()); region.Normal(value) == h.region {
		h.local, h.value = local, value
	}
	return h
}

func (h *home) file() string { return path.Join(h.dir, region.File) }

// regionLocal gives the local of a region.hcl that holds its region, and its value. One that names the file's
// directory comes first, since replica_region may stand beside it.
func regionLocal(g *graph.Graph, file string) (name, value string) {
	if g.Tree.Stat(file) != tree.File {
		return "", ""
	}
	dir := path.Dir(file)
	config := g.UnitLoader(dir).Load(file).Own
	best := 0
	for _, block := range config.File.Blocks("locals") {
		for _, attr := range syntax.Attributes(block.Body) {
			text := knownText(evalIn(config, attr.Expr))
			isUsual := slices.Contains(region.InputNames, attr.Name)
			rank := 0
			switch normal := region.Normal(text); {
			case normal == path.Base(dir) && isUsual:
				rank = 3
			case normal == path.Base(dir) && region.IsName(normal), region.IsName(normal) && isUsual:
				rank = 2
			case normal == path.Base(dir):
				rank = 1
			}
			if rank > best {
				best, name, value = rank, attr.Name, text
			}
		}
	}
	return name, value
}

// chooseLocal prefers the name that the environment's own region files use.
func (s *survey) chooseLocal() string {
	for _, h := range s.homes {
		if h.local != "" {
			return h.local
		}
	}
	var units []*graph.Unit
	for _, m := range s.members {
		units = append(units, m.Unit)
	}
	return LocalName(s.graph, units)
}

// LocalName gives the name under which a new region.hcl above the units holds its region: the one that their files
// read from it, or else that of the repository's other region files.
func LocalName(g *graph.Graph, units []*graph.Unit) string {
	seen := map[*syntax.File]bool{}
	for _, u := range units {
		for _, config := range u.Configs() {
			if seen[config.File] {
				continue
			}
			seen[config.File] = true
			if name := localReadBy(config.File); name != "" {
				return name
			}
		}
	}
	for _, file := range g.Tree.Files(".") {
		if path.Base(file) != region.File {
			continue
		}
		if name, _ := regionLocal(g, file); name != "" {
			return name
		}
	}
	return "region"
}

// localReadBy gives the name by which a file takes the region from a region.hcl, or "":
//
//	region_vars = read_terragrunt_config(find_in_parent_folders("region.hcl"))
//	region      = local.region_vars.locals.aws_region
func localReadBy(file *syntax.File) string {
	if !bytes.Contains(file.Src, []byte(region.File)) {
		return ""
	}
	var names []string
	note := func(expr hclsyntax.Expression, traversal hcl.Traversal) {
		last := syntax.StepName(traversal[len(traversal)-1])
		if slices.Contains(region.InputNames, last) && mentionsRegionFile(file, expr, 0) {
			names = append(names, last)
		}
	}
	syntax.Visit(file.Body(), func(node hclsyntax.Node) {
		switch expr := node.(type) {
		case *hclsyntax.RelativeTraversalExpr:
			note(expr, expr.Traversal)
		case *hclsyntax.ScopeTraversalExpr:
			// local.aws_region is the file's own name for it.
			if len(expr.Traversal) > 2 {
				note(expr, expr.Traversal)
			}
		}
	})
	return cmp.Or(names...)
}

// mentionsRegionFile reports whether an expression names region.hcl, itself or through a few locals.
func mentionsRegionFile(file *syntax.File, expr hclsyntax.Expression, depth int) bool {
	if strings.Contains(file.Text(expr.Range()), region.File+`"`) {
		return true
	}
	return depth < 3 && slices.ContainsFunc(syntax.RefsIn(expr), func(ref *syntax.Ref) bool {
		local := file.Local(ref.Name(1))
		return ref.Is("local") && local != nil && mentionsRegionFile(file, local.Expr, depth+1)
	})
}

// fileAbove gives what find_in_parent_folders("region.hcl") finds from a directory, or "".
func fileAbove(files *tree.Tree, dir string) string {
	for dir != "." && !tree.Outside(dir) {
		dir = path.Dir(dir)
		if name := path.Join(dir, region.File); files.Stat(name) == tree.File {
			return name
		}
	}
	return ""
}

// missingFiles gives a region.hcl to each home that lacks one.
func (s *survey) missingFiles() []tree.Change {
	var changes []tree.Change
	for _, h := range s.homes {
		if s.graph.Tree.Lstat(h.file()) != tree.Missing || !s.isInhabited(h) {
			continue
		}
		data := s.withLineEndings(FileText(s.local, h.region))
		// The new file hides stage/region.hcl from the units below it, so it must say all that this does.
		if outer := fileAbove(s.graph.Tree, h.dir); outer != "" {
			data = s.parse(outer).Src
		}
		changes = append(changes, tree.Change{Path: h.file(), Data: data})
	}
	return changes
}

// isInhabited reports whether a home is more than a unit that is named after some other region, as
// stage/peering/us-west-2 may be.
func (s *survey) isInhabited(h *home) bool {
	return slices.ContainsFunc(s.members, func(m member) bool {
		return m.home == h && (m.Dir != h.dir || region.Rendered(s.graph, m.Unit).Region() == h.region)
	})
}

// globalFile gives a global directory the region that its units have today, or nil where they see no edited file.
func (s *survey) globalFile(dir string, sites []site) *tree.Change {
	seen, value := false, ""
	for _, st := range sites {
		for _, v := range s.viewers[st.file] {
			if st.kind == fixed || !tree.Within(dir, v.config.Dir) {
				continue
			}
			seen = true
			if st.form.isPlain() {
				value = cmp.Or(value, knownText(evalText(v.config, st.old)))
			}
		}
	}
	if !seen {
		return nil
	}
	text := fmt.Sprintf(globalFileText, pins.Version, s.local, spell.Quote(cmp.Or(value, s.globalRegion(dir))))
	return &tree.Change{Path: path.Join(dir, region.File), Data: s.withLineEndings(text)}
}

// globalRegion gives the region that the units of a global directory say, or else the environment's first.
func (s *survey) globalRegion(dir string) string {
	for _, u := range s.graph.Units {
		if !tree.Within(dir, u.Dir) {
			continue
		}
		if name := region.Rendered(s.graph, u).Region(); region.IsName(name) {
			return name
		}
	}
	return s.homes[0].value
}

func (s *survey) withLineEndings(text string) []byte {
	return edit.WithNewlinesOf(s.members[0].Own.File.Src, text)
}
