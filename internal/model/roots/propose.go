package roots

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
)

// propose writes the proposals out. Roots whose blocks read the same get one.
func (r *repository) propose(studies []*study) {
	open := slices.DeleteFunc(slices.Clone(studies), func(s *study) bool { return s.proposal == nil })
	nameWorkspaces(open)
	joinEnvironments(open)
	into, paths := r.chooseInto(open), newPathSpeller(open)

	bodies := make([]string, len(open))
	for i, s := range open {
		bodies[i] = s.blockBody(into, paths)
	}
	widen(open, bodies)
	covered := map[string][]string{}
	for i, s := range open {
		covered[bodies[i]] = append(covered[bodies[i]], s.dir)
	}
	blocks := map[string]string{}
	for body, dirs := range covered {
		block := fmt.Sprintf("adopt %s {\n%s}", spell.Quote(r.globOf(dirs)), body)
		blocks[body] = string(hclwrite.Format([]byte(block)))
	}
	for i, s := range open {
		s.left.Config = blocks[bodies[i]]
	}
}

// nameWorkspaces gives environments to the roots that have workspaces and no files for them: the names that their
// code mentions, or else those of the roots that they work with.
func nameWorkspaces(open []*study) {
	known := map[*study][]string{}
	var unnamed []*study
	for _, s := range open {
		if !s.proposal.workspace {
			continue
		}
		known[s] = s.proposal.environments
		if len(known[s]) == 0 && s.block.Environments == nil {
			known[s], unnamed = s.workspaces.named, append(unnamed, s)
		}
	}
	for _, s := range unnamed {
		names := slices.Clone(known[s])
		if len(names) == 0 {
			names = s.borrowedNames(known)
		}
		slices.Sort(names)
		s.proposal.environments = slices.Compact(names)
		s.proposal.elsewhere = s.block.Into == nil
	}
}

// borrowedNames gives the workspaces of the roots that lookups join to this one, or else of most roots beside it.
func (s *study) borrowedNames(known map[*study][]string) []string {
	var names []string
	joined := []*study{s}
	for i := 0; i < len(joined); i++ {
		names = append(names, known[joined[i]]...)
		for _, partner := range joined[i].workspaces.partners {
			if !slices.Contains(joined, partner) {
				joined = append(joined, partner)
			}
		}
	}
	if len(names) > 0 {
		return names
	}
	beside, naming := 0, 0
	for other, theirs := range known {
		if path.Dir(other.dir) == path.Dir(s.dir) {
			beside++
			naming += min(1, len(theirs))
			names = append(names, theirs...)
		}
	}
	if 2*naming < beside {
		return []string{workspacePlaceholder}
	}
	return names
}

// joinEnvironments puts a root that has one environment beside the other units of that environment, if there are any.
func joinEnvironments(open []*study) {
	var apart []string
	for _, s := range open {
		if s.proposal.elsewhere {
			apart = append(apart, s.proposal.environments...)
		}
	}
	for _, s := range open {
		if p := s.proposal; len(p.environments) == 1 && slices.Contains(apart, p.environments[0]) {
			p.elsewhere = s.block.Into == nil
		}
	}
}

// chooseInto gives the template of directories that are free, and that differ for all roots.
func (r *repository) chooseInto(open []*study) string {
	moving := slices.DeleteFunc(slices.Clone(open), func(s *study) bool { return !s.proposal.elsewhere })
	last, names := "${name}", map[string]bool{}
	for _, s := range moving {
		if names[path.Base(s.dir)] || s.dir == "." {
			last = "${root}"
		}
		names[path.Base(s.dir)] = true
	}
	free := func(top string) bool {
		return all(moving, func(s *study) bool {
			return !r.hasCode(top) && all(s.proposal.environments, func(env string) bool {
				return !r.occupied(path.Join(top, env, path.Base(s.dir))) && !r.occupied(path.Join(top, env, s.dir))
			})
		})
	}
	top := "live"
	if !free(top) {
		top = "units"
	}
	if len(moving) == 1 && moving[0].dir == "." {
		return top + "/${env}"
	}
	return top + "/${env}/" + last
}

func (s *study) blockBody(into string, paths pathSpeller) string {
	var lines []string
	add := func(name, value, comment string) {
		if comment != "" {
			value += " # " + comment
		}
		lines = append(lines, name+" = "+value+"\n")
	}
	p := s.proposal
	if len(p.environments) > 0 {
		comment := ""
		if p.workspace && len(s.workspaces.stored) == 0 {
			comment = "compare with `terraform workspace list`"
		}
		add("environments", spell.List(p.environments), comment)
	}
	if p.elsewhere {
		add("into", `"`+into+`"`, "")
	}
	settings, comment := paths.spellAll(s, p.backendFiles), copyFirst(p.backendFiles)
	for _, name := range p.missing {
		settings, comment = append(settings, spell.Quote(name+"="+valuePlaceholder)), "fill in what init is given"
	}
	if len(settings) > 0 {
		add("backend_config", listOf(settings), comment)
	}
	if len(p.varFiles) > 0 {
		add("var_files", listOf(paths.spellAll(s, p.varFiles)), copyFirst(p.varFiles))
	}
	switch {
	case p.workspace && s.workspaces.tagged:
		add("workspace", `"${name}-${env}"`, "the whole name, which is unique in the organization")
	case p.workspace:
		add("workspace", "env", "")
	}
	return strings.Join(lines, "")
}

func copyFirst(families []*family) string {
	for _, f := range families {
		if f.example {
			return "first copy " + path.Base(f.paths()[0]) + " from its example"
		}
	}
	return ""
}

// maxListWidth is the width past which a list has a line for each item.
const maxListWidth = 80

func listOf(items []string) string {
	if line := strings.Join(items, ", "); len(line) <= maxListWidth {
		return "[" + line + "]"
	}
	return "[\n" + strings.Join(items, ",\n") + ",\n]"
}

// pathSpeller spells the paths of families as templates. It holds, for each template that takes a part from the
// root's path, the literal ones that it stands for.
type pathSpeller map[string]map[string]bool

func newPathSpeller(open []*study) pathSpeller {
	paths := pathSpeller{}
	for _, s := range open {
		for _, f := range slices.Concat(s.proposal.backendFiles, s.proposal.varFiles) {
			literal, general := s.templatesOf(f)
			if paths[general] == nil {
				paths[general] = map[string]bool{}
			}
			paths[general][literal] = true
		}
	}
	return paths
}

// spellAll uses a general template only where that lets one block serve more roots.
func (p pathSpeller) spellAll(s *study, families []*family) []string {
	var quoted []string
	for _, f := range families {
		template, general := s.templatesOf(f)
		if len(p[general]) > 1 {
			template = general
		}
		quoted = append(quoted, `"`+template+`"`)
	}
	return quoted
}

// templatesOf gives two spellings of a family's path. For the root shared/eu/vpc, they may be
//
//	shared/config/backend.tfvars
//	${split("/", root)[0]}/config/backend.tfvars
func (s *study) templatesOf(f *family) (literal, general string) {
	marks := strings.NewReplacer(envMark, "${env}", nameMark, "${name}")
	spelled := func(text string) string {
		var parts []string
		for _, part := range splitAtMarks(text, -1) {
			if part[0] != envMark[0] {
				part = spell.Quote(part)
				part = part[1 : len(part)-1]
			}
			parts = append(parts, marks.Replace(part))
		}
		return strings.Join(parts, "")
	}
	if f.own && s.dir != "." {
		literal = "${root}/" + spelled(f.pattern)
		return literal, literal
	}
	literal = spelled(path.Join(f.base, f.pattern))
	// The deepest part of the root's path that the file's has too: its base, or the name of its environment.
	rootParts, parts := strings.Split(s.dir, "/"), strings.Split(literal, "/")
	for i, part := range slices.Backward(parts) {
		stem, ending, _ := strings.Cut(part, ".")
		if at := slices.Index(rootParts, stem); at >= 0 {
			parts[i] = strings.TrimSuffix(fmt.Sprintf(`${split("/", root)[%d]}.%s`, at, ending), ".")
			break
		}
	}
	return literal, strings.Join(parts, "/")
}

var splitAtMarks = regexp.MustCompile(`\x00.|[^\x00]+`).FindAllString
