package convert

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// unreached lists the blocks that no unit accounts for.
type unreached struct {
	index  *index
	listed map[config.Site]bool
	// generators marks the files from which units generate blocks.
	generators map[string]bool
	rows       []Row
	plainRoots func() []roots.Root
}

func (x *index) unreachedRows(listed map[config.Site]bool) []Row {
	u := &unreached{index: x, listed: listed, generators: map[string]bool{}}
	u.plainRoots = sync.OnceValue(func() []roots.Root { return x.graph.PlainRoots(x.graph.Options.Config) })
	for _, r := range x.reaches {
		if file := r.Block.Decls[0].File; file.Origin == module.Generated {
			u.generators[file.Path] = true
		}
	}
	for _, s := range x.sites {
		for _, m := range s.members {
			u.addMember(m)
		}
	}
	for _, dir := range x.modules.Dirs() {
		for _, m := range x.modules.Variants(dir) {
			for _, file := range m.Files {
				u.addUnparsed(m, file)
			}
		}
	}
	for _, file := range x.graph.Tree.Files(".") {
		if slices.Contains([]string{".hcl", ".tftpl", ".tpl", ".tmpl"}, path.Ext(file)) {
			src, _ := x.graph.Tree.Read(file)
			u.addWritten(config.Site{File: file}, src, graph.Problemf(NoUnit,
				"No unit generates this block. Remove it if it is dead, or repair the unit that should."))
		}
	}
	return u.rows
}

func (u *unreached) add(site config.Site, line int, problem *graph.Problem) *Row {
	settings := u.index.graph.Options.Config
	u.listed[site], u.listed[config.Site{File: site.File, Block: site.Block}] = true, true
	if source.Mounted(site.File) || !u.index.options.Scope.HasFile(site.File) || settings.Excludes(site.File) {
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
	plain := slices.IndexFunc(m.site.reaches, func(r *reach) bool {
		return r.member == m && r.Unit.Role == graph.Plain && !r.Converted && !u.index.movesToExample(r)
	})
	var problem *graph.Problem
	accepted := false
	// A file that units reach through links is listed with them.
	reached := u.listed[site] ||
		u.index.modules.Linked(site.File) &&
			slices.ContainsFunc(m.site.reaches, func(r *reach) bool { return r.Unit.Role == graph.Terragrunt })
	caller := u.index.unseenCaller(m.site)
	switch {
	case reached && (plain < 0 || !m.used), m.block.Decls[0].File.Origin == module.Own && u.generators[site.File]:
		return
	case reached:
		problem = graph.Problemf(PlainRoot,
			"%s reaches this block too, and Terragrunt does not run it, so the block stays for it. "+
				"Make it a unit with tfrewire adopt, or keep the lookup.", m.site.reaches[plain].Unit.Dir)
	case legacy(m) != nil:
		problem = &legacyProblem
	case m.module.Broken != nil:
		problem = graph.Unparsable(m.module.Broken)
	case caller != nil:
		problem = unseen(caller, "and no unit that can be followed reaches the block")
	default:
		problem, accepted = u.index.noUnitProblem(m)
	}
	row := u.add(site, line, problem)
	if accepted {
		row.keep(problem, true)
	}
	if plain < 0 {
		return
	}
	if r := m.site.reaches[plain]; len(r.Lookups) == 1 && u.runsAsItStands(r.Unit.Dir) {
		// The row stands for the block, whichever root reaches it.
		address := row.Address
		row.locate(r.Lookups[0])
		row.Address = address
	}
}

func (u *unreached) addUnparsed(m *module.Module, file *module.File) {
	site := config.Site{Module: m.Dir, File: file.Path}
	switch {
	case file.Err != nil && legacyConfig.Match(file.Src):
		u.addWritten(site, file.Src, &legacyProblem)
	case file.Err != nil:
		u.addWritten(site, file.Src, graph.Unparsable(file.Err))
	case file.Shadowed && !slices.ContainsFunc(m.Lookups, func(block *module.Item) bool {
		return declares(file.File, block.Name) != nil
	}):
		u.addWritten(site, file.Src, graph.Problemf(NoUnit,
			"OpenTofu skips this file for the .tofu file of the same name. Make the two agree, or delete one."))
	}
}

var (
	writtenBlock = regexp.MustCompile(`(?m)^[^#/\n]*?\bdata\s+\\?"?` + module.RemoteState + `\\?"?\s+\\?"?([^"\\\s]+)` +
		`|"` + module.RemoteState + `"\s*:\s*\{\s*"([^"]+)`)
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
		site.Block = string(src[start:end])
		if !u.listed[site] && !computed {
			u.add(site, 1+bytes.Count(src[:start], []byte("\n")), problem)
		}
	}
}
