//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/statemove"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const (
	oldKey      = "states/stage/app/terraform.tfstate"
	newKey      = "states/stage/eu-west-1/app/terraform.tfstate"
	movedUnit   = "live/stage/eu-west-1/app"
	movedBranch = "tfrewire/relocate-stage"
	stateBranch = "tfrewire/state-move-stage"
)

// relocated gives an applied unit that has moved, and is pinned to its old key.
func relocated(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	t.Parallel()
	s := sandbox.New(t, fixture.Load(t, "testdata/state.txtar"), sandbox.Tofu)
	s.ApplyAll()
	s.Expect(0, "relocate", "--env", "stage", "--region", "eu-west-1")
	return s
}

// onStates runs `state move` or `state check`, and requires its exit code and the unit's status.
func onStates(t *testing.T, s *sandbox.Sandbox, command string, code int, want statemove.Status) statemove.Row {
	t.Helper()
	result := s.Expect(code, "state", command, "--env", "stage", "--format", "json")
	if strings.Contains(result.Stdout+result.Stderr, "hunter2") {
		t.Errorf("state %s printed a part of the state", command)
	}
	row := decoded[statemove.Result](t, result).Units[0]
	if row.Status != want {
		t.Fatalf("state %s gave %+v, not %s", command, row, want)
	}
	return row
}

func object(t *testing.T, s *sandbox.Sandbox, key string) string {
	t.Helper()
	data, _ := s.S3.Get(key)
	return string(data)
}

// requireCopy requires two keys to hold one lineage and the same resources.
func requireCopy(t *testing.T, s *sandbox.Sandbox, from, to string) {
	t.Helper()
	var states [2]struct {
		Lineage   string
		Resources json.RawMessage
	}
	for i, key := range []string{from, to} {
		if err := json.Unmarshal([]byte(object(t, s, key)), &states[i]); err != nil {
			t.Fatalf("%s: %v", key, err)
		}
	}
	requireEqual(t, "the lineage", states[1].Lineage, states[0].Lineage)
	requireEqual(t, "the resources", string(states[1].Resources), string(states[0].Resources))
}

// scale applies another number of resources on a branch, as a teammate would, and comes back.
func scale(s *sandbox.Sandbox, branch, replicas string) {
	defer s.Git("switch", "-q", s.Git("branch", "--show-current"))
	s.Git("switch", "-q", branch)
	s.ClearCaches()
	s.Terragrunt(movedUnit, "apply", "-auto-approve", "-var=replicas="+replicas)
	s.ClearCaches()
}

func TestStateMoveFinishesAfterAKill(t *testing.T) {
	t.Parallel()
	// The first write gives the copy a lineage of its own, and the second restores the source's.
	for name, kill := range map[string]struct {
		write  int32
		served bool
	}{"before the first write": {1, false}, "between the writes": {1, true}, "before the commit": {2, true}} {
		t.Run(name, func(t *testing.T) {
			s := relocated(t)
			source, pinned := object(t, s, oldKey), s.Head()
			run, started := s.Command("state", "move", "--env", "stage"), make(chan struct{})
			var writes atomic.Int32
			s.S3.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
				if r.Method != http.MethodPut || r.URL.Path != "/"+newKey || writes.Add(1) != kill.write {
					serve.ServeHTTP(w, r)
					return
				}
				<-started
				if err := run.Process.Kill(); err != nil {
					t.Error(err)
				}
				if kill.served {
					serve.ServeHTTP(w, r)
				} else {
					w.WriteHeader(http.StatusForbidden)
				}
			})
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
			close(started)
			if run.Wait() == nil {
				t.Fatal("the run ended before it was killed")
			}
			requireEqual(t, "HEAD after the kill", s.Head(), pinned)
			s.RequireClean()

			// A killed Terraform leaves its lock, which is a person's to release.
			s.S3.Intercept(nil)
			s.S3.Delete(newKey + ".tflock")
			onStates(t, s, "move", 0, statemove.Moved)
			requireCopy(t, s, oldKey, newKey)
			requireEqual(t, "the source", object(t, s, oldKey), source)
			s.RequireClean()
		})
	}
}

func TestStateMoveLeavesAnOccupiedKeyAlone(t *testing.T) {
	s := relocated(t)
	const stranger = `{"version": 4, "terraform_version": "1.5.0", "serial": 7, "lineage": "another", "outputs": {"x": {"value": 1, "type": "number"}}, "resources": []}`
	s.S3.Put(newKey, []byte(stranger))
	changingNothing(t, s, func() { onStates(t, s, "move", 2, statemove.Occupied) })
	requireEqual(t, "the other state", object(t, s, newKey), stranger)
	s.RequireClean()
}

func TestStateMoveRespectsALockOnEitherSide(t *testing.T) {
	s := relocated(t)
	for _, key := range []string{oldKey, newKey} {
		unlock := s.S3.Lock(key)
		changingNothing(t, s, func() {
			requireText(t, onStates(t, s, "move", 2, statemove.Locked).Detail, strings.TrimPrefix(key, "states/"))
		})
		requireEqual(t, "the new key", object(t, s, newKey), "")
		requireEqual(t, "the lock is held still", object(t, s, key+".tflock") != "", true)
		unlock()
	}
	onStates(t, s, "move", 0, statemove.Moved)
	requireEqual(t, "the objects", strings.Join(s.S3.List(), " "), oldKey+" "+newKey)
}

func TestAnApplyBetweenCopyAndMergeIsCaughtUp(t *testing.T) {
	s := relocated(t)
	onStates(t, s, "check", 0, statemove.Pinned)
	onStates(t, s, "move", 0, statemove.Moved)
	onStates(t, s, "check", 0, statemove.Current)

	scale(s, movedBranch, "2")
	onStates(t, s, "check", 2, statemove.Stale)
	onStates(t, s, "move", 0, statemove.CaughtUp)
	requireCopy(t, s, oldKey, newKey)
	onStates(t, s, "check", 0, statemove.Current)

	// After the merge, the new key moves on alone.
	scale(s, stateBranch, "3")
	onStates(t, s, "check", 0, statemove.Current)

	scale(s, movedBranch, "1")
	before := object(t, s, oldKey) + object(t, s, newKey)
	onStates(t, s, "check", 2, statemove.Diverged)
	onStates(t, s, "move", 2, statemove.Diverged)
	requireEqual(t, "both states", object(t, s, oldKey)+object(t, s, newKey), before)
}

func TestStateMoveCopiesWorkspacesAndCanBeReverted(t *testing.T) {
	s := relocated(t)
	s.Terragrunt(movedUnit, "workspace", "new", "blue")
	s.Terragrunt(movedUnit, "apply", "-auto-approve")
	s.ClearCaches()
	requireEqual(t, "the workspaces", strings.Join(onStates(t, s, "move", 0, statemove.Moved).Workspaces, " "), "blue")
	inBlue := strings.NewReplacer("states/", "states/env:/blue/").Replace
	requireCopy(t, s, inBlue(oldKey), inBlue(newKey))

	s.Git("revert", "--no-edit", "HEAD")
	s.S3.Delete(newKey)
	s.RequireClean()
}

func TestRetireActsOnlyOnACurrentCopyAndCanBeUndone(t *testing.T) {
	s := relocated(t)
	onStates(t, s, "retire", 2, statemove.Blocked)
	onStates(t, s, "move", 0, statemove.Moved)
	scale(s, movedBranch, "2")
	onStates(t, s, "retire", 2, statemove.Stale)
	onStates(t, s, "move", 0, statemove.CaughtUp)

	changingNothing(t, s, func() { requireText(t, s.Expect(0, "state", "retire", "--dry-run").Stdout, "ready") })
	onStates(t, s, "retire", 0, statemove.Retired)
	changingNothing(t, s, func() { onStates(t, s, "move", 0, statemove.Retired) })

	// With the pin back, the unit is as a stale branch has it.
	s.Git("switch", "-q", movedBranch)
	_, err := s.PlanUnit(movedUnit)
	requireText(t, fmt.Sprint(err), "state_moved_to_live_stage_eu-west-1_app")
	requireText(t, s.Expect(0, "state", "retire", "--undo", "--format", "json").Stdout, `"restored"`)
	requireCopy(t, s, oldKey, newKey)
}
