//go:build e2e && unix

package e2e

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

const plainRoot = `
root: site | -backend-config=workspace_dir=../.state | -var=name=www | blue
plain: yes
exists: .state/blue/terraform.tfstate
-- site/main.tf --
terraform {
  backend "local" {}
}

variable "name" {}

output "name" {
  value = var.name
}
`

func TestPlainRootsCanPassAndFail(t *testing.T) {
	t.Parallel()
	c := fixture.Text(t, plainRoot)
	s := sandbox.New(t, c, sandbox.Tofu)
	requireError(t, rehearse(s, c, tipOnly), "")

	r := &runner{Sandbox: s}
	r.Replace("site/main.tf", "var.name", "upper(var.name)")
	requireError(t, r.plain("yes"), "WWW")
}
