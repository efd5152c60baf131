package references

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// atlantis is a file of Atlantis's projects.
type atlantis struct {
	*yamlFile
	name     string
	projects []*yaml.Node
	warnings diag.List
}

// editAtlantis gives the new content of each file of projects that change edits.
func editAtlantis(files *tree.Tree, change func(*atlantis)) (map[string][]byte, diag.List, error) {
	rewritten := map[string][]byte{}
	var warnings diag.List
	for _, name := range []string{"atlantis.yaml", "atlantis.yml"} {
		src, missing := files.Read(name)
		if missing != nil || !files.Writable(name) {
			continue
		}
		y, err := parseYAML(src)
		if err != nil || len(y.documents) == 0 {
			warnings = append(warnings, diag.Warnf("atlantis", "Cannot read the Atlantis projects",
				"The file is not valid YAML, so its projects were left as they are. Change them by hand.",
			).In(name, 0))
			continue
		}
		a := &atlantis{yamlFile: y, name: name, projects: member(y.documents[0], "projects").Content}
		change(a)
		warnings = append(warnings, a.warnings...)
		if len(y.edits) == 0 {
			continue
		}
		if rewritten[name], err = y.bytes(); err != nil {
			return nil, nil, err
		}
	}
	return rewritten, warnings, nil
}

func dirOf(project *yaml.Node) string { return path.Clean(member(project, "dir").Value) }

func watchedBy(project *yaml.Node) *yaml.Node {
	return member(member(project, "autoplan"), "when_modified")
}

// MoveAtlantis moves the projects' directories, and has their globs match what they did. files is the tree before the
// move, and paths gives the new paths of directories, of which the longest match wins.
func MoveAtlantis(files *tree.Tree, paths map[string]string) (map[string][]byte, diag.List, error) {
	return editAtlantis(files, func(a *atlantis) {
		var all []file
		for _, name := range files.Files(".") {
			all = append(all, file{name, tree.Translate(paths, name)})
		}
		a.follow(newMoves(all, paths))
	})
}

// need is what the projects that share a scalar, through an alias, each want in its place.
type need struct {
	// list is nil for a dir.
	list, scalar *yaml.Node
	values       [][]string
}

func (a *atlantis) follow(m *moves) {
	var needs []*need
	byScalar := map[*yaml.Node]*need{}
	want := func(list, scalar *yaml.Node, values []string) {
		if byScalar[scalar] == nil {
			byScalar[scalar] = &need{list: list, scalar: scalar}
			needs = append(needs, byScalar[scalar])
		}
		n := byScalar[scalar]
		if !slices.ContainsFunc(n.values, func(other []string) bool { return slices.Equal(other, values) }) {
			n.values = append(n.values, values)
		}
	}
	for _, project := range a.projects {
		written, dir := member(project, "dir"), dirOf(project)
		var spellings []string
		for _, moved := range m.respell(dir, nil, isProject) {
			spellings = append(spellings, strings.Replace(written.Value, dir, moved, 1))
		}
		want(nil, written, spellings)
		for _, each := range m.projectDirs(dir) {
			for _, glob := range watchedBy(project).Content {
				want(watchedBy(project), resolved(glob), m.watched(each, resolved(glob).Value))
			}
		}
	}
	for _, n := range needs {
		a.meet(n)
	}
}

func (a *atlantis) meet(n *need) {
	values := n.values[0]
	switch {
	case len(n.values) > 1:
		a.warn(n.scalar, "Atlantis projects share a path that now differs",
			"Its projects need "+strings.Join(slices.Concat(n.values...), " and ")+
				". Give the moved ones a list of their own.")
	case len(values) == 1 && values[0] == n.scalar.Value:
	case n.list == nil && len(values) > 1:
		a.warn(n.scalar, "An Atlantis project now needs several directories",
			"No one glob matches what "+n.scalar.Value+" did. Give each of these a project: "+
				strings.Join(values, ", ")+".")
	case !a.replace(n.scalar, values[0]) || !a.addAfter(n.list, n.scalar, values[1:]):
		a.warn(n.scalar, "Cannot change an Atlantis path", "Replace it with "+strings.Join(values, " and ")+".")
	}
}

func (a *atlantis) warn(where *yaml.Node, summary, detail string) {
	a.warnings = append(a.warnings, diag.Warnf("atlantis", summary, "%s", detail).In(a.name, where.Line))
}

// isProject reports whether a file makes its directory one of those that a project's dir stands for.
func isProject(glob, name string) bool {
	return matchesFile(glob, path.Dir(name)) && (path.Ext(name) == ".tf" || path.Base(name) == "terragrunt.hcl")
}

// projectDirs lists the directories that a project's dir stood for before the move.
func (m *moves) projectDirs(dir string) []string {
	if !strings.ContainsAny(dir, "*?[") {
		return []string{dir}
	}
	var dirs []string
	for _, f := range m.files {
		if isProject(dir, f.from) {
			dirs = append(dirs, path.Dir(f.from))
		}
	}
	return slices.Compact(dirs)
}

// watched respells a glob that starts from a project's directory.
func (m *moves) watched(dir, glob string) []string {
	pattern, _ := strings.CutPrefix(glob, "!")
	before, unchanged := path.Join(dir, pattern), path.Join(m.path(dir), pattern)
	matched, differs := false, false
	oldStart, newStart := fixedStart(before), fixedStart(unchanged)
	for _, f := range m.files {
		if !strings.HasPrefix(f.from, oldStart) && !strings.HasPrefix(f.to, newStart) {
			continue
		}
		was := matchesOrHolds(before, f.from)
		matched, differs = matched || was, differs || was != matchesOrHolds(unchanged, f.to)
	}
	// ../*/terragrunt.hcl is still right where a unit's neighbours move with it.
	if matched && !differs {
		return []string{glob}
	}
	var globs []string
	for _, moved := range m.respell(before, nil, matchesOrHolds) {
		if moved == unchanged {
			globs = append(globs, glob)
		} else {
			globs = append(globs, strings.TrimSuffix(glob, pattern)+tree.Rel(m.path(dir), moved))
		}
	}
	return globs
}
