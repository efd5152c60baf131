package region

import (
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region/global"
)

// globalModule matches the public modules that make global resources alone.
var globalModule = regexp.MustCompile(`terraform-aws-modules/(terraform-aws-)?(iam|cloudfront)\b`)

// OnlyGlobal gives those of the units that make global resources and no regional one, each with the types that it
// makes. It leaves out a unit with code that cannot be read.
func OnlyGlobal(g *graph.Graph, units []*graph.Unit) map[*graph.Unit][]string {
	found := map[*graph.Unit][]string{}
	evaluator := newEvaluator(g)
	for _, u := range units {
		if !isLive(u) || !mayBeGlobal(u) {
			continue
		}
		if types := evaluator.of(u).globalTypes(); len(types) > 0 {
			found[u] = types
		}
	}
	return found
}

// mayBeGlobal rules out most units with no evaluation: one regional resource that always exists is enough.
func mayBeGlobal(u *graph.Unit) bool {
	if !u.Inspected() {
		return globalModule.MatchString(u.Source.Text)
	}
	for _, item := range u.Module.Resources() {
		block := item.Decls[0].Block
		if block.Type == "resource" && !item.Repeated() && !item.Switched() && isRegional(block.Labels[0]) {
			return false
		}
	}
	return u.Module.Broken == nil
}

// isRegional is also true of a type that is not known.
func isRegional(resourceType string) bool {
	return !global.Is(resourceType) && !global.InNoCloud(resourceType)
}

// globalTypes gives nil for a unit that makes, or may make, anything regional.
func (e *evaluation) globalTypes() []string {
	var types []string
	if !e.unit.Inspected() {
		types = append(types, globalModule.FindString(e.unit.Source.Text))
	}
	contents := e.contents()
	for _, closed := range contents.closed {
		source := closed.call.Source("source")
		if !globalModule.MatchString(source) {
			return nil
		}
		types = append(types, globalModule.FindString(source))
	}
	for _, r := range contents.resources {
		switch {
		case r.data || global.InNoCloud(r.kind):
		case isRegional(r.kind):
			return nil
		default:
			types = append(types, r.kind)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}
