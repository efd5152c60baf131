package convert

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/tftest"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// siteAt finds a site by the directory of one of its modules, and the name of its block.
type siteAt map[[2]string]*site

func indexSites(sites []*site) siteAt {
	at := siteAt{}
	for _, s := range sites {
		for _, dir := range s.homes() {
			at[[2]string{dir, s.name}] = s
		}
	}
	return at
}

func (at siteAt) find(dir, name string) *site { return at[[2]string{dir, name}] }

// bridgeTests keeps the tests passing that reach a new bridge, and lists the files that it may have edited. They set
// no variable yet, so their overrides stay in force.
func (s *selection) bridgeTests(d *draft.Draft) []string {
	sites := slices.DeleteFunc(slices.Clone(s.index.sites), func(site *site) bool { return !s.bridging[site] })
	at := indexSites(sites)
	var edited []string
	for _, file := range s.index.testsAbove(sites) {
		if !s.index.mayEdit(file.Path) {
			continue
		}
		edited = append(edited, file.Path)
		doc := d.File(file.Path)
		completed := map[*hclsyntax.Block]bool{}
		for _, run := range file.Runs {
			for _, ref := range run.Reads("data", module.RemoteState) {
				// The block has a count now.
				if site := at.find(run.Dir, ref.Name(2)); site != nil && site.form.Repeat == module.Single {
					doc.Wrap(ref.Head(3), "", "[0]")
				}
			}
			for _, override := range run.Overrides() {
				site := at.find(override.Target(s.index.graph.Loader, run.Dir))
				outputs, written := override.Outputs().(*hclsyntax.ObjectConsExpr)
				if site == nil || !written || completed[override.Block] {
					continue
				}
				completed[override.Block] = true
				if missing := site.missingFrom(outputs); missing != "" {
					doc.AddEntries(outputs, missing)
				}
			}
		}
	}
	return edited
}

// missingFrom spells a null for each output that an override leaves out. The run may never have come to read it, but
// a bridge's local always does.
func (s *site) missingFrom(outputs *hclsyntax.ObjectConsExpr) string {
	var entries []string
	for _, read := range s.slots {
		if s.form.Level == bridge.Value && read.Output != "" && syntax.Entry(outputs, read.Output) == nil {
			entries = append(entries, spell.Key(read.Output)+" = null")
		}
	}
	return strings.Join(entries, "\n")
}

// testsAbove lists the test files that run a module from which one of the sites is reached.
func (x *index) testsAbove(sites []*site) []*tftest.File {
	if len(sites) == 0 {
		return nil
	}
	var homes []string
	for _, s := range sites {
		homes = append(homes, s.homes()...)
	}
	above := x.graph.Above(homes...)
	return slices.DeleteFunc(slices.Clone(x.tests()), func(file *tftest.File) bool {
		return !slices.ContainsFunc(file.Modules(), func(dir string) bool { return slices.Contains(above, dir) })
	})
}

// namesInTests lists the variables, with their "var.", that tests set when they run a module. A new variable of such
// a name would switch its block off there.
func (x *index) namesInTests(dir string) []string {
	var names []string
	for _, file := range x.tests() {
		for _, run := range file.Runs {
			for name := range run.Variables() {
				if run.Dir == dir {
					names = append(names, "var."+name)
				}
			}
		}
	}
	return names
}
