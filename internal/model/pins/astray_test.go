package pins_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

const movedUnit = `
-- root.hcl --
locals {
  # tfrewire pins, version 1
  pinned_state = { "stage/eu/app" = "stage/app" }
}
remote_state {
  backend = "s3"
  config  = { bucket = "states-${get_aws_account_id()}", key = %s }
}
-- stage/eu/app/main.tf --
resource "terraform_data" "app" {}
-- stage/eu/app/terragrunt.hcl --
include { path = find_in_parent_folders("root.hcl") }
-- stage/tfrewire.moves.json --
{"version": 2, "units": {"eu/app": {"from": "app"%s}}}`

func TestAstray(t *testing.T) {
	t.Parallel()
	const (
		plain  = `path_relative_to_include()`
		pinned = `lookup(local.pinned_state, path_relative_to_include(), path_relative_to_include())`
		oldKey = `, "key": "stage/app"`
		copied = `, "state": {"from": "s3://states-1/stage/app", "to": "s3://states-1/stage/eu/app"}`
		byEnv  = `, "key": "${get_env(\"TEAM\")}/stage/app"`
	)
	inTeam := func(key string) string { return `"${get_env("TEAM", "a")}/${` + key + `}"` }
	for name, c := range map[string]struct{ key, entry, want string }{
		"pinned":                        {pinned, oldKey, ""},
		"pinned, by the first release":  {pinned, "", ""},
		"copied":                        {plain, oldKey + copied, ""},
		"copied, by the first release":  {plain, copied, ""},
		"the pin is lost":               {plain, oldKey, "has its state at stage/app"},
		"the first release's is lost":   {plain, "", "no key reads its pin"},
		"a third key after the copy":    {`"other"`, copied, "has its state at s3://states-1/stage/eu/app"},
		"pinned in any environment":     {inTeam(pinned), byEnv, ""},
		"lost in any environment":       {inTeam(plain), byEnv, "/stage/app, so"},
		"copied in another environment": {inTeam(plain), byEnv + copied, ""},
		"from a file of one checkout":   {`file("secret.txt")`, oldKey, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := open(t, fmt.Sprintf(movedUnit, c.key, c.entry))
			strays, err := pins.Astray(graph.Load(files, graph.Options{Env: map[string]string{"TEAM": "b"}}))
			requireRefusal(t, err, "")
			got := ""
			for _, stray := range strays {
				got += stray.Cause()
			}
			if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
}
