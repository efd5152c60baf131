//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfrewire/tfrewire/internal/live/verify"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const (
	stageApp  = "live/stage/app"
	stageUnit = stageApp + "/terragrunt.hcl"
	prodApp   = "live/prod/app"
)

// migrating applies the case for verify, and starts a branch.
func migrating(t *testing.T, toolchain sandbox.Toolchain) *sandbox.Sandbox {
	t.Helper()
	s := sandbox.New(t, fixture.Load(t, "testdata/verify.txtar"), toolchain)
	s.ApplyAll()
	s.Git("switch", "-qc", "change")
	return s
}

// wire converts the app by hand, for stage and prod, and points stage at a producer.
func wire(s *sandbox.Sandbox, producer, subnetsType string) {
	s.Write("modules/app/lookup.tf", `
variable "vpc_id" { type = string }
variable "password" { type = string }
variable "subnets" { type = `+subnetsType+` }
locals { vpc = { id = var.vpc_id, subnets = var.subnets, password = var.password } }
`)
	for dir, target := range map[string]string{stageApp: producer, prodApp: "../vpc"} {
		s.Write(dir+"/terragrunt.hcl", s.Git("show", "main:"+dir+"/terragrunt.hcl")+`
dependency "vpc" { config_path = "`+target+`" }
inputs = { vpc_id = dependency.vpc.outputs.id, subnets = dependency.vpc.outputs.subnets, password = dependency.vpc.outputs.password }
`)
	}
}

// verified runs verify, which must leave the repository as it was, and requires these statuses.
func verified(t *testing.T, s *sandbox.Sandbox, want map[string]verify.Status, args ...string) map[string]verify.Unit {
	t.Helper()
	code := 0
	for _, status := range want {
		if status != verify.Same {
			code = 2
		}
	}
	before := s.Snapshot()
	result := s.Expect(code, append([]string{"verify", "--format", "json"}, args...)...)
	if changed := before.Diff(s.Snapshot()); len(changed) > 0 {
		t.Errorf("verify changed %q", changed)
	}
	var report verify.Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatal(err)
	}
	units, got := map[string]verify.Unit{}, map[string]verify.Status{}
	for _, u := range report.Units {
		units[u.Unit], got[u.Unit] = u, u.Status
	}
	if !maps.Equal(got, want) || strings.Contains(result.Stdout+result.Stderr, "hunter2") {
		t.Fatalf("want %v and no password, got\n%s", want, result.Stdout)
	}
	return units
}

var bothSame = map[string]verify.Status{stageApp: verify.Same, prodApp: verify.Same}

func TestVerifyPassesAConversionOverDrift(t *testing.T) {
	t.Parallel()
	for _, toolchain := range []sandbox.Toolchain{sandbox.Tofu, sandbox.Terraform, sandbox.Legacy} {
		t.Run(toolchain.Name, func(t *testing.T) {
			t.Parallel()
			s := migrating(t, toolchain)
			s.Write(stageApp+"/app.secret.tfvars", "size = 4\n")
			wire(s, "../vpc", "list(string)")
			s.Commit("Convert")
			units := verified(t, s, bothSame)
			if stage, prod := units[stageApp], units[prodApp]; stage.Pending != 1 || prod.Pending != 0 || prod.PathBound != 1 {
				t.Errorf("only stage has drift, and both have a resource that holds the checkout's path: %+v", units)
			}
		})
	}
}

func TestVerifyFailsOnAWrongProducer(t *testing.T) {
	t.Parallel()
	s := migrating(t, sandbox.Tofu)
	wire(s, "../../prod/vpc", "list(string)")
	units := verified(t, s, map[string]verify.Status{stageApp: verify.Different, prodApp: verify.Same})
	requireText(t, fmt.Sprint(units[stageApp].Differences),
		`{terraform_data.app no-op replace [{triggers_replace.vpc "vpc-stage" "vpc-prod" false}]}`,
		`{terraform_data.login no-op update [{input (sensitive) (sensitive) true}]}`)
	for _, format := range []string{"text", "markdown"} {
		printed := s.Expect(2, "verify", "--format", format).Stdout
		requireText(t, printed, stageApp, "terraform_data.app: no-op at the base, replace now", `triggers_replace.vpc: "vpc-stage" -> "vpc-prod"`, "1 different, 1 as before")
		if strings.Contains(printed, "hunter2") {
			t.Errorf("the password is shown:\n%s", printed)
		}
	}
}

func TestVerifyFailsOnAChangedType(t *testing.T) {
	t.Parallel()
	s := migrating(t, sandbox.Tofu)
	wire(s, "../vpc", "any")
	units := verified(t, s, map[string]verify.Status{stageApp: verify.Different}, "--env", "stage")
	requireText(t, fmt.Sprint(units[stageApp].Differences),
		`output.subnets no-op update [{(type) ["list","string"] ["tuple",["string","string"]]`,
		`terraform_data.subnets no-op replace [{triggers_replace (unchanged) (the same content as another type`)
}

func TestVerifyComparesAMovedUnitWithItsFormerSelf(t *testing.T) {
	t.Parallel()
	const moved = "live/stage/eu-west-1/app"
	s := migrating(t, sandbox.Tofu)
	if err := os.Mkdir(s.Path(path.Dir(moved)), 0o777); err != nil {
		t.Fatal(err)
	}
	// The ignored var file goes along, and the base needs it back.
	s.Git("mv", stageApp, moved)
	s.Commit("Move")
	unit := verified(t, s, map[string]verify.Status{moved: verify.Different})[moved]
	requireText(t, fmt.Sprint(unit), stageApp, "{terraform_data.app no-op create []}", "Pin the old key")

	s.Replace("live/root.hcl", "${path_relative_to_include()}", `${replace(path_relative_to_include(), "eu-west-1/", "")}`)
	verified(t, s, map[string]verify.Status{moved: verify.Same, "live/stage/vpc": verify.Same}, "live/stage")
}

func TestVerifyNeverPassesWhatItCannotCompare(t *testing.T) {
	t.Parallel()
	s := migrating(t, sandbox.Tofu)
	s.Replace(stageUnit, `source = `, "before_hook \"slow\" {\n commands = [\"plan\"]\n execute = [\"sleep\", \"600\"]\n}\n source = ")
	unit := verified(t, s, map[string]verify.Status{stageApp: verify.Failed}, "--timeout", "5s")[stageApp]
	requireText(t, unit.Detail, "timed out", "--timeout")

	s.Git("checkout", "-q", ".")
	s.Replace(stageUnit, "modules//app", "modules//absent")
	s.Git("rm", "-q", prodApp+"/terragrunt.hcl")
	s.Write("live/prod/dns/terragrunt.hcl", `terraform { source = "../../../modules//vpc" }`)
	want := map[string]verify.Status{stageApp: verify.Failed, prodApp: verify.Removed, "live/prod/dns": verify.Added}
	// The second run shows that a failure is not cached.
	for range 2 {
		requireText(t, verified(t, s, want)[stageApp].Detail, "Cannot plan in the work tree", "absent")
	}
}

func TestVerifyMasksASecretInAnError(t *testing.T) {
	t.Parallel()
	s := migrating(t, sandbox.Tofu)
	s.Replace("modules/app/main.tf", `"app:${local.vpc.password}"`, "tonumber(local.vpc.password)")
	requireText(t, verified(t, s, map[string]verify.Status{stageApp: verify.Failed}, "--env", "stage")[stageApp].Detail, "(sensitive)")
}

func TestVerifyRefusesABaseThatWouldReadTheWorkTree(t *testing.T) {
	t.Parallel()
	s := migrating(t, sandbox.Tofu)
	s.Replace(stageUnit, "${get_repo_root()}", s.Dir)
	s.Replace(prodApp+"/terragrunt.hcl", "get_repo_root()", `get_env("WORKSPACE")`)
	s.Setenv("WORKSPACE", s.Dir)
	base := s.Commit("Name the module by its absolute path")
	s.Write(stageApp+"/notes.txt", "a change in the unit alone")
	verified(t, s, map[string]verify.Status{stageApp: verify.Same}, "--base", base)
	s.Replace("modules/app/main.tf", "app:", "other:")
	units := verified(t, s, map[string]verify.Status{stageApp: verify.Failed, prodApp: verify.Different}, "--base", base)
	requireText(t, units[stageApp].Detail, "absolute path")
}

func TestVerifyResumesUntilSomethingThatWasReadChanges(t *testing.T) {
	t.Parallel()
	s := migrating(t, sandbox.Tofu)
	wire(s, "../vpc", "list(string)")
	cached := func(args ...string) string {
		units := verified(t, s, bothSame, args...)
		return fmt.Sprint(!units[prodApp].CachedAt.IsZero(), !units[stageApp].CachedAt.IsZero())
	}
	verified(t, s, map[string]verify.Status{prodApp: verify.Same}, "--shard", "1/2")
	requireText(t, cached(), "true false")
	requireText(t, cached(), "true true")
	s.Write(stageApp+"/app.secret.tfvars", "size = 5\n")
	requireText(t, cached(), "true false")
	s.Replace(".state/prod/vpc/terraform.tfstate", "vpc-prod", "vpc-new")
	requireText(t, cached(), "false true")
	requireText(t, cached("--no-cache"), "false false")

	dir := s.Path(".git/tfrewire-verify")
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the cache is not private: %v, %v", info, err)
	}
	entries, _ := filepath.Glob(dir + "/*")
	for _, entry := range entries {
		if data, _ := os.ReadFile(entry); strings.Contains(string(data), "hunter2") || strings.Contains(string(data), "vpc") {
			t.Errorf("the cache holds a value: %s", data)
		}
	}
}

func TestVerifyOnS3OnlyReadsAndSeesAChangedState(t *testing.T) {
	t.Parallel()
	const buckets, kms = "environments/stage/buckets", "acme-stage-state/kms/terraform.tfstate"
	s := sandbox.New(t, fixture.Named(t, "convert-chain-s3"), sandbox.Tofu)
	s.Replace("environments/stage/root.hcl", `region = "us-east-1"`, "region = \"us-east-1\"\n    use_lockfile = true")
	s.Commit("Lock the state")
	for _, unit := range []string{"kms", "iam-roles/uploader", "buckets"} {
		s.Apply("environments/stage/" + unit)
	}
	s.Expect(0, "convert")
	// The value is the same today, so the first run passes.
	s.Replace(buckets+"/terragrunt.hcl", "dependency.kms.outputs.key_arn", `"arn:aws:kms:us-east-1:1:key/stage"`)
	defer s.S3.Lock("acme-stage-state/buckets/terraform.tfstate")()
	var writes atomic.Int64
	s.S3.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if r.Method == http.MethodPut || r.Method == http.MethodDelete {
			writes.Add(1)
		}
		serve.ServeHTTP(w, r)
	})
	same := map[string]verify.Status{buckets: verify.Same}
	verified(t, s, same, "--env", "stage")
	if verified(t, s, same, "--env", "stage")[buckets].CachedAt.IsZero() {
		t.Error("the second run planned again")
	}
	state, _ := s.S3.Get(kms)
	s.S3.Delete(kms)
	s.S3.Put(kms, []byte(strings.ReplaceAll(string(state), "key/stage", "key/rotated")))
	verified(t, s, map[string]verify.Status{buckets: verify.Different}, "--env", "stage")
	if writes.Load() > 0 {
		t.Errorf("verify wrote to the bucket %d times", writes.Load())
	}
}

func TestVerifyFetchesAnUnpushedTagFromTheClone(t *testing.T) {
	t.Parallel()
	const app = "environments/stage/app"
	s := sandbox.New(t, fixture.Named(t, "repos-pinned-modules"), sandbox.Tofu)
	s.Apply("environments/stage/vpc")
	s.Apply(app)
	// Only the source map leads to this address.
	for _, unit := range []string{app, "environments/stage/vpc"} {
		s.Replace(unit+"/terragrunt.hcl", "file://${dirname(get_repo_root())}/modules", "https://git.invalid/Acme/modules.git")
	}
	s.Commit("Move the modules")
	modules := s.Sibling("modules")
	sourceMap := "--source-map=git@git.invalid:acme/modules=" + modules.Dir
	s.Expect(0, "convert", "--env", "stage", "--module-tag", "v2.0.0", sourceMap)
	verified(t, s, map[string]verify.Status{app: verify.Same}, sourceMap)

	modules.Git("switch", "-q", "--detach", "v2.0.0")
	modules.Replace("app/main.tf", `default = ""`, `default = "changed"`)
	verified(t, s, map[string]verify.Status{app: verify.Same}, sourceMap, "--no-cache")
	modules.Git("tag", "-f", "v2.0.0", modules.Commit("Change a default"))
	verified(t, s, map[string]verify.Status{app: verify.Different}, sourceMap)
}

func TestTheEnvironmentCannotMakeTwoVersionsPlanAlike(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Text(t, `
-- .gitignore --
.state
.terragrunt-cache
-- live/app/terragrunt.hcl --
terraform { source = "git::https://git.test/modules//app?ref=v1.0.0" }
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/.state/app.tfstate" }
}
-- ../modules/app/main.tf --
resource "terraform_data" "app" { input = "one" }
resource "terraform_data" "other" {}
`), sandbox.Tofu)
	s.ApplyAll()
	modules := s.Sibling("modules")
	modules.Replace("app/main.tf", "one", "two")
	modules.Git("tag", "v2.0.0", modules.Commit("Change the input"))
	s.Replace("live/app/terragrunt.hcl", "v1.0.0", "v2.0.0")
	s.Setenv("TG_SOURCE_MAP", "git::https://git.test/modules="+modules.Dir)
	s.Setenv("TG_NO_AUTO_INIT", "true")
	s.Setenv("TF_CLI_ARGS_plan", "-target terraform_data.other")
	verified(t, s, map[string]verify.Status{"live/app": verify.Different})
}

func TestVerifyFindsAStateInTerragruntsCache(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Text(t, `
-- live/app/terragrunt.hcl --
terraform { source = "${dirname(get_repo_root())}/modules//app" }
inputs = { name = basename(get_repo_root()), branch = run_cmd("git", "branch", "--show-current") }
-- ../modules/app/main.tf --
variable "name" {}
variable "branch" {}
resource "terraform_data" "app" { triggers_replace = [var.name, var.branch] }
`), sandbox.Tofu)
	s.ApplyAll()
	s.Write("live/app/notes.txt", "a harmless change")
	if unit := verified(t, s, map[string]verify.Status{"live/app": verify.Same})["live/app"]; unit.Pending+unit.PathBound > 0 {
		t.Errorf("the copy does not plan as the checkout does: %+v", unit)
	}
	// Terragrunt names the cache after the unit's directory, so a move orphans the state.
	s.Git("mv", "live/app", "live/web")
	verified(t, s, map[string]verify.Status{"live/web": verify.Different})
}

func TestAnInterruptedVerifyLeavesNoCopyAndNoVerdict(t *testing.T) {
	t.Parallel()
	s := migrating(t, sandbox.Tofu)
	scratch, started := t.TempDir(), filepath.Join(t.TempDir(), "started")
	s.Setenv("TMPDIR", scratch)
	s.Replace(stageUnit, `source = `, fmt.Sprintf("before_hook \"slow\" {\n commands = [\"plan\"]\n execute = [\"sh\", \"-c\", \"touch %s; sleep 600\"]\n}\n source = ", started))
	var stdout strings.Builder
	cmd := s.Command("verify")
	cmd.Stdout = &stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(started); err == nil {
			break
		}
	}
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	if left, _ := filepath.Glob(scratch + "/tfrewire-*"); cmd.ProcessState.ExitCode() != 1 || len(left) > 0 || stdout.Len() > 0 {
		t.Errorf("exit code %d, left %q, printed %q", cmd.ProcessState.ExitCode(), left, &stdout)
	}
}
