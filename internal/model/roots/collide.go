package roots

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// placed is a run, with the root that it belongs to.
type placed struct {
	*study
	run Run
}

// leaveCollisions leaves the roots of two runs that have one directory, or one state. Units with one state destroy each
// other's resources, which a run of all units would do unasked.
func leaveCollisions(studies []*study) {
	byDir, byKey := map[string][]placed{}, map[string][]placed{}
	explained := slices.DeleteFunc(slices.Clone(studies), func(s *study) bool { return s.left != nil })
	for _, s := range explained {
		for _, run := range s.runs {
			key := run.Location.Index()
			byDir[run.Dir] = append(byDir[run.Dir], placed{s, run})
			byKey[key] = append(byKey[key], placed{s, run})
		}
	}
	for _, s := range explained {
		for _, run := range s.runs {
			own := placed{s, run}
			s.left = cmp.Or(s.left, own.sharedDirectory(byDir[run.Dir]), own.sharedState(byKey[run.Location.Index()]))
		}
	}
}

func (p placed) is(other placed) bool { return p.study == other.study && p.run.Env == other.run.Env }

func (p placed) name() string { return p.dir + inEnvironment(p.run) }

func (p placed) sharedDirectory(others []placed) *Unexplained {
	for _, other := range others {
		if p.is(other) {
			continue
		}
		where, remedy := p.block.Range, `Give each its own, as into = "live/${env}/${root}" does.`
		if p.block.Into != nil {
			where = p.block.Into.Range
		} else {
			p.proposal = &proposal{elsewhere: true}
		}
		return unexplained(where, remedy, "%s and %s would both be the unit %s.", p.name(), other.name(), p.run.Dir)
	}
	return nil
}

func (p placed) sharedState(others []placed) *Unexplained {
	for _, other := range others {
		// Two roots whose own code names one key are run as the config says. That they clash is for adopt to tell.
		byOwnCode := p.study != other.study && p.keepsOwnKey() && other.keepsOwnKey()
		if p.is(other) || byOwnCode || !p.run.Location.Same(other.run.Location) {
			continue
		}
		remedy := "Tell them apart with a backend_config or a workspace that uses root or name."
		if p.study == other.study {
			remedy = "Tell them apart with a backend_config or a workspace that uses env."
		}
		return unexplained(p.stateRange(), remedy,
			"%s and %s have one state, %s.", p.name(), other.name(), p.run.Location)
	}
	return nil
}

func (p placed) keepsOwnKey() bool {
	own := p.bare.Backend
	own.Workspace = p.run.Backend.Workspace
	location, _ := backend.Locate(p.files, own)
	return location.Key == p.run.Location.Key && !p.workspaces.tagged
}

// stateRange is the place that decides where the root's state is.
func (s *study) stateRange() hcl.Range {
	if decl, declared := s.code.Backend(); declared && len(s.runs) == 1 {
		return decl.Block.DefRange()
	}
	return s.block.Range
}
