//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/internal/sandbox"
	"github.com/tfrewire/tfrewire/internal/verify"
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

func requireText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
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
