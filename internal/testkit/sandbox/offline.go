package sandbox

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// Offline gives a sandbox in which only tfrewire and git can run. It needs none of the real tools.
func Offline(t testing.TB, c *fixture.Case) *Sandbox {
	t.Helper()
	return &Sandbox{Repo: c.Repo(t), Case: c, t: t, env: fixture.Env("TF_", "TG_", "TERRAGRUNT_", "AWS_")}
}

// IsOffline reports whether the sandbox lacks the real tools.
func (s *Sandbox) IsOffline() bool { return s.S3 == nil }
