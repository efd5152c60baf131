package compare

import (
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// findObservers marks the modules that may compute something else from the same variables, and all that call one.
// The others need not be evaluated, or even parsed.
func (s *step) findObservers() map[string]bool {
	var all []*module.Module
	for _, m := range s.before.Modules {
		all = append(all, m)
	}
	observes := parallel.Map(all, func(m *module.Module) bool {
		if s.moving() && len(s.codeChange(m, s.after.Loader.Load(s.move.Path(m.Dir))).respelled) > 0 {
			return true
		}
		return s.observesItself(m)
	})
	var dirs []string
	for i, m := range all {
		if observes[i] {
			dirs = append(dirs, m.Dir)
		}
	}
	observers := map[string]bool{}
	for _, dir := range s.before.Above(dirs...) {
		observers[dir] = true
	}
	return observers
}

// observesItself reports whether a module's own code may read a file or, during a move, tell where it runs.
func (s *step) observesItself(m *module.Module) bool {
	return m.MayReadFile() || s.moving() && m.MayTellPlace()
}
