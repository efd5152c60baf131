package repair

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Permanent is a repair that keeps a value for good.
type Permanent struct {
	// Name is that of the value, and File the old path of the file that holds the repair.
	Name, File string
	// IsKey marks a state key, and IsBackend any part of where a state is. Nobody can accept a change of those.
	IsKey, IsBackend bool
}

// usesKeptBy lists what a patch keeps for good. It is empty for a patch that respells a path, or reads a pin.
func (f *file) usesKeptBy(change patch) []use {
	if change.note != NoteKept(f.move) {
		return nil
	}
	where := hcl.Range{Start: hcl.Pos{Byte: change.Start}, End: hcl.Pos{Byte: change.End}}
	return slices.DeleteFunc(usesAt(f, where), func(u use) bool { return u.purpose == forPath })
}

// withoutAccepted leaves out the permanent repairs of the values that may follow the move. Where such a repair is in
// a local, the local's other uses are then repaired where they stand.
func (f *file) withoutAccepted(changes patches) patches {
	if len(f.options.Accepted) == 0 {
		return changes
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change patch) bool {
		spared := false
		for _, u := range f.usesKeptBy(change) {
			if u.purpose == forValue && f.options.Accepted.Has(u.name) {
				f.spared = append(f.spared, u.name)
				spared = true
			}
		}
		// A patch that also reads a pin must stay, or the state key would change.
		return spared && len(change.tables) == 0
	})
}

// permanent lists the repairs of a file that keep a value for good.
func (f *file) permanent(found repairs) []Permanent {
	var all []Permanent
	for _, changes := range found {
		for _, change := range changes {
			for _, u := range f.usesKeptBy(change) {
				all = append(all, Permanent{
					Name: u.name, File: f.Path, IsKey: u.purpose == forKey, IsBackend: u.purpose != forValue,
				})
			}
		}
	}
	return all
}

// mayPin reports whether a pin may stand for a part of a state key. If not, the part is kept for good.
func (g goal) mayPin(expr hclsyntax.Expression, changes patches) bool {
	return g.role.pin && g.file.options.PinAnyKey || g.followsUnit(expr, changes)
}

// onlyKeysChange reports whether nothing but state keys would see a local follow the move:
//
//	locals { where = regex("^(?P<env>[^/]+)/(?P<rest>.+)$", path_relative_to_include()) }
//	remote_state { config = { key = "${local.where.env}/${local.where.rest}/terraform.tfstate" } }
//	inputs = { env = local.where.env }
func (f *file) onlyKeysChange(attr *hclsyntax.Attribute) bool {
	if !f.options.PinAnyKey {
		return false
	}
	changed := map[string]bool{}
	for _, v := range f.goal(exactRole).failing(attr.Expr, nil) {
		// The readers of a config take its values as repaired, so they would not pin what is made of them.
		if v.config == nil || v.dir != v.unit.Dir {
			return false
		}
		for _, name := range changedParts(v.before(attr.Expr), v.after(attr.Expr)) {
			changed[name] = true
		}
	}
	var uses []use
	for _, part := range slices.Sorted(maps.Keys(changed)) {
		if part == "" {
			uses = append(uses, usesOfLocal(f, attr.Name)...)
		} else {
			uses = append(uses, usesOfLocal(f, attr.Name, part)...)
		}
	}
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(u use) bool { return u.purpose != forKey })
}

// changedParts gives the keys or indexes at which two collections differ, and "" for any other two values.
func changedParts(was, now cty.Value) []string {
	if !eval.Countable(was) || !eval.Countable(now) {
		return []string{""}
	}
	before, after := partsOf(was), partsOf(now)
	all := maps.Clone(before)
	maps.Copy(all, after)
	return slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(name string) bool {
		left, inBefore := before[name]
		right, inAfter := after[name]
		return inBefore && inAfter && left.RawEquals(right)
	})
}

func partsOf(collection cty.Value) map[string]cty.Value {
	if eval.IsMapping(collection) {
		fields, _ := eval.Fields(collection)
		return fields
	}
	parts := map[string]cty.Value{}
	for i, element := range collection.AsValueSlice() {
		parts[strconv.Itoa(i)] = element
	}
	return parts
}
