//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/live/statemove"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const (
	wholeKey = "states/stage/shop/terraform.tfstate"
	appKey   = "states/stage/app/terraform.tfstate"
	dataKey  = "states/stage/data/terraform.tfstate"
)

var splitShop = strings.Fields(
	"split live/stage/shop --take terraform_data.app --into live/stage/app --rest live/stage/data")

func appliedShop(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	t.Parallel()
	s := sandbox.New(t, fixture.Load(t, "testdata/split.txtar"), sandbox.Tofu)
	s.ApplyAll()
	return s
}

// splitting runs the split, and requires its exit code, and that it prints no secret.
func splitting(t *testing.T, s *sandbox.Sandbox, code int, flags ...string) sandbox.Result {
	t.Helper()
	result := s.Expect(code, slices.Concat(splitShop, flags)...)
	if strings.Contains(result.Stdout+result.Stderr, "hunter2-0") {
		t.Error("split printed a part of the state")
	}
	return result
}

// requireRefusal requires a split to say something, and to change neither the repository nor any state.
func requireRefusal(t *testing.T, s *sandbox.Sandbox, says string) {
	t.Helper()
	before := s.Everything()
	if said := splitting(t, s, 1).Stderr; !strings.Contains(said, says) {
		t.Errorf("the refusal does not say %q:\n%s", says, said)
	}
	if changed := before.Diff(s.Everything()); len(changed) > 0 {
		t.Errorf("a refusal changed %q", changed)
	}
}

func TestSplitPartsARealKubernetesProviderFromItsCluster(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Load(t, "testdata/split-kubernetes.txtar"), sandbox.Tofu)
	s.ApplyAll()
	const configMap = "namespaces/default/configmaps/auth"
	uid := s.Kubernetes.UID(configMap)
	if uid == "" {
		t.Fatal("the apply made no ConfigMap")
	}

	warned := s.Expect(0, "check")
	command := regexp.MustCompile(`tfrewire (split .*--provider kubernetes .*)`)
	cure := command.FindStringSubmatch(warned.Stdout + warned.Stderr)
	if cure == nil {
		t.Fatalf("check gives no command:\n%s%s", warned.Stdout, warned.Stderr)
	}
	result := decoded[workspace.UnitSplit](t, s.Expect(0, strings.Fields(cure[1]+" --format json")...))
	requireEqual(t, "what was taken", strings.Join(result.Into.Addresses, " "),
		"kubernetes_config_map_v1.auth terraform_data.audit")
	s.RequireClean()
	s.Apply(result.Into.Unit)
	requireEqual(t, "the ConfigMap's uid", s.Kubernetes.UID(configMap), uid)
	if s.Git("grep", "-l", "kubernetes", "--", result.Rest.Module, result.Into.Module+"/versions.tf") !=
		result.Into.Module+"/versions.tf" {
		t.Error("the cluster's module still has the provider")
	}
	if checked := s.Expect(0, "check"); strings.Contains(checked.Stdout+checked.Stderr, "provider-from-state") {
		t.Error("the split has not cured the warning")
	}
}

func TestSplitRefusesWhatItCannotDivideSafely(t *testing.T) {
	s := appliedShop(t)
	for _, key := range []string{wholeKey, dataKey} {
		unlock := s.S3.Lock(key)
		requireRefusal(t, s, "is locked")
		unlock()
	}

	s.S3.Put(dataKey, []byte(`{"version": 4, "terraform_version": "1.5.0", "serial": 7, "lineage": "another",
		"outputs": {"x": {"value": 1, "type": "number"}}, "resources": []}`))
	requireRefusal(t, s, "holds a different state")
	s.S3.Delete(dataKey)

	s.S3.Put("states/env:/blue/stage/shop/terraform.tfstate", []byte(object(t, s, wholeKey)))
	requireRefusal(t, s, "in the workspace blue")
	s.S3.Delete("states/env:/blue/stage/shop/terraform.tfstate")

	s.Replace("live/stage/shop/terragrunt.hcl", "shards = 1", "shards = 2")
	s.Git("commit", "-qam", "Add a shard")
	requireRefusal(t, s, "terraform_data.db[1] (create)")
}

func TestSplitCommitsNothingUnlessEveryPlanIsClean(t *testing.T) {
	s := appliedShop(t)
	s.Replace("live/stage/site/main.tf", ":", "-")
	s.Git("commit", "-qam", "Change the site, and do not apply it")
	changingNothing(t, s, func() {
		unclean := decoded[workspace.UnitSplit](t, splitting(t, s, 2, "--format", "json")).Unclean
		if len(unclean) != 1 || unclean[0].Unit != "live/stage/site" {
			t.Fatalf("%+v", unclean)
		}
	})

	// The copies that the first run left are its own, and so are replaced although the source has moved on.
	s.Replace("live/stage/shop/terragrunt.hcl", "shards = 1", "shards = 2")
	s.Git("commit", "-qam", "Add a shard")
	s.ApplyAll()
	splitting(t, s, 0)
	s.RequireClean()
}

func TestSplitFinishesAfterAKillBetweenItsWrites(t *testing.T) {
	s := appliedShop(t)
	source, start := object(t, s, wholeKey), s.Head()
	before := s.Everything()
	preview := splitting(t, s, 0, "--dry-run").Stdout
	if changed := before.Diff(s.Everything()); len(changed) > 0 {
		t.Errorf("a dry run changed %q", changed)
	}

	run, started := s.Command(splitShop...), make(chan struct{})
	var killed atomic.Bool
	s.S3.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if r.Method != http.MethodPut || r.URL.Path != "/"+dataKey {
			serve.ServeHTTP(w, r)
			return
		}
		<-started
		if !killed.Swap(true) && run.Process.Kill() != nil {
			t.Error("cannot kill the run")
		}
		w.WriteHeader(http.StatusForbidden)
	})
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	close(started)
	if run.Wait() == nil || object(t, s, appKey) == "" {
		t.Fatal("the run was not killed between its writes")
	}
	requireEqual(t, "HEAD after the kill", s.Head(), start)
	s.RequireClean()

	// A killed Terraform leaves its lock, which is a person's to release.
	s.S3.Intercept(nil)
	s.S3.Delete(dataKey + ".tflock")
	splitting(t, s, 0)
	requireEqual(t, "the source", object(t, s, wholeKey), source)
	s.RequireClean()
	for _, line := range strings.Split(s.Git("diff", "--no-renames", start), "\n") {
		if strings.HasPrefix(line, "+ ") && !strings.Contains(preview, line[1:]) {
			t.Errorf("the dry run did not show %q", line)
		}
	}
	changingNothing(t, s, func() { splitting(t, s, 0) })
}

func TestSplitCatchesUpWithALateApplyAndIsRetired(t *testing.T) {
	s := appliedShop(t)
	splitting(t, s, 0)
	branch := s.Git("branch", "--show-current")
	onMain := func(args ...string) {
		s.Git("switch", "-q", "main")
		s.ClearCaches()
		s.Terragrunt("live/stage/shop", args...)
		s.ClearCaches()
		s.Git("switch", "-q", branch)
	}
	onMain("apply", "-auto-approve", "-replace=terraform_data.db[0]")
	onStates(t, s, "check", 2, statemove.Stale)
	said := s.Expect(2, "verify", "--only", "live/stage/app").Stdout
	if !strings.Contains(said, "terraform_data.db[0]") {
		t.Errorf("verify does not tell the halves from the whole:\n%s", said)
	}
	onStates(t, s, "retire", 2, statemove.Stale)

	splitting(t, s, 0)
	branch = s.Git("branch", "--show-current")
	requireEqual(t, "the instances", instancesIn(t, object(t, s, appKey), object(t, s, dataKey)),
		instancesIn(t, object(t, s, wholeKey)))
	s.RequireClean()

	onStates(t, s, "retire", 0, statemove.Retired)
	s.Git("switch", "-q", "main")
	if failed, _ := s.PlanUnit("live/stage/shop"); !strings.Contains(failed.Stderr, "state_moved_to") {
		t.Errorf("the old code still plans:\n%s", failed.Stderr)
	}
	s.Git("switch", "-q", branch)
	s.Expect(0, "state", "retire", "--undo")

	// Once both sides have moved on, neither is written.
	s.Terragrunt("live/stage/data", "apply", "-auto-approve", "-replace=terraform_data.spare")
	onMain("apply", "-auto-approve", "-replace=terraform_data.db[0]")
	requireRefusal(t, s, "were each applied to")
}

func TestSplitCarriesTaintedAndDeposedObjects(t *testing.T) {
	s := appliedShop(t)
	var state map[string]json.RawMessage
	if err := json.Unmarshal([]byte(object(t, s, wholeKey)), &state); err != nil {
		t.Fatal(err)
	}
	spare := regexp.MustCompile(`(?s)("name":\s*"spare".*?"instances":\s*\[\s*)\{`)
	state["resources"] = spare.ReplaceAll(state["resources"], []byte(`$1{"deposed": "0000abcd", "schema_version": 0,
		"attributes": {"id": "deposed", "input": null, "output": null, "triggers_replace": null}},
		{"status": "tainted",`))
	interrupted, err := json.Marshal(state)
	if err != nil {
		t.Fatal(err)
	}
	// The server would keep the checksum of the object that is there.
	s.S3.Delete(wholeKey)
	s.S3.Put(wholeKey, interrupted)

	splitting(t, s, 0)
	want := instancesIn(t, string(interrupted))
	if !strings.Contains(want, "tainted") || !strings.Contains(want, "0000abcd") {
		t.Fatalf("the test has made no such objects: %s", want)
	}
	requireEqual(t, "the instances", instancesIn(t, object(t, s, appKey), object(t, s, dataKey)), want)
}

// instancesIn lists the managed instances of some states, each with its id, in order.
func instancesIn(t *testing.T, states ...string) string {
	t.Helper()
	var lines []string
	for _, text := range states {
		var state struct {
			Resources []struct {
				Module, Mode, Type, Name string
				Instances                []struct {
					Key             json.RawMessage `json:"index_key"`
					Status, Deposed string
					Attributes      struct{ ID string }
				}
			}
		}
		if err := json.Unmarshal([]byte(text), &state); err != nil {
			t.Fatal(err)
		}
		for _, r := range state.Resources {
			for _, each := range r.Instances {
				if r.Mode == "managed" {
					lines = append(lines, strings.Join([]string{
						r.Module, r.Type, r.Name, string(each.Key), each.Status, each.Deposed, each.Attributes.ID,
					}, " "))
				}
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
