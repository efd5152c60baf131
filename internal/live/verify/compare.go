package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfrewire/tfrewire/internal/model/module"
)

const (
	actionAbsent  = "absent"
	actionNone    = "no-op"
	actionUpdate  = "update"
	actionReplace = "replace"
)

// planned is what one plan does to one resource or output.
type planned struct {
	action        string
	before, after leaves
	// unknown and sensitive are paths of after, wasSensitive those of before.
	unknown, sensitive, wasSensitive []string
	// facts are what else must agree, by a name in parentheses.
	facts leaves
	// forcing are the paths that force a replacement.
	forcing []string
}

func plannedOf(change *tfjson.Change) planned {
	p := planned{
		action:       actionOf(change.Actions),
		before:       flatten(change.Before),
		after:        flatten(change.After),
		facts:        leaves{},
		unknown:      marked(change.AfterUnknown),
		sensitive:    marked(change.AfterSensitive),
		wasSensitive: marked(change.BeforeSensitive),
	}
	for _, path := range p.unknown {
		p.after[path] = noteUnknown
	}
	for _, steps := range change.ReplacePaths {
		path := ""
		list, _ := steps.([]any)
		for _, key := range list {
			path += step(key)
		}
		p.forcing = append(p.forcing, path)
	}
	slices.Sort(p.forcing)
	if change.Importing != nil {
		p.facts["(import)"] = encode(change.Importing.ID)
	}
	return p
}

func actionOf(actions tfjson.Actions) string {
	if actions.DestroyBeforeCreate() {
		return actionReplace
	}
	words := make([]string, len(actions))
	for i, action := range actions {
		words[i] = string(action)
	}
	return strings.Join(words, " then ")
}

// changes gives a plan by address, without the lookups that a conversion removes.
func (d *document) changes() map[string]planned {
	all := map[string]planned{}
	for _, resource := range d.ResourceChanges {
		if resource.Change == nil || resource.Mode == tfjson.DataResourceMode &&
			(resource.Type == module.RemoteState || !resource.Change.Actions.Read()) {
			continue
		}
		address, p := resource.Address, plannedOf(resource.Change)
		if resource.DeposedKey != "" {
			address += " (deposed " + resource.DeposedKey + ")"
		}
		if resource.PreviousAddress != "" {
			p.facts["(moved from)"] = resource.PreviousAddress
		}
		all[address] = p
	}
	for name, change := range d.OutputChanges {
		p := plannedOf(change)
		// JSON shows a list, a set and a tuple alike.
		if kind := d.PlannedValues.Outputs[name].Type; kind != nil && len(p.unknown) == 0 {
			p.facts[factType] = encode(kind)
		}
		// A null output is not stored, so one that is null on both sides of a plan does not exist.
		if change.Before != nil || change.After != nil || len(p.unknown) > 0 {
			all["output."+name] = p
		}
	}
	return all
}

const factType = "(type)"

// compare sets the verdict from two complete plans.
func (u *Unit) compare(basePlan, headPlan *document, hidden secrets) {
	u.compareChanges(basePlan, headPlan.changes(), hidden)
}

func (u *Unit) compareChanges(basePlan *document, now map[string]planned, hidden secrets) {
	before := basePlan.changes()
	for _, address := range union(before, now) {
		base, head := before[address], now[address]
		base.action, head.action = cmp.Or(base.action, actionAbsent), cmp.Or(head.action, actionAbsent)
		switch paths := differing(base, head); {
		case len(paths) > 0 || !alike(base, head):
			explanation := hidden.explain(base, head, paths)
			u.Differences = append(u.Differences, Difference{address, base.action, head.action, explanation})
		case base.action == actionNone || base.action == "read":
		case basePlan.sawCopy && base.changesNothingKnown():
			u.PathBound++
		default:
			u.Pending++
			u.PendingChanges = append(u.PendingChanges, PendingChange{hidden.scrubKeys(address), base.action})
		}
	}
	u.Status = Same
	if len(u.Differences) > 0 {
		u.Status = Different
	}
}

func union[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func alike(base, head planned) bool {
	return base.action == head.action && maps.Equal(base.facts, head.facts) &&
		slices.Equal(base.forcing, head.forcing) &&
		(base.action == actionNone || slices.Equal(base.sensitive, head.sensitive))
}

// differing lists the paths whose planned values differ. One that neither plan changes is left out, since a
// refresh may read it differently a minute later, unless it is the id and so tells of another object.
func differing(base, head planned) []string {
	paths := slices.DeleteFunc(union(base.after, head.after), func(path string) bool {
		return base.after.at(path) == head.after.at(path) ||
			!base.touches(path) && !head.touches(path) && path != ".id" && !base.isOutput()
	})
	if len(paths) == 0 && base.action == head.action && base.before.at(".id") != head.before.at(".id") {
		return []string{".id"}
	}
	return paths
}

func (p planned) touches(path string) bool { return p.before.at(path) != p.after.at(path) }

func (p planned) isOutput() bool { return p.facts[factType] != "" }

// changesNothingKnown holds for a change that is left over once the copy's path is read as the checkout's.
func (p planned) changesNothingKnown() bool {
	return !slices.ContainsFunc(union(p.before, p.after), func(path string) bool {
		return p.touches(path) && !slices.ContainsFunc(p.unknown, func(top string) bool { return below(top, path) })
	})
}
