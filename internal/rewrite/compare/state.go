package compare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// state compares where the state is, and all that Terraform is told about reaching and reading it.
func (r *root) state() {
	if r.keepsSettings() && r.was.Stateless == r.now.Stateless && !r.declared.StateKey {
		return
	}
	where := r.stateRange()
	was, now := r.was.Location, r.now.Location
	if r.declared.StateKey {
		now.Key = was.Key
	}
	if r.was.Stateless != r.now.Stateless || !r.was.Stateless && !r.sameLocation(was, now) {
		r.differ(OfState, fmt.Sprintf("the place of its state, from %s to %s", was, r.now.Location), where)
		return
	}
	if r.detours() {
		r.differ(OfState, "the path of its state, to one through a directory that is not there", where)
	}
	if r.was.Own != nil && r.was.Own != r.now.Own {
		r.remoteState(where)
	}
	matcher := r.move.Matcher(paths.RuleOf("remote_state", "config"), paths.At(r.was))
	for _, name := range differingFields(r.was.Backend.Settings, r.now.Backend.Settings, matcher) {
		if !r.locates(name) {
			r.differ(OfState, "the backend's "+name, where)
		}
	}
	if r.declared.StateKey {
		r.ownsState()
	}
}

// detours reports whether a local state's path leads to the same place only on paper.
func (r *root) detours() bool {
	was := eval.Text(eval.Field(r.was.Backend.Settings, "path"))
	now := eval.Text(eval.Field(r.now.Backend.Settings, "path"))
	return r.now.Location.Backend == "local" && tree.IsAbs(now) && r.move.Detours(".", was, now)
}

// locates reports whether a setting of the backend may change because the location that it gives was compared.
func (r *root) locates(setting string) bool {
	if r.was.Location.Backend == "local" && (r.moving() || r.declared.StateKey) {
		// A relative path is respelled to stay where it is, and a pin may be the first to state it at all.
		return setting == "path" || setting == "workspace_dir"
	}
	return r.declared.StateKey && (slices.Contains(paths.KeySettings, setting) || setting == "workspaces")
}

// remoteState compares what the block in force says besides the backend's settings.
func (r *root) remoteState(where hcl.Range) {
	valueOf := func(u *graph.Unit) cty.Value {
		if u.RemoteState == nil {
			return eval.Null
		}
		return u.RemoteState.Value()
	}
	for _, name := range differingFields(valueOf(r.was), valueOf(r.now), r.data()) {
		switch name {
		case "config":
		case "encryption":
			r.differ(OfState, "the encryption of its state", where)
		default:
			r.differ(OfState, "remote_state: "+name, where)
		}
	}
}

// differingFields lists the entries of two objects that do not match, or that only one has.
func differingFields(was, now cty.Value, matcher paths.Matcher) []string {
	if matcher.Same(was, now) {
		return nil
	}
	before, restBefore := eval.Fields(was)
	after, restAfter := eval.Fields(now)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	differing := slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		left, inBefore := before[name]
		right, inAfter := after[name]
		return inBefore && inAfter && matcher.Same(left, right)
	})
	if !matcher.Same(restBefore, restAfter) {
		differing = append(differing, "unknown settings")
	}
	return differing
}

func (r *root) stateRange() hcl.Range {
	if state := r.was.RemoteState; state != nil {
		for _, block := range state.In.File.Blocks("remote_state") {
			return block.TypeRange
		}
	}
	return hcl.Range{}
}

func (s *step) sameLocation(was, now backend.Location) bool {
	same := s.move.Exact().SameText
	return same(was.Backend, now.Backend) && same(was.Store, now.Store) &&
		same(was.Key, now.Key) && same(was.Server.Text(), now.Server.Text())
}

// ownsState refuses a new key that another root has, or had until this step: its state is still there.
func (r *root) ownsState() {
	if r.now.Stateless {
		return
	}
	for _, other := range slices.Concat(r.before.Owners(r.now.Location), r.after.Owners(r.now.Location)) {
		if other != r.was && other != r.now {
			what := fmt.Sprintf("its state to %s, which %s uses", r.now.Location, other.Dir)
			r.differNamed(OfOwner, other.Dir, what, hcl.Range{})
			return
		}
	}
}
