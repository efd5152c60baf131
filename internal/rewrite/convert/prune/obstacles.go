package prune

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// obstacleTo ends the sentence "It is unused, but ...". It gives "" for a declaration that can go.
func (s *search) obstacleTo(d Declaration) string {
	switch {
	case source.Mounted(d.Dir):
		return "its module belongs to another repository, whose callers cannot be seen"
	case s.graph.Options.Config.IsPublic(d.Dir):
		return "the config says that other repositories call " + d.Dir
	}
	why := cmp.Or(s.held[d], s.refusalOf(d.Dir), s.codeObstacle(d), s.doubtAbout(d), s.testOf(d))
	if why == "" && d.kind() == "var" {
		return s.runObstacle(d)
	}
	return why
}

func (s *search) refusalOf(dir string) string {
	found := s.refused[dir]
	for _, u := range s.runners[dir] {
		found = cmp.Or(found, s.refused[u.Dir])
	}
	if found == "" {
		return ""
	}
	return "removing it failed the check of the planned change. " + found
}

// actingSources are the data sources that may be there for what they do.
var actingSources = []string{"external", "http", "archive_file"}

func (s *search) codeObstacle(d Declaration) string {
	for _, m := range s.modules.Variants(d.Dir) {
		if m.Broken != nil {
			return m.Broken.File + " does not parse"
		}
	}
	for _, p := range s.placesOf(d) {
		readsLookup := slices.ContainsFunc(syntax.RefsIn(p.code), func(ref *syntax.Ref) bool {
			return ref.Is("data", module.RemoteState)
		})
		switch {
		case p.file.JSON || p.file.Origin == module.Generated || !emit.MayEdit(s.graph, p.file.Path):
			return p.file.Path + " would have to change, and is JSON, generated, excluded or not committed"
		case d.kind() == "module" && s.modules.Linked(p.file.Path):
			return "several modules share the call that passes it, in " + p.file.Path
		case readsLookup:
			return "its value comes from a lookup that stays, in " + p.file.Path
		case d.kind() != "data":
		case slices.Contains(actingSources, d.names()[1]) || len(syntax.Blocks(p.block.Body, "lifecycle")) > 0:
			return "it does or checks something when it is read"
		}
	}
	return ""
}

// doubtAbout finds what cannot be seen, and may read or set a declaration.
func (s *search) doubtAbout(d Declaration) string {
	names := d.names()
	for _, doubt := range s.graph.Doubts() {
		reads := doubt.Module == d.Dir && doubt.MayName(names[len(names)-2], d.name())
		sets := d.kind() == "var" && (doubt.MayUse(d.Dir) || doubt.Module == d.Dir && doubt.MaySet(d.name()))
		if reads || sets {
			return fmt.Sprintf("%s may use it. %s", doubt.Place(), doubt.Cause)
		}
	}
	return ""
}

// testOf finds a test that names a declaration. One that only sets a variable is pruned with it.
func (s *search) testOf(d Declaration) string {
	tested := []string{d.Dir}
	if d.kind() == "data" {
		// override_data { target = module.app.data.aws_region.this }
		tested = s.graph.Above(d.Dir)
	}
	for _, file := range s.tests {
		if !slices.ContainsFunc(file.Modules(), func(dir string) bool { return slices.Contains(tested, dir) }) {
			continue
		}
		overrides := d.kind() == "data" && bytes.Contains(file.Src, []byte(d.Address))
		if overrides || file.JSON || len(file.RefsTo(d.names()...)) > 0 {
			return "the test " + file.Path + " may read it"
		}
	}
	return ""
}

// runObstacle finds a run of a variable's module whose command line cannot be edited.
func (s *search) runObstacle(d Declaration) string {
	for _, u := range s.runners[d.Dir] {
		given := slices.ContainsFunc(s.graph.Options.VarFlags, func(flag string) bool {
			return strings.HasPrefix(flag, "-var="+d.name()+"=")
		})
		switch {
		case u.Role == graph.Plain || u.Adopted():
			return u.Dir + " may be run without Terragrunt, and with a -var that Terraform would then reject"
		case u.Broken != nil:
			return u.Broken.File + " does not parse"
		case given:
			return "it is given with --var, which Terraform would then reject"
		case s.flagged[d.name()] != "":
			return s.flagged[d.name()] + " passes a -var of that name, which Terraform would then reject"
		}
	}
	return ""
}
