//go:build e2e

package e2e

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/verify"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const (
	soleApp  = "live/app"
	soleUnit = soleApp + "/terragrunt.hcl"
	soleCode = "modules/app/main.tf"
)

var (
	soleSame      = map[string]verify.Status{soleApp: verify.Same}
	soleDifferent = map[string]verify.Status{soleApp: verify.Different}
)

// soleCase is one unit that runs this code, after some steps.
func soleCase(t *testing.T, steps, code string) *fixture.Case {
	t.Helper()
	return fixture.Text(t, steps+`
-- .gitignore --
.state
.terra*
-- live/app/terragrunt.hcl --
terraform {
  source = "../../modules//app"
}
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/.state/app.tfstate" }
}
inputs = { region = "us-east-1" }
-- modules/app/main.tf --
`+code+"\n")
}

const plainCode = `resource "terraform_data" "app" {
  input = "one"
}
output "id" { value = terraform_data.app.id }`

// watchEngine gives a function that lists the plans and shows since it was last called, as in "refresh=false show".
func watchEngine(t *testing.T, s *sandbox.Sandbox) func() string {
	t.Helper()
	engine, err := s.Tools().TerraformPath("")
	dir := t.TempDir()
	wrapper, log := filepath.Join(dir, filepath.Base(engine)), filepath.Join(dir, "log")
	script := fmt.Sprintf("#!/bin/sh\necho \"$*\" >> '%s'\nexec '%s' \"$@\"\n", log, engine)
	if err := errors.Join(err, os.WriteFile(wrapper, []byte(script), 0o755)); err != nil {
		t.Fatal(err)
	}
	s.Setenv("TG_TF_PATH", wrapper)
	return func() string {
		calls, _ := os.ReadFile(log)
		_ = os.Remove(log)
		return strings.Join(regexp.MustCompile(`(?m)^show|refresh=\w+`).FindAllString(string(calls), -1), " ")
	}
}

func requireCalls(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("the engine ran %q, not %q", got, want)
	}
}

func TestVerifyNeitherRefreshesNorShowsTwoEmptyPlans(t *testing.T) {
	t.Parallel()
	for _, toolchain := range []sandbox.Toolchain{sandbox.Tofu, sandbox.Terraform, sandbox.Legacy} {
		t.Run(toolchain.Name, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t, soleCase(t, "", plainCode), toolchain)
			s.ApplyAll()
			calls := watchEngine(t, s)
			s.Replace(soleCode, `"one"`, `lower("ONE")`)
			verified(t, s, soleSame)
			requireCalls(t, calls(), "refresh=false refresh=false")
			// The pass without a refresh is in the cache, and must not answer for this one.
			verified(t, s, soleSame, "--refresh")
			requireCalls(t, calls(), "refresh=true refresh=true")
			s.Replace(soleCode, "ONE", "TWO")
			verified(t, s, soleDifferent)
			requireCalls(t, calls(), "refresh=false refresh=false show show")
		})
	}
}

func TestVerifyNamesWhatWasPending(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, soleCase(t, "", plainCode), sandbox.Tofu)
	s.ApplyAll()
	s.Replace(soleCode, "one", "two")
	s.Commit("Change the input, and do not apply")
	s.Replace(soleCode, `"two"`, `lower("TWO")`)
	calls := watchEngine(t, s)
	for range 2 {
		requireText(t, fmt.Sprint(verified(t, s, soleSame)[soleApp].PendingChanges), "[{terraform_data.app update}]")
	}
	for _, format := range []string{"text", "markdown"} {
		requireText(t, s.Expect(0, "verify", "--format", format).Stdout, "  terraform_data.app: update, already pending")
	}
	// One plan names the changes of both, and the cache has them from then on.
	requireCalls(t, calls(), "refresh=false refresh=false show")
}

func TestVerifyRefreshesWhereAPassWouldBeInDoubt(t *testing.T) {
	t.Parallel()
	const source = "  source = "
	for reason, change := range map[string]func(*sandbox.Sandbox){
		"environment": func(s *sandbox.Sandbox) {
			s.Replace(soleUnit, source, "extra_arguments \"account\" {\ncommands = [\"plan\"]\nenv_vars = { AWS_PROFILE = \"prod\" }\n}\n"+source)
		},
		"hooks": func(s *sandbox.Sandbox) {
			s.Replace(soleUnit, source, "before_hook \"login\" {\ncommands = [\"plan\"]\nexecute = [\"true\"]\n}\n"+source)
		},
		"generated files": func(s *sandbox.Sandbox) {
			s.Replace(soleUnit, "inputs", "generate \"key\" {\npath = \"key.ini\"\nif_exists = \"overwrite\"\ncontents = \"prod\"\n}\ninputs")
		},
		"kubeconfig changed": func(s *sandbox.Sandbox) { s.Write(soleApp+"/kubeconfig", "current-context: prod") },
		"different states": func(s *sandbox.Sandbox) {
			// The copy is out of date, and both plans are empty all the same.
			s.Write(".state/copy.tfstate", strings.ReplaceAll(s.Read(".state/app.tfstate"), `"one"`, `"two"`))
			s.Replace(soleUnit, "app.tfstate", "copy.tfstate")
			s.Replace(soleCode, "one", "two")
		},
		"settings changed": func(s *sandbox.Sandbox) { s.Write("modules/app/provider.tf", `provider "terraform" {}`) },
		"ignores": func(s *sandbox.Sandbox) {
			s.Replace(soleCode, "  input", "lifecycle { ignore_changes = [input] }\n  input")
		},
		"only the engine can read": func(s *sandbox.Sandbox) {
			s.Setenv("TF_ENCRYPTION", `key_provider "pbkdf2" "k" {
  passphrase = "a passphrase for this test"
  iterations = 200000
}
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
plan { method = method.aes_gcm.m }`)
			s.Replace(soleCode, `"one"`, `lower("ONE")`)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			s := sandbox.New(t, soleCase(t, "", plainCode), sandbox.Tofu)
			s.ApplyAll()
			change(s)
			calls := watchEngine(t, s)
			requireText(t, verified(t, s, soleSame)[soleApp].Refreshed, reason)
			requireText(t, calls(), "refresh=true refresh=true")
		})
	}
}

func TestVerifyFailsOnAProviderInAnotherAccount(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, soleCase(t, "provider: aws", `variable "region" { type = string }
provider "aws" { region = var.region }
resource "aws_ssm_parameter" "app" {
  name  = "app"
  type  = "String"
  value = "one"
}`), sandbox.Tofu)
	s.ApplyAll()
	// Without a refresh, both plans are empty.
	s.Replace(soleCode, "{ region = var.region }",
		"{\nregion = var.region\nassume_role { role_arn = \"arn:aws:iam::222222222222:role/deploy\" }\n}")
	unit := verified(t, s, soleDifferent)[soleApp]
	requireText(t, fmt.Sprint(unit.Refreshed, unit.Differences), "settings changed", "{aws_ssm_parameter.app no-op create []}")
}

// packedMirror offers the archive provider of Terraform as a zip, as a registry does, and gives that file.
func packedMirror(t *testing.T, s *sandbox.Sandbox) string {
	t.Helper()
	const address = "registry.terraform.io/hashicorp/archive"
	platform := runtime.GOOS + "_" + runtime.GOARCH
	found, _ := filepath.Glob(s.Path(soleApp + "/.terragrunt-cache/*/*/app/.terraform/providers/" + address + "/*"))
	if len(found) != 1 {
		t.Fatalf("the provider is at %q", found)
	}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	if err := errors.Join(writer.AddFS(os.DirFS(filepath.Join(found[0], platform))), writer.Close()); err != nil {
		t.Fatal(err)
	}
	mirror := &fixture.Repo{T: t, Dir: t.TempDir()}
	name := fmt.Sprintf("%s/terraform-provider-archive_%s_%s.zip", address, filepath.Base(found[0]), platform)
	mirror.Write(name, packed.String())
	mirror.Write("cli.tfrc", fmt.Sprintf("provider_installation {\nfilesystem_mirror { path = %q }\n}", mirror.Dir))
	s.Setenv("TF_CLI_CONFIG_FILE", mirror.Path("cli.tfrc"))
	return mirror.Path(name)
}

func TestVerifyInstallsAProviderOnce(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, soleCase(t, "provider: archive", plainCode+`
terraform {
  required_providers {
    archive = { source = "hashicorp/archive" }
  }
}`), sandbox.Terraform)
	s.ApplyAll()
	packed := packedMirror(t, s)
	lock := s.Read(soleApp + "/.terraform.lock.hcl")
	// The first plan spoils the package, so no later init can install it.
	spoil := fmt.Sprintf("after_hook \"spoil\" {\ncommands = [\"plan\"]\nexecute = [\"cp\", %q, %q]\n}\n", os.DevNull, packed)
	s.Replace(soleUnit, "  source = ", spoil+"  source = ")
	s.Commit("Spoil the mirror")
	s.Replace(soleCode, `"one"`, `lower("ONE")`)
	s.Setenv("TF_PLUGIN_CACHE_DIR", t.TempDir())
	if err := os.Remove(s.Path(soleApp + "/.terraform.lock.hcl")); err != nil {
		t.Fatal(err)
	}
	verified(t, s, soleSame)
	// The worker of another run has an empty cache, and borrows what the lock file names from the user's.
	s.Write(soleApp+"/.terraform.lock.hcl", lock)
	verified(t, s, soleSame, "--no-cache")
}
