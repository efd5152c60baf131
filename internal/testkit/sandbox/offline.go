package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// Offline gives a sandbox in which only tfrewire and git can run. It needs none of the real tools.
func Offline(t testing.TB, c *fixture.Case) *Sandbox {
	t.Helper()
	// A dry run of split starts Terragrunt. A real one would go to the case's backend, which has no stand-in here.
	refusing := t.TempDir()
	for _, name := range []string{"terragrunt", "tofu", "terraform"} {
		must(t, os.Symlink(refuser(t), filepath.Join(refusing, name)))
	}
	env := append(fixture.Env("TF_", "TG_", "TERRAGRUNT_", "AWS_"),
		"PATH="+refusing+string(os.PathListSeparator)+os.Getenv("PATH"),
		"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1")
	return &Sandbox{Repo: c.Repo(t), Case: c, t: t, env: env}
}

// refuser gives a program that fails, whatever it is asked.
func refuser(t testing.TB) string {
	t.Helper()
	return filepath.Join(fixture.Root(t), "internal", "testkit", "sandbox", "testdata", "refuse.sh")
}

// IsOffline reports whether the sandbox lacks the real tools.
func (s *Sandbox) IsOffline() bool { return s.S3 == nil }
