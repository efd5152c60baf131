package sandbox

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/fixture"
)

// Offline gives a sandbox in which only tfrewire and git can run. It needs none of the real tools.
func Offline(t testing.TB, c *fixture.Case) *Sandbox {
	t.Helper()
	return &Sandbox{Repo: c.Repo(t), t: t, c: c, env: fixture.Env("TF_", "TG_", "TERRAGRUNT_", "AWS_")}
}
