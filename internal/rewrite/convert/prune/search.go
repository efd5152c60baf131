package prune

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/module"
)

// search finds the dead declarations.
type search struct {
	*repository
	dead map[Declaration]bool
	// stays gives the reason of each that is unused, and cannot go.
	stays map[Declaration]string
}

// settle searches until every -var of a dead variable can go with it.
func (r *repository) settle(candidates []Declaration) *search {
	for {
		s := &search{repository: r, dead: map[Declaration]bool{}, stays: map[Declaration]string{}}
		for queue := slices.Clone(candidates); len(queue) > 0; queue = queue[1:] {
			queue = append(queue, s.visit(queue[0])...)
		}
		if !s.holdSharedFlags() {
			return s
		}
	}
}

// visit marks a declaration dead if it can go, and gives what it referred to. One that is still read comes up again
// when its reader dies.
func (s *search) visit(candidate Declaration) []Declaration {
	if s.dead[candidate] || len(s.placesOf(candidate)) == 0 {
		return nil
	}
	group := s.sharing(candidate)
	if slices.ContainsFunc(group, s.isRead) {
		return nil
	}
	for _, d := range group {
		group = append(group, s.argumentsOf(d)...)
	}
	for _, d := range group {
		if why := s.obstacleTo(d); why != "" {
			s.stays[candidate] = why
			return nil
		}
	}
	var used []Declaration
	for _, d := range group {
		s.dead[d] = true
		for _, p := range s.placesOf(d) {
			used = append(used, UsedBy(d.Dir, p.code)...)
		}
	}
	return used
}

// sharing lists a declaration in every module that has its file, as through a link to a common variables.tf.
func (s *search) sharing(candidate Declaration) []Declaration {
	group := []Declaration{candidate}
	for i := 0; i < len(group); i++ {
		for _, p := range s.placesOf(group[i]) {
			for _, dir := range s.holders[p.file.Path] {
				if twin := (Declaration{dir, candidate.Address}); !slices.Contains(group, twin) {
					group = append(group, twin)
				}
			}
		}
	}
	return group
}

func (s *search) isRead(d Declaration) bool {
	alive := func(use module.Use) bool {
		holder := Declaration{d.Dir, holderOf(use.Ref)}
		// A variable's own validation goes with it.
		return holder != d && !s.dead[holder]
	}
	return slices.ContainsFunc(s.modules.Variants(d.Dir), func(m *module.Module) bool {
		return m.HasUse(alive, d.names()...)
	})
}

// argumentsOf lists the arguments that pass a variable.
func (s *search) argumentsOf(d Declaration) []Declaration {
	var arguments []Declaration
	for _, caller := range s.graph.Callers[d.Dir] {
		if d.kind() == "var" && caller.Call.Attr(d.name()) != nil {
			arguments = append(arguments, Declaration{caller.Module.Dir, "module." + caller.Call.Name + "." + d.name()})
		}
	}
	return arguments
}
