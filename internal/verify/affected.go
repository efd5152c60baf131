package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/typefile"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// affected marks the pairs whose plans the change could tell apart.
func (c *change) affected(pairs []*pair) map[*pair]bool {
	known := newInputs()
	for _, on := range c.sides() {
		for _, u := range on.graph.Units {
			known.merge(on.inputsOf(u))
		}
	}
	// A file such as .terraform-version has no reader in the code, so any unit may be one.
	c.unclaimed = slices.DeleteFunc(slices.Clone(c.paths), func(name string) bool { return known.covers(name) || isCode(name) || isInert(name) })
	marked := map[*pair]bool{}
	for _, p := range pairs {
		marked[p] = !p.complete() || p.moved() || len(c.reaching(c.inputsOf(p))) > 0 || c.relocatedDependency(p.head)
	}
	return marked
}

func (c *change) sides() []*side { return []*side{c.base, c.head} }

// inputsOf gives what the two plans of a pair read.
func (c *change) inputsOf(p *pair) *inputs {
	all := c.base.inputsWithDependencies(p.base)
	all.merge(c.head.inputsWithDependencies(p.head))
	return all
}

// inputsWithDependencies adds to a unit's own inputs the configurations of all that it depends on.
func (s *side) inputsWithDependencies(u *graph.Unit) *inputs {
	all := newInputs()
	all.merge(s.inputsOf(u))
	for _, dependency := range s.dependencies(u) {
		all.merge(s.inputsOf(dependency).config)
	}
	for _, edge := range s.edgesOf(u) {
		// The unit that it names may exist on the other side only.
		all.paths[path.Join(edge.To, "terragrunt.hcl")] = true
	}
	if slices.ContainsFunc(u.Dependencies, func(d unit.Dependency) bool { return d.Dir == "" && !d.Disabled }) {
		all.doubt = anyFile
	}
	return all
}

// dependencies lists the units whose configuration Terragrunt evaluates for u, directly or not.
func (s *side) dependencies(u *graph.Unit) []*graph.Unit {
	found, seen := []*graph.Unit{u}, map[*graph.Unit]bool{u: true, nil: true}
	for i := 0; i < len(found); i++ {
		for _, edge := range s.edgesOf(found[i]) {
			if to := s.graph.Unit(edge.To); !seen[to] && edge.Kind != "dependencies" {
				found, seen[to] = append(found, to), true
			}
		}
	}
	return found[1:]
}

func (s *side) edgesOf(u *graph.Unit) []unit.Edge { return s.edges.Get(u, u.Edges) }

// relocatedDependency catches a producer whose state changed place through its module alone.
func (c *change) relocatedDependency(u *graph.Unit) bool {
	return slices.ContainsFunc(c.head.dependencies(u), func(now *graph.Unit) bool {
		former := c.base.graph.Unit(now.Dir)
		return former == nil || former.Location != now.Location
	})
}

// reaching lists the changed paths that these inputs include, or may.
func (c *change) reaching(in *inputs) []string {
	found := slices.Clone(c.unclaimed)
	for _, name := range c.paths {
		if in.covers(name) || in.doubt == anyFile && !isInert(name) || in.doubt == anyData && !isCode(name) && !isInert(name) {
			found = append(found, name)
		}
	}
	return found
}

// isCode picks the files whose readers evaluation finds.
func isCode(name string) bool {
	base := path.Base(name)
	return module.IsCode(base) || slices.Contains(unit.FileNames, base) || base == ".terraform.lock.hcl"
}

// isInert picks the files that no plan reads, unless the code names them or they lie in its directory.
func isInert(name string) bool {
	base := path.Base(name)
	return path.Ext(base) == ".md" || strings.HasPrefix(name, ".github/") ||
		slices.Contains([]string{typefile.Name, config.FileName, ".gitignore", ".gitlab-ci.yml", ".pre-commit-config.yaml", "CODEOWNERS", "LICENSE"}, base)
}
