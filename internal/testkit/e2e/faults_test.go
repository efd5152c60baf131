//go:build e2e && unix

package e2e

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const oneUnit = `
s3: states
-- app/terragrunt.hcl --
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/.state/app.tfstate" }
}
inputs = { name = "one" }
-- app/main.tf [bom] --
variable "name" {}
resource "terraform_data" "app" {
  triggers_replace = var.name
}
output "name" {
  value = var.name
}
-- attic/main.tf --
data "terraform_remote_state" "old" {}
`

func withImpostor(t *testing.T, c *fixture.Case, fault string) *sandbox.Sandbox {
	t.Helper()
	s := sandbox.New(t, c, sandbox.Tofu)
	s.Program = writeImpostor(t, fault)
	return s
}

func TestRunnerCatchesFaults(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, fault, want string }{
		{"wrong value", `change() { name two; commit Break; }`, "run: convert: app does not plan clean"},
		{"wrong midway", `change() { name two; commit Break; name one; note Repair; }`, `at the commit "Break": app does not plan clean`},
		{"broken module", `change() { echo "}" >>app/main.tf; commit Break; }`, "app cannot be planned"},
		{"dry run writes", `preview() { touch app/x.secret.tfvars; }`, `the dry run changed ["file app/x.secret.tfvars"]`},
		{"dry run lies", `preview() { true; }`, "the dry run's diff gives another tree"},
		{"exit code", `preview() { exit 2; }`, "exited 2, not [0]"},
		{"never settles", `convert() { git switch -qC work; note again; }`, "a second run changed"},
		{"commits to main", `convert() { change; }`, "main moved"},
		{"leaves litter", `change() { note first; touch litter; }`, "the work tree is dirty"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			c := fixture.Text(t, "run: convert"+oneUnit)
			if err := rehearse(withImpostor(t, c, test.fault), c, everyCommit); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}

func TestRunnerCatchesDestructiveRefusal(t *testing.T) {
	t.Parallel()
	c := fixture.Text(t, "try: convert"+oneUnit)
	s := withImpostor(t, c, `preview() { exit 1; }; convert() { rm .state/app.tfstate; exit 1; }`)
	if err := rehearse(s, c, everyCommit); err == nil || !strings.Contains(err.Error(), `a refusal changed ["file .state/app.tfstate"]`) {
		t.Errorf("got %v", err)
	}
}

func TestEveryStepCanPassAndFail(t *testing.T) {
	t.Parallel()
	c := fixture.Text(t, `run: convert --only 'a b'
left: 1
kept: no-unit
has: a*n.tf ^\ufeffvariable
lacks: app/* third
same: attic/*
exists: .state/app.tfstate
exists: s3://states/a/b
commits: 2
oneshot: convert
output: app "value": ?"one"
rebuild: yes
pending: new*
add: broken
units: 3
run: check
fails: new-broken
apply: new
output: new "value": ?"two"
sh: git rm -rq new new-broken && git commit -qm Remove`+oneUnit+`-- +broken/new-broken/terragrunt.hcl --
-- +broken/new-broken/main.tf --
}
-- +broken/new/terragrunt.hcl --
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/.state/new.tfstate" }
}
-- +broken/new/main.tf --
output "name" {
  value = "two"
}
`)
	s := withImpostor(t, c, "")
	s.S3.Put("states/a/b", nil)
	if err := rehearse(s, c, everyCommit); err != nil {
		t.Fatal(err)
	}

	r := &runner{Sandbox: s}
	r.firstOutputs = r.outputs()
	r.Replace("app/terragrunt.hcl", `"one"`, `"two"`)
	r.Commit("Rename")
	for _, step := range fixture.Text(t, `
left: 0
kept: cycle
has: app/* third
lacks: app/* second
lacks: nowhere/* second
same: app/*
same: nowhere/*
exists: nowhere
exists: s3://states/a/b
commits: 9
output: app three
fails: app
fails: nowhere
oneshot: convert
rebuild: yes
misspelt: yes
`).Steps {
		if r.do(step) == nil {
			t.Errorf("%s passed", step)
		}
	}
}
