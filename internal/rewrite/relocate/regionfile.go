package relocate

import (
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/rewrite/wireregion"
)

const regionFile = "region.hcl"

// moveWithRegionFiles plans a move that gives each region a region.hcl, unless a unit would find it in place of
// another, or would plan differently for it.
func moveWithRegionFiles(g *graph.Graph, request move.Request, globalDir string) (move.Result, error) {
	environment := request.Hint.Environment
	units := slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool { return !tree.Within(environment, u.Dir) })
	files := map[string]string{}
	for _, region := range request.Hint.Regions {
		if name := path.Join(environment, region, regionFile); region != globalDir && g.Tree.Lstat(name) == tree.Missing {
			files[name] = wireregion.FileText(wireregion.LocalName(g, units), region)
		}
	}
	without := func(why string) (move.Result, error) {
		request.NewFiles = nil
		moved, err := move.Plan(g, request)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			note := diag.Warnf(noRegionFile, "No region.hcl was written", "%s %s", name, why).With(diag.Note)
			moved.Diagnostics = append(moved.Diagnostics, note)
		}
		return moved, err
	}
	if outer := outerRegionFile(g, environment); outer != "" {
		return without("could shadow the one that " + outer + " stands for.")
	}
	request.NewFiles = files
	moved, err := move.Plan(g, request)
	seeker := regionFileSeeker(units)
	if seeker == "" || len(files) == 0 || err == nil && repairedFiles(moved) == 0 {
		return moved, err
	}
	// try(read_terragrunt_config(find_in_parent_folders("region.hcl")).locals.region, "none") would get another value.
	plain, plainErr := without("would change a value, since " + seeker + " looks for one and has another default.")
	if err == nil && (plainErr != nil || repairedFiles(moved) <= repairedFiles(plain)) {
		return moved, nil
	}
	return plain, plainErr
}

// repairedFiles counts the permanent repairs of a move.
func repairedFiles(moved move.Result) int {
	count := 0
	for _, repair := range moved.Values.Permanent {
		count += len(repair.Files)
	}
	return count
}

const noRegionFile = "region-file"

// localNaming gives the local of a region file whose value is the name of the file's directory, or "".
func localNaming(g *graph.Graph, file string) string {
	for _, block := range syntax.Blocks(g.Syntax.Read(g.Tree, file).Body(), "locals") {
		for _, attr := range syntax.Attributes(block.Body) {
			if text, _ := syntax.Literal(attr.Expr); text == path.Base(path.Dir(file)) {
				return attr.Name
			}
		}
	}
	return ""
}

// outerRegionFile gives a region.hcl in or above the environment, or "".
func outerRegionFile(g *graph.Graph, environment string) string {
	for dir := environment; ; dir = path.Dir(dir) {
		if name := path.Join(dir, regionFile); g.Tree.Stat(name) == tree.File {
			return name
		}
		if dir == "." {
			return ""
		}
	}
}

// regionFileSeeker gives a file of the units that looks for a region.hcl, or "".
func regionFileSeeker(units []*graph.Unit) string {
	for _, u := range units {
		for _, config := range u.Configs() {
			if looksForRegionFile.Match(config.File.Src) {
				return config.File.Path
			}
		}
	}
	return ""
}

var looksForRegionFile = regexp.MustCompile(`(?m)^[^#\n]*["/]region\.hcl"`)
