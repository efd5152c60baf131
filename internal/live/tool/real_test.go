//go:build e2e

package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const units = `
-- root.hcl --
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/.state/${path_relative_to_include()}.tfstate" }
}
terraform {
  source = "${get_repo_root()}/module"
}
-- module/main.tf --
output "id" {
  value = "vpc-1"
}
-- quiet/terragrunt.hcl --
include {
  path = find_in_parent_folders("root.hcl")
}
-- noisy/terragrunt.hcl --
include {
  path = find_in_parent_folders("root.hcl")
}
locals {
  caller = run_cmd("echo", "{\"Account\": \"1\"}")
}
terraform {
  after_hook "report" {
    commands = ["output"]
    execute  = ["echo", "{\"done\": true}"]
  }
}
`

func TestRealTerragrunt(t *testing.T) {
	for toolchain, product := range map[sandbox.Toolchain]string{sandbox.Tofu: "OpenTofu", sandbox.Terraform: "Terraform", sandbox.Legacy: "Terraform"} {
		t.Run(toolchain.Name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t, fixture.Text(t, units), toolchain)
			s.Setenv("TG_WORKING_DIR", s.Path("module"))
			s.Setenv("TERRAGRUNT_TF_JSON_LOG", "true")
			s.ApplyAll()
			s.ClearCaches()

			if stdout := s.Terragrunt("quiet", "output", "-json"); !json.Valid([]byte(stdout)) {
				t.Errorf("stdout is not one JSON document after an automatic init:\n%s", stdout)
			}
			if got := s.Terragrunt("quiet", "workspace", "show"); got != "default\n" {
				t.Errorf("the workspace is %q", got)
			}
			if got := s.Terragrunt("quiet", "version"); !strings.HasPrefix(got, product) {
				t.Errorf("Terragrunt ran %q, not %s", got, product)
			}
			if noisy, quiet := s.Outputs("noisy"), s.Outputs("quiet"); noisy != quiet || !strings.Contains(noisy, "vpc-1") {
				t.Errorf("among a hook's output, the outputs are %s", noisy)
			}

			s.Replace("module/main.tf", "vpc-1", "vpc-2")
			plan := tool.Command{Dir: s.Path("quiet"), Args: []string{"plan", "-detailed-exitcode"}, Accept: []int{2}}
			if result, err := s.Tools().Terragrunt(t.Context(), plan); err != nil || result.Code != 2 {
				t.Errorf("a plan with changes exited %d: %v", result.Code, err)
			}
			s.Replace("module/main.tf", `"vpc-2"`, "var.undeclared")
			if _, err := s.Tools().Terragrunt(t.Context(), plan); err == nil || !strings.Contains(err.Error(), "undeclared input variable") {
				t.Errorf("a broken module gave %v", err)
			}
		})
	}
}

const slowUnit = `s3: states
-- app/terragrunt.hcl --
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states", key = "app.tfstate", region = "us-east-1", use_lockfile = true }
}
-- app/main.tf --
resource "terraform_data" "slow" {
  provisioner "local-exec" {
    command = "touch \"$STARTED\" && sleep 600"
  }
}
`

func TestCancelReleasesTheLock(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Text(t, slowUnit), sandbox.Tofu)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			if _, err := os.Stat(s.Path("started")); err == nil {
				cancel()
			}
		}
	}()
	apply := tool.Command{Dir: s.Path("app"), Args: []string{"apply", "-auto-approve"}, Env: []string{"STARTED=" + s.Path("started")}}
	if _, err := s.Tools().Terragrunt(ctx, apply); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if objects := s.S3.List(); !slices.Equal(objects, []string{"states/app.tfstate"}) {
		t.Errorf("the interrupted apply left %q", objects)
	}
}

func TestMissingBucketIsNotCreated(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Text(t, strings.TrimPrefix(slowUnit, "s3: states")), sandbox.Tofu)
	s.Setenv("TG_BACKEND_BOOTSTRAP", "true")
	s.S3.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if r.Method == http.MethodPut {
			t.Errorf("Terragrunt wrote to %s", r.URL)
		}
		serve.ServeHTTP(w, r)
	})
	_, err := s.Tools().Terragrunt(t.Context(), tool.Command{Dir: s.Path("app"), Args: []string{"plan"}})
	if err == nil || !strings.Contains(err.Error(), "bucket") {
		t.Errorf("got %v", err)
	}
}
