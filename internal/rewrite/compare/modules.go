package compare

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// codeOf gives the code that a root runs. Where its module cannot be read, that is what the unit adds to it.
func codeOf(g *graph.Graph, u *graph.Unit) *module.Module {
	if u.Inspected() {
		return u.Module
	}
	return g.Loader.LoadFor(u.Unit, u.Dir)
}

// module compares the code that the root runs, with its generated and overlaid files, and what that code computes.
func (r *root) module() {
	was, now := codeOf(r.before, r.was), codeOf(r.after, r.now)
	newVersion := r.declared.Ref != "" && source.Mounted(was.Dir) && source.Mounted(now.Dir)
	if r.was.Inspected() != r.now.Inspected() || r.move.Path(was.Dir) != now.Dir && !newVersion {
		r.differ(OfCode, "the module that it runs", hcl.Range{})
		return
	}
	change := r.codeChange(was, now)
	differences := change.faults()
	// A module to which the unit adds nothing is reported once, and not for each unit.
	if was != r.before.Modules[was.Dir] || now != r.after.Modules[now.Dir] {
		differences = slices.Concat(change.differences, differences)
	}
	for _, d := range differences {
		r.differ(d.Subject, d.What, d.Where)
	}
	if len(r.found) == 0 && len(r.expect.Resupplied) > 0 {
		r.resuppliedValues()
	}
	if len(r.found) == 0 && r.was.Inspected() {
		r.values()
	}
}

// modules compares each directory of code as it is on disk, whether or not anything is known to run it.
func (s *step) modules() []Difference {
	dirs := slices.Collect(maps.Keys(s.before.Modules))
	for dir := range s.after.Modules {
		if s.before.Modules[dir] == nil {
			dirs = append(dirs, s.move.Former(dir))
		}
	}
	slices.Sort(dirs)
	run := map[string]bool{}
	for _, u := range runRoots(s.after) {
		run[u.ModuleDir()] = true
	}
	return slices.Concat(parallel.Map(slices.Compact(dirs), func(dir string) []Difference {
		// The files beside a unit that has a source are no module: they are laid over the one that it runs.
		if u := s.before.Unit(dir); u != nil && u.ModuleDir() != dir || slices.Contains(s.expect.NewUnits, dir) {
			return nil
		}
		now := s.after.Loader.Load(s.move.Path(dir))
		if s.isNamedAndNew(now) || s.isNamedAndGone(dir) {
			return nil
		}
		change := s.codeChange(s.before.Loader.Load(dir), now)
		// What a unit generates may be what completes its module, so each root judges its own.
		if run[now.Dir] && len(s.after.Callers[now.Dir]) == 0 {
			return change.differences
		}
		return slices.Concat(change.differences, change.faults())
	})...)
}

// isNamedAndNew reports whether a module is made of new files that the step names, as a copy of a module is.
func (s *step) isNamedAndNew(m *module.Module) bool {
	isOld := func(file *module.File) bool {
		name := path.Join(m.Dir, file.Name)
		return s.before.Tree.Lstat(s.move.Former(name)) != tree.Missing || !slices.Contains(s.expect.Files, name)
	}
	return s.before.Modules[s.move.Former(m.Dir)] == nil && !slices.ContainsFunc(m.Files, isOld)
}

// isNamedAndGone reports whether the step deletes a module's files, and names each. Whatever still ran or called the
// module differs by that.
func (s *step) isNamedAndGone(dir string) bool {
	was := s.before.Modules[dir]
	isUnnamed := func(file *module.File) bool { return !slices.Contains(s.expect.Files, path.Join(dir, file.Name)) }
	return was != nil && s.after.Modules[s.move.Path(dir)] == nil && !slices.ContainsFunc(was.Files, isUnnamed)
}

// unproven finds the respelled code that no root evaluated, so that nothing shows it to mean the same.
func (s *step) unproven(evaluated map[string]bool) []Difference {
	if !s.moving() {
		return nil
	}
	var found []Difference
	for _, dir := range slices.Sorted(maps.Keys(s.before.Modules)) {
		if u := s.before.Unit(dir); evaluated[dir] || u != nil && u.ModuleDir() != dir {
			continue
		}
		change := s.codeChange(s.before.Modules[dir], s.after.Loader.Load(s.move.Path(dir)))
		for attr := range change.respelled {
			what := attr.Name + ", in a module that no unit is known to run"
			found = append(found, Difference{Subject: OfCode, Dir: dir, What: what, Where: attr.SrcRange})
		}
	}
	slices.SortStableFunc(found, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Where.Filename, b.Where.Filename), cmp.Compare(a.Where.Start.Byte, b.Where.Start.Byte))
	})
	return found
}

// newFaults finds what Terraform would reject in a module, and did not before: a reference or an argument that
// dangles, or a call that lacks one.
func (s *step) newFaults(was, now *module.Module) []Difference {
	if now.Broken != nil && was.Broken == nil {
		broken := now.Broken
		what := fmt.Sprintf("%s so that it does not parse at line %d (%s)", broken.File, broken.Line, broken.Summary)
		return []Difference{{Subject: OfValidity, Dir: was.Dir, What: what, Where: hcl.Range{Filename: now.Broken.File}}}
	}
	faults := now.DanglingSince(was)
	if s.callsChanged(was, now) {
		faults = append(faults, now.CallFaults(s.after.Loader)...)
	}
	if len(faults) == 0 {
		return nil
	}
	old := append(was.CallFaults(s.before.Loader), was.DanglingReferences()...)
	var found []Difference
	for _, fault := range faults {
		if !slices.ContainsFunc(old, func(known module.Fault) bool { return known.What == fault.What }) {
			what := fmt.Sprintf("the code at %s:%d so that %s", fault.Where.Filename, fault.Where.Start.Line, fault.What)
			found = append(found, Difference{Subject: OfValidity, Dir: was.Dir, What: what, Where: fault.Where})
		}
	}
	return found
}

// callsChanged reports whether the step may have changed a module's arguments, or the variables that they are for.
// Any change that it has not declared is a difference already.
func (s *step) callsChanged(was, now *module.Module) bool {
	if len(s.expect.Code[was.Dir]) > 0 || s.move.Path(was.Dir) != now.Dir {
		return true
	}
	return slices.ContainsFunc(was.Calls, func(call *module.Call) bool { return len(s.expect.Code[call.Dir]) > 0 })
}
