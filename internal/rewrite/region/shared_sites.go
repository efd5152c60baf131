package region

import (
	"fmt"
	"path"
	"regexp"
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
	regions "github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// ownRegionDir is the name of the region's directory, for whichever unit evaluates it.
const ownRegionDir = `${basename(dirname(find_in_parent_folders("` + regions.File + `")))}`

// site is one edit by which a shared file could serve the new region too.
type site struct {
	file  string
	apply func(*edit.Doc)
	// fallback is a narrower edit, for where some unit would notice the first. It may be nil.
	fallback func(*edit.Doc)
}

// siteFinder looks in one file for the first region's directory. Most of the forms are those that relocate writes.
type siteFinder struct {
	layout *layout
	pairs  []pair
	file   *syntax.File
	// condition holds for the copies that have the file.
	condition string
	sites     []site
	// taken are the ranges that have a site already, or must have none.
	taken []hcl.Range
}

// findSites looks in the files outside the region that the originals include or read.
func findSites(g *graph.Graph, l *layout, pairs []pair) []site {
	var sites []site
	seen := map[string]bool{}
	for _, p := range pairs {
		for _, config := range g.Unit(p.from).Configs() {
			name := config.File.Path
			if seen[name] || l.holds(name) || config.File.JSON || !emit.MayEdit(g, name) {
				continue
			}
			seen[name] = true
			finder := &siteFinder{layout: l, pairs: pairs, file: config.File}
			finder.condition = l.inNewRegion(name, g.Unit(p.from), p)
			sites = append(sites, finder.find()...)
		}
	}
	return sites
}

func (f *siteFinder) find() []site {
	for _, use := range pins.Uses(f.file) {
		if _, _, table := pins.Table(f.file, use.Table); table != nil {
			f.taken = append(f.taken, table.Range())
		}
	}
	var nodes []hclsyntax.Node
	syntax.Visit(f.file.Body(), func(node hclsyntax.Node) { nodes = append(nodes, node) })
	// Attributes are visited in no order. An outer node stays before those that start with it.
	slices.SortStableFunc(nodes, func(a, b hclsyntax.Node) int { return a.Range().Start.Byte - b.Range().Start.Byte })
	for _, node := range nodes {
		if slices.ContainsFunc(f.taken, func(r hcl.Range) bool { return r.ContainsOffset(node.Range().Start.Byte) }) {
			continue
		}
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			f.inCall(node)
		case *hclsyntax.TupleConsExpr:
			f.inList(node)
		case *hclsyntax.ObjectConsExpr:
			f.inTable(node)
		case *hclsyntax.LiteralValueExpr:
			f.inText(node.Range())
		}
	}
	return f.sites
}

func (f *siteFinder) add(where hcl.Range, apply func(*edit.Doc)) {
	f.taken = append(f.taken, where)
	f.sites = append(f.sites, site{file: f.file.Path, apply: apply})
}

// inCall makes a search for the one region a regular expression for both:
//
//	replace(path_relative_to_include(), "stage/us-east-1/", "stage/")
//	trimprefix(path_relative_to_include(), "us-east-1/")
func (f *siteFinder) inCall(call *hclsyntax.FunctionCallExpr) {
	isTrim := call.Name == "trimprefix" && len(call.Args) == 2
	if !isTrim && (call.Name != "replace" || len(call.Args) != 3) {
		return
	}
	search, _ := syntax.Literal(call.Args[1])
	before, after, found := strings.Cut(search, f.layout.from)
	if !found || strings.ContainsAny(before, "(|") {
		return
	}
	where := call.Args[1].Range()
	pattern := regexp.QuoteMeta(before) + "(" + f.layout.from + "|" + f.layout.to + ")" + regexp.QuoteMeta(after)
	f.add(where, func(doc *edit.Doc) {
		if isTrim {
			doc.Replace(call.NameRange, "replace")
			doc.Replace(where, spell.Quote("/^"+pattern+"/")+`, ""`)
		} else {
			doc.Replace(where, spell.Quote("/"+pattern+"/"))
		}
	})
}

// inList adds the copies to a list of units: contains(["stage/us-east-1/web"], path_relative_to_include())
func (f *siteFinder) inList(list *hclsyntax.TupleConsExpr) {
	for _, element := range list.Exprs {
		text, _ := syntax.Literal(element)
		if twin := f.twinName(text); twin != "" {
			f.add(element.Range(), func(doc *edit.Doc) { doc.Wrap(element.Range(), "", ", "+spell.Quote(twin)) })
		}
	}
}

// inTable adds the copies to a table by unit: { "stage/us-east-1/web" = "../../vpc" }[path_relative_to_include()]
func (f *siteFinder) inTable(table *hclsyntax.ObjectConsExpr) {
	for _, item := range table.Items {
		key, _ := syntax.KeyName(item.KeyExpr)
		twin := f.twinName(key)
		if twin == "" || syntax.Entry(table, twin) != nil {
			continue
		}
		entry := spell.Quote(twin) + " = " + strings.ReplaceAll(f.file.Text(item.ValueExpr.Range()),
			"/"+f.layout.from+"/", "/"+f.layout.to+"/")
		where := hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
		f.add(where, func(doc *edit.Doc) { doc.AddEntries(table, entry) })
	}
}

// twinName gives the name of a copy, for a text that is the end of its original's path, region and all. Else it is "".
func (f *siteFinder) twinName(text string) string {
	for _, p := range f.pairs {
		above, isEnd := strings.CutSuffix("/"+p.from, "/"+text)
		if isEnd && text != "" && len(above) <= len(f.layout.dirOf(p.from))-len(f.layout.from) {
			return strings.TrimPrefix("/"+p.to, above+"/")
		}
	}
	return ""
}

// inText adds the region to a group of a regular expression, and makes a part of a path follow the unit:
//
//	can(regex("(^|/)(_global|us-east-1)/", path_relative_to_include()))
//	config_path = "${get_repo_root()}/stage/us-east-1/vpc"
func (f *siteFinder) inText(literal hcl.Range) {
	text := f.file.Text(literal)
	for _, found := range newSpelling(f.layout.from, f.layout.to).find(text) {
		where := literal
		where.Start.Byte, where.End.Byte = literal.Start.Byte+found.Start, literal.Start.Byte+found.End
		around := string(f.file.Src[where.Start.Byte-1]) + string(f.file.Src[where.End.Byte])
		switch around {
		case "()", "(|", "|)", "||":
			if !strings.Contains(text, f.layout.to) {
				f.add(where, func(doc *edit.Doc) { doc.Replace(where, f.layout.from+"|"+f.layout.to) })
			}
		case "//", `/"`, `"/`:
			f.add(where, func(doc *edit.Doc) { doc.Replace(where, ownRegionDir) })
			// A copy can override a dependency block, which reads better. Nothing else has a remedy in its own file.
			if len(f.file.Blocks("dependency")) == 0 || len(f.file.Blocks("dependencies")) > 0 {
				choice := fmt.Sprintf("${%s ? %q : %q}", f.condition, f.layout.to, f.layout.from)
				f.sites[len(f.sites)-1].fallback = func(doc *edit.Doc) { doc.Replace(where, choice) }
			}
		}
	}
}

// inNewRegion gives a condition for a shared file that holds in the directory of a copy's region, and nowhere else.
// u is the copy or its original.
func (l *layout) inNewRegion(file string, u *graph.Unit, p pair) string {
	dir := l.twin(l.dirOf(p.from))
	subject, start, above := "get_path_from_repo_root()", dir+"/", path.Dir(file)
	isIncluded := slices.ContainsFunc(u.Own.Includes, func(include *unit.Include) bool {
		return include.Config.File.Path == file
	})
	if isIncluded && tree.Within(above, path.Dir(dir)) {
		subject, start = "path_relative_to_include()", tree.Rel(above, dir)+"/"
	}
	if p.to == dir {
		// stage/app/us-west-2
		return subject + " == " + spell.Quote(strings.TrimSuffix(start, "/"))
	}
	return fmt.Sprintf("startswith(%s, %s)", subject, spell.Quote(start))
}
