package convert

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
)

// unreached lists the blocks that no unit accounts for.
type unreached struct {
	*Analysis
	listed map[config.Site]bool
	// generators marks the files from which units generate blocks.
	generators map[string]bool
	rows       []Row
}

func (a *Analysis) unreachedRows(listed map[config.Site]bool) []Row {
	u := &unreached{Analysis: a, listed: listed, generators: map[string]bool{}}
	for _, r := range a.reaches {
		if file := r.Block.Decls[0].File; file.Origin == module.Generated {
			u.generators[file.Path] = true
		}
	}
	for _, s := range a.sites {
		for _, m := range s.members {
			u.addMember(m)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(a.variants)) {
		for _, m := range a.variants[dir] {
			for _, file := range m.Files {
				u.addUnparsed(m, file)
			}
		}
	}
	for _, file := range a.graph.Tree.Files(".") {
		if slices.Contains([]string{".hcl", ".tftpl", ".tpl", ".tmpl"}, path.Ext(file)) {
			src, _ := a.graph.Tree.Read(file)
			u.addWritten(config.Site{File: file}, src, graph.Problemf(graph.NoUnit, "No unit generates this block. Remove it if it is dead, or repair the unit that should."))
		}
	}
	return u.rows
}

func (u *unreached) add(site config.Site, line int, problem *graph.Problem) *Row {
	settings := u.graph.Options.Config
	u.listed[site], u.listed[config.Site{File: site.File, Block: site.Block}] = true, true
	if graph.Pinned(site.File) || !u.options.Scope.HasFile(site.File) || settings.Excludes(site.File) {
		return &Row{}
	}
	site.Module = cmp.Or(site.Module, site.File)
	row := blockRow(site, line)
	row.keep(problem, settings.KeepFor(site, "") != nil)
	u.rows = append(u.rows, row)
	return &u.rows[len(u.rows)-1]
}

func (u *unreached) addMember(m *member) {
	site, line := graph.SiteOf(m.module, m.block), m.block.Range().Start.Line
	plain := slices.IndexFunc(m.site.reaches, func(r *reach) bool { return r.member == m && r.Unit.Role == graph.Plain && !r.Converted })
	problem := graph.Problemf(graph.NoUnit, "No Terragrunt unit reaches this block, so there is nowhere to put a dependency. Add a unit that runs the module, or remove the module if it is dead.")
	// A file that units reach through links is listed with them.
	reached := u.listed[site] || u.linked[site.File] && slices.ContainsFunc(m.site.reaches, func(r *reach) bool { return r.Unit.Role == graph.Terragrunt })
	switch {
	case reached && (plain < 0 || !m.used), m.block.Decls[0].File.Origin == module.Own && u.generators[site.File]:
		return
	case reached:
		problem = graph.Problemf(graph.PlainRoot, "%s reaches this block too, and Terragrunt does not run it, so the block stays for it. Add a terragrunt.hcl there, or keep the lookup.", m.site.reaches[plain].Unit.Dir)
	case legacy(m) != nil:
		problem = &legacyProblem
	case m.module.Broken != nil:
		problem = graph.Unparsable(m.module.Broken)
	case u.doubt(m.site) != nil && u.doubt(m.site).Problem.Code == string(graph.Limit):
		problem = graph.Problemf(graph.Limit, "%s", u.doubt(m.site).Problem.Detail)
	case u.doubt(m.site) != nil && u.doubt(m.site).Problem.Code != graph.NotInspected:
		problem = graph.Unparsable(&u.doubt(m.site).Problem)
	}
	row := u.add(site, line, problem)
	if plain >= 0 && len(m.site.reaches[plain].Lookups) == 1 {
		lookup := m.site.reaches[plain].Lookups[0]
		if row.Location = lookup.Location.String(); lookup.Producer != nil {
			row.Producer = lookup.Producer.Dir
		}
	}
}

func (u *unreached) addUnparsed(m *module.Module, file *module.File) {
	site := config.Site{Module: m.Dir, File: file.Path}
	switch {
	case file.Err != nil && legacyConfig.Match(file.Src):
		u.addWritten(site, file.Src, &legacyProblem)
	case file.Err != nil:
		u.addWritten(site, file.Src, graph.Unparsable(file.Err))
	case file.Shadowed && !slices.ContainsFunc(m.Lookups, func(block *module.Item) bool { return declares(file.File, block.Name) != nil }):
		u.addWritten(site, file.Src, graph.Problemf(graph.NoUnit, "OpenTofu skips this file for the .tofu file of the same name. Make the two agree, or delete one."))
	}
}

var (
	writtenBlock = regexp.MustCompile(`(?m)^[^#/\n]*?\bdata\s+\\?"?` + module.RemoteState + `\\?"?\s+\\?"?([^"\\\s]+)|"` + module.RemoteState + `"\s*:\s*\{\s*"([^"]+)`)
	legacyConfig = regexp.MustCompile(`(?m)^\s*config\s*\{`)
)

// addWritten lists the blocks that only a search of the text can find.
func (u *unreached) addWritten(site config.Site, src []byte, problem *graph.Problem) {
	if !bytes.Contains(src, []byte(module.RemoteState)) {
		return
	}
	for _, match := range writtenBlock.FindAllSubmatchIndex(src, -1) {
		start, end := max(match[2], match[4]), max(match[3], match[5])
		// A name that a template computes was listed under the names that it gives.
		computed := bytes.Contains(src[start:end], []byte("${")) && u.generators[site.File]
		if site.Block = string(src[start:end]); !u.listed[site] && !computed {
			u.add(site, 1+bytes.Count(src[:start], []byte("\n")), problem)
		}
	}
}
