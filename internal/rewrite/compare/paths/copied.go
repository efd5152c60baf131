package paths

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// Recopied gives the directory that a unit's source must have Terragrunt copy after the move. It gives false where
// that is the one that it copied before, wherever that has gone. With
//
//	source = "../../modules//app"
//
// only modules is copied. So the double slash must move if app leaves modules, or if a module that app calls does.
func (c Matcher) Recopied(text string) (string, bool) {
	if c.Kind != Source {
		return "", false
	}
	module, isPath := c.Target(text)
	top, hasTop := c.Target(source.Parse(text).Address)
	if !isPath || !hasTop {
		return "", false
	}
	var needed []string
	for _, name := range slices.Concat([]string{module.Was}, c.move.Needs[module.Was]) {
		if tree.Within(top.Was, name) {
			needed = append(needed, c.move.Path(name))
		}
	}
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(needed, func(name string) bool { return !tree.Within(dir, name) })
	}
	if holdsAll(top.Now) {
		return "", false
	}
	copied := top.Now
	if !tree.Within(top.Now, module.Now) {
		// "../../library//app" keeps the style, and "../..//app" would copy the whole repository for it.
		copied = module.Now
		if path.Dir(copied) != "." {
			copied = path.Dir(copied)
		}
	}
	for copied != "." && !holdsAll(copied) {
		copied = path.Dir(copied)
	}
	return copied, true
}

// sameCopy reports whether what stands before the double slash of a source is right after the move.
func (c Matcher) sameCopy(was, now string, to Target) bool {
	address := source.Parse(now).Address
	if copied, changes := c.Recopied(was); changes {
		return c.leads(address, Target{Base: to.Base, Was: copied, Now: copied})
	}
	old := source.Parse(was)
	return !old.Split || c.SamePath(old.Address, address)
}
