package references

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// TeachAtlantis adds a step that tells Atlantis's projects of the dependencies which their units have gained since
// before, where they list any. The warnings say what is left to a person.
func TeachAtlantis(d *draft.Draft, before *graph.Graph) (diag.List, error) {
	after := d.Graph()
	if after == before {
		return nil, nil
	}
	rewritten, warnings, err := editAtlantis(after.Tree, func(a *atlantis) {
		watches := a.watchedInProducers(before)
		for _, project := range a.projects {
			if producers := gained(before, after, dirOf(project)); len(producers) > 0 {
				a.dependOn(project, producers)
				a.watch(project, producers, watches)
				a.checkOrder(project, producers)
			}
		}
	})
	if err != nil || len(rewritten) == 0 {
		return warnings, err
	}
	var expect compare.Expect
	for name, data := range rewritten {
		d.Write(name, data)
		expect.Files = append(expect.Files, name)
	}
	return warnings, d.Step(draft.Message{
		Kind:  plan.References,
		Title: "Tell Atlantis of the new dependencies",
		Body:  "Its projects list what they depend on, and their units have gained\ndependency blocks.",
	}, expect)
}

// gained lists the producers on which the unit in dir has a new dependency block.
func gained(before, after *graph.Graph, dir string) []string {
	was, is := before.Unit(dir), after.Unit(dir)
	if was == nil || is == nil {
		return nil
	}
	var producers []string
	for _, added := range is.Dependencies {
		if !slices.ContainsFunc(was.Dependencies, func(old unit.Dependency) bool { return old.Dir == added.Dir }) {
			producers = append(producers, added.Dir)
		}
	}
	slices.Sort(producers)
	return slices.Compact(producers)
}

// projectIn gives the project of a producer that serves a reader: its only one, or that of the same workspace.
func (a *atlantis) projectIn(dir string, reader *yaml.Node) *yaml.Node {
	found := slices.DeleteFunc(slices.Clone(a.projects), func(project *yaml.Node) bool { return dirOf(project) != dir })
	for _, project := range found {
		if len(found) == 1 || member(project, "workspace").Value == member(reader, "workspace").Value {
			return project
		}
	}
	return nil
}

func dependsOn(project *yaml.Node) *yaml.Node { return member(project, "depends_on") }

func (a *atlantis) dependOn(project *yaml.Node, producers []string) {
	if !slices.ContainsFunc(a.projects, func(other *yaml.Node) bool { return dependsOn(other).Kind != 0 }) {
		return
	}
	var names []string
	for _, dir := range producers {
		producer := a.projectIn(dir, project)
		if producer == nil {
			continue
		}
		if name := member(producer, "name").Value; name == "" {
			a.leave(project, "Give the project of "+dir+" a name, and add that to depends_on.")
		} else if !slices.Contains(texts(dependsOn(project)), name) {
			names = append(names, name)
		}
	}
	a.extend(project, dependsOn, "depends_on", names)
}

// watchedInProducers gives the glob by which some project watches another unit, from that unit's directory. For
// ../vpc/terragrunt.hcl that is terragrunt.hcl. It gives "" if none does.
func (a *atlantis) watchedInProducers(g *graph.Graph) string {
	for _, project := range a.projects {
		for _, glob := range texts(watchedBy(project)) {
			if strings.HasPrefix(glob, "!") {
				continue
			}
			target := path.Join(dirOf(project), glob)
			for dir := path.Dir(target); dir != "." && dir != "/"; dir = path.Dir(dir) {
				if g.Unit(dir) != nil && !tree.Within(dir, dirOf(project)) {
					return tree.Rel(dir, target)
				}
			}
		}
	}
	return ""
}

func (a *atlantis) watch(project *yaml.Node, producers []string, inside string) {
	if inside == "" || watchedBy(project).Kind == 0 {
		return
	}
	var globs []string
	for _, dir := range producers {
		covers := func(glob string) bool {
			own := path.Join(dirOf(project), glob)
			return own == path.Join(dir, inside) || matchesOrHolds(own, path.Join(dir, "terragrunt.hcl"))
		}
		if !slices.ContainsFunc(texts(watchedBy(project)), covers) {
			globs = append(globs, path.Join(tree.Rel(dirOf(project), dir), inside))
		}
	}
	a.extend(project, watchedBy, "when_modified", globs)
}

// extend adds to a list that is the project's alone.
func (a *atlantis) extend(project *yaml.Node, listOf func(*yaml.Node) *yaml.Node, key string, values []string) {
	if len(values) == 0 {
		return
	}
	list := listOf(project)
	shared := slices.ContainsFunc(a.projects, func(other *yaml.Node) bool {
		return other != project && listOf(other) == list
	})
	if list.Kind != yaml.SequenceNode || shared || !a.add(list, values) {
		a.leave(project, "It has no "+key+" list of its own. Give it one, with "+strings.Join(values, ", ")+".")
	}
}

// checkOrder edits nothing: a higher group for one project can need one for all that come after it.
func (a *atlantis) checkOrder(project *yaml.Node, producers []string) {
	const key = "execution_order_group"
	if !slices.ContainsFunc(a.projects, func(other *yaml.Node) bool { return member(other, key).Kind != 0 }) {
		return
	}
	// A project with no group is in group 0.
	own, _ := strconv.Atoi(member(project, key).Value)
	for _, dir := range producers {
		if producer := a.projectIn(dir, project); producer != nil {
			if group, _ := strconv.Atoi(member(producer, key).Value); group >= own {
				a.leave(project, "Raise its "+key+" above "+strconv.Itoa(group)+", which is that of "+dir+
					". tfrewire does not edit groups.")
			}
		}
	}
}

func (a *atlantis) leave(project *yaml.Node, remedy string) {
	a.warn(project, "An Atlantis project does not know of a new dependency",
		"The unit "+dirOf(project)+" has gained a dependency block. "+remedy)
}
