package relocate

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/unit"
)

const regionFile = "region.hcl"

const compass = `(north|south|east|west|central|northeast|northwest|southeast|southwest)`

// isCloudRegion knows the forms of the region names of AWS, Google Cloud and Azure.
var isCloudRegion = regexp.MustCompile(`^(` +
	`[a-z]{2}(-gov|-iso[a-z]?)?-` + compass + `-\d|` +
	`(us|europe|asia|australia|africa|me|northamerica|southamerica)-` + compass + `\d+|` +
	compass + `(central)?(us|europe|asia|india)\d?|` +
	`(uk|uae|canada|brazil|france|germany|norway|sweden|switzerland|poland|italy|spain|japan|korea|australia|southafrica)` + compass + `(central)?\d?)$`).MatchString

// regionInputs are the usual names of the variable that holds a unit's region.
var regionInputs = []string{"aws_region", "region", "gcp_region", "google_region", "azure_region", "region_name", "location", "default_region"}

// regionOf gives the region that a unit's default provider or its inputs name, or "".
func regionOf(g *graph.Graph, u *graph.Unit) string {
	root := u.Root
	if root == nil {
		root = (&module.Run{Loader: g.Loader, Dir: u.Dir, Vars: u.Vars}).Root(g.Loader.LoadFor(u.Unit, u.Dir))
	}
	for _, file := range root.Module.Files {
		for _, provider := range file.Blocks("provider") {
			if attr, ok := provider.Body.Attributes["region"]; ok && provider.Body.Attributes["alias"] == nil {
				if region := regionName(root.Eval(attr.Expr, module.Each{})); region != "" {
					return region
				}
			}
		}
	}
	region := ""
	for _, name := range regionInputs {
		if assignment, ok := u.Vars.Set[name]; ok {
			region = cmp.Or(region, regionName(assignment.Value))
		}
	}
	for _, name := range regionInputs {
		if value, err := root.Var(name); err == nil {
			region = cmp.Or(region, regionName(value))
		}
	}
	return region
}

// regionName also takes Azure's display names, such as "West Europe".
func regionName(value cty.Value) string {
	text, _ := eval.String(value)
	if name := strings.ToLower(strings.ReplaceAll(text, " ", "")); directoryName.MatchString(name) {
		return name
	}
	return ""
}

// addRegionFiles gives each region a region.hcl, unless a unit might find it in place of another.
func (p *planner) addRegionFiles(globalDir string) {
	for _, region := range p.move.Regions {
		name := path.Join(p.move.Environment, region, regionFile)
		if region == globalDir || p.move.After.Lstat(name) != tree.Missing {
			continue
		}
		if other := p.regionFileInUse(); other != "" {
			p.report(diag.Warnf("region-file", "No region.hcl was written", "%s could shadow the one that %s stands for.", name, other).With(diag.Note))
			continue
		}
		p.added[name] = p.styled(fmt.Sprintf("# Written by tfrewire relocate, version %d.\n"+
			"# A unit below can read this with read_terragrunt_config(find_in_parent_folders(%q)).\nlocals {\n  %s = %s\n}\n",
			pins.Version, regionFile, p.regionLocal(), edit.Quote(region)))
	}
}

// regionLocal gives the name under which the repository's other region files hold their region.
func (p *planner) regionLocal() string {
	for _, name := range p.graph.Tree.Files(".") {
		if path.Base(name) != regionFile {
			continue
		}
		for _, block := range syntax.Blocks(p.graph.Syntax.Read(p.graph.Tree, name).Body(), "locals") {
			for _, attr := range syntax.Attributes(block.Body) {
				if text, _ := syntax.Literal(attr.Expr); text == path.Base(path.Dir(name)) {
					return attr.Name
				}
			}
		}
	}
	return "region"
}

// regionFileInUse gives an outer region.hcl, or a file of the environment's units that looks for one, or "".
func (p *planner) regionFileInUse() string {
	for dir := p.move.Environment; ; dir = path.Dir(dir) {
		if name := path.Join(dir, regionFile); p.graph.Tree.Stat(name) == tree.File {
			return name
		}
		if dir == "." {
			break
		}
	}
	for _, u := range p.graph.Units {
		for _, config := range u.Configs() {
			missed := !slices.ContainsFunc(u.Reads, func(read unit.Read) bool {
				return path.Base(read.Path) == regionFile && p.graph.Tree.Stat(read.Path) == tree.File
			})
			if tree.Within(p.move.Environment, u.Dir) && missed && looksForRegionFile.Match(config.File.Src) {
				return config.File.Path
			}
		}
	}
	return ""
}

var looksForRegionFile = regexp.MustCompile(`(?m)^[^#\n]*["/]region\.hcl"`)

// styled gives a new file the line endings of the units.
func (p *planner) styled(text string) []byte {
	if bytes.Contains(p.moved()[0].Own.File.Src, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}
