//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// standInTerragrunt keeps each state in a file of $STATES, and notes there the root that each command was run with.
const standInTerragrunt = `#!/bin/sh
set -e
[ "$1" != --help ] || { echo TG_; exit; }
[ "$1" != info ] || { echo "{\"working_dir\": \"$PWD\"}"; exit; }
key=stage/us-east-1/net/terraform.tfstate file=$STATES/new
! grep -q pinned_state ../../../root.hcl || key=stage/net/terraform.tfstate file=$STATES/old
cp ../../../root.hcl "$file.hcl"
case "$3 $4" in
  init*)
    type=s3 store='"bucket": "b", "region": "us-east-1"'
    ! grep -q azurerm ../../../root.hcl || type=azurerm store='"storage_account_name": "s", "container_name": "c"'
    mkdir -p .terraform
    echo "{\"backend\": {\"type\": \"$type\", \"config\": {$store, \"key\": \"$key\"}}}" >.terraform/terraform.tfstate ;;
  "state pull") [ ! -e "$file" ] || cat "$file" ;;
  "state push") [ -n "$LOSE_WRITES" ] || cat >"$file" ;;
esac
`

const standInState = `{"version": 4, "serial": 2, "lineage": "ours", "outputs": {"zone": {"value": "a"}}, "resources": []}`

// withStandIn relocates a case that names a real kind of backend. No tool that could reach one is left on its PATH.
func withStandIn(t *testing.T, name string) (s *sandbox.Sandbox, states *fixture.Repo) {
	t.Helper()
	t.Parallel()
	const refuses = "#!/bin/sh\necho 'Only Terragrunt may run the engine' >&2\nexit 1\n"
	states = fixture.Plain(t, fixture.Files{
		"terragrunt": standInTerragrunt, "tofu": refuses, "terraform": refuses, "old": standInState,
	})
	s = sandbox.Offline(t, fixture.In(t, "offline", name)[0])
	s.Setenv("PATH", states.Path(".")+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.Setenv("STATES", states.Path("."))
	s.Expect(0, "relocate", "--env", "stage", "--region", "us-east-1")
	return s, states
}

func contentOf(name string) string {
	data, _ := os.ReadFile(name)
	return strings.TrimSpace(string(data))
}

func TestStateMoveLeavesRolesAndSettingsToTerragrunt(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"azure-keys", "role-chain", "role-oidc"} {
		t.Run(name, func(t *testing.T) {
			s, states := withStandIn(t, name)
			pinned := contentOf(s.Path("root.hcl"))
			requireText(t, s.Expect(0, "state", "move", "--format", "json").Stdout, `"moved"`)
			requireEqual(t, "the copy", contentOf(states.Path("new")), standInState)
			requireEqual(t, "the root that read the source", contentOf(states.Path("old.hcl")), pinned)
			requireEqual(t, "the root that read the copy", contentOf(states.Path("new.hcl")), contentOf(s.Path("root.hcl")))
		})
	}
}

func TestAPinStaysUnlessTheCopyReadsBack(t *testing.T) {
	s, _ := withStandIn(t, "role-chain")
	s.Setenv("LOSE_WRITES", "yes")
	requireText(t, s.Expect(2, "state", "move").Stdout, "does not read back")
	requireText(t, contentOf(s.Path("root.hcl")), "pinned_state")
}
