package convert

import (
	"maps"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// fetchProblem says why a dependency block on a producer would not stand in for a reach's lookup.
func (x *index) fetchProblem(r *reach, producer *graph.Unit) *graph.Problem {
	if obstacle := x.graph.FetchObstacle(r.Unit, producer); obstacle != nil {
		return graph.Problemf(UnreadableProducer, "%s", obstacle)
	}
	if obstacle := x.graph.EdgeObstacle(r.Unit, producer); obstacle != nil {
		return graph.Problemf(UnreadableProducer, "%s", obstacle)
	}
	// A reader that must have an output fails on an empty state already.
	if !requiresOutput(r) && x.types.MayBeEmpty(producer) {
		return graph.Problemf(UnreadableProducer,
			"%s has no output that is sure to be set, and a dependency block fails on a state with none. "+
				"Give it one, apply it, and run again.", producer.Dir)
	}
	return nil
}

// encryptionProblem keeps a block for all of its units, if the count of a bridge would hide it from the encryption
// block of one.
func (x *index) encryptionProblem(s *site) *graph.Problem {
	if !s.used() {
		return nil
	}
	for _, r := range s.reaches {
		if name, where := x.graph.DecryptedByName(r.Reach); name != "" {
			return graph.Problemf(UnsupportedUse,
				"The encryption block names the lookup at %s, and would not match it once a bridge gives it a count. "+
					"Add a remote_state_data_source %q with the same method, or use a default block.",
				where, name+"[0]")
		}
	}
	return nil
}

// fetchWarnings says how a new dependency block reads a state otherwise than the lookups that it replaces.
func (w *wiring) fetchWarnings(d *dependency) diag.List {
	var credentials, workspace diag.List
	needed := w.index.fetchIdentities.Get(d.producer, d.producer.FetchIdentity)
	// A unit can be counted on to have what it reads its own state with.
	needsMore := !maps.Equal(needed, w.unit.Identity())
	for _, leaf := range w.producers.leaves[d.producer] {
		if needsMore && !maps.Equal(needed, leaf.lookup.Identity()) {
			credentials = diag.List{diag.Warnf("producer-credentials", "A state is read with other credentials",
				"%s now reads the state of %s with %s, where its lookup used %s. "+
					"Make sure that whoever runs the consumer can do so.",
				w.unit.Dir, d.producer.Dir, needed, leaf.lookup.Identity())}
		}
		if sign := w.index.workspaceSign(d.producer); sign != "" && !followsWorkspace(leaf.reach) {
			workspace = diag.List{diag.Warnf("ambient-workspace", "A dependency follows TF_WORKSPACE",
				"%s %s. Under TF_WORKSPACE, %s now reads that workspace of it, where its lookup always read %q. "+
					"If the consumer runs with that variable, give the lookup a keep block.",
				d.producer.Dir, sign, w.unit.Dir, d.producer.Backend.Workspace)}
		}
	}
	return append(credentials, workspace...)
}

func (x *index) workspaceSign(producer *graph.Unit) string {
	return x.workspaceSigns.Get(producer, producer.WorkspaceSign)
}

// followsWorkspace reports whether a lookup reads the workspace that its unit runs in.
func followsWorkspace(r *reach) bool { return r.Block.Source("workspace") == "terraform.workspace" }
