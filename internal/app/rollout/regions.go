package rollout

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// countRegions notes the environment's regions, and how many of its units are not in that of their directory.
func (p *Progress) countRegions(g *graph.Graph, units []*graph.Unit) {
	p.Regions = append([]region.Presence{}, region.In(g, p.Dir)...)
	mismatched := map[string]bool{}
	for _, finding := range region.Mismatches(g, units) {
		if finding.Severity == diag.Error {
			mismatched[finding.Unit] = true
		}
	}
	p.Mismatched = len(mismatched)
}

// AddRegion gives the arguments of the command that adds a missing region to an environment.
func AddRegion(e Environment, regions []region.Presence, name string) []string {
	present := slices.DeleteFunc(slices.Clone(regions), func(r region.Presence) bool { return r.Units == 0 })
	if len(present) == 0 {
		// The environment is flat, so there is no region to copy from.
		return []string{"relocate", "--env", e.Name}
	}
	command := []string{"region", "add", "--env", e.Name, "--region", name, "--copy", "**"}
	if len(present) > 1 {
		command = append(command, "--from", present[0].Name)
	}
	return command
}

// missingRegions tells of each listed region that an environment lacks after its turn. A rollout adds none, since a
// person chooses what to copy.
func missingRegions(g *graph.Graph, e Environment) diag.List {
	var notes diag.List
	regions := region.In(g, e.Dir)
	for _, name := range region.Missing(regions) {
		command := append([]string{"tfrewire"}, AddRegion(e, regions, name)...)
		notes = append(notes, diag.Warnf("region-missing", e.Name+" has no unit in "+name,
			"The config lists that region. Choose the units to copy, or take them all: %s",
			words.Command(command...)).With(diag.Note))
	}
	return notes
}
