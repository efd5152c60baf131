package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// Sandbox is a case's repository, and the world that its tools see.
type Sandbox struct {
	*fixture.Repo
	Case *fixture.Case
	S3   *S3
	// Kubernetes is nil unless the case has that provider.
	Kubernetes *Kubernetes
	// Program is what Run runs. Empty means tfrewire, built from this checkout.
	Program string

	t     testing.TB
	env   []string
	tools *tool.Tools
	// legacy says that Terragrunt is older than 0.73.
	legacy bool
	// applied lists the units that Apply was given.
	applied []string
}

// New commits the case and makes the buckets that its `s3:` steps name. Nothing is applied yet.
func New(t testing.TB, c *fixture.Case, toolchain Toolchain) *Sandbox {
	t.Helper()
	buckets := strings.Fields(strings.Join(c.Values("s3"), " "))
	s := &Sandbox{Repo: c.Repo(t), Case: c, S3: startS3(t, buckets), t: t, legacy: toolchain.legacy}
	s.env = environment(t, toolchain, s.S3.URL)
	// A module call's source cannot be computed, so a case names the repository ../NAME as https://git.test/NAME.
	s.env = append(s.env,
		"GIT_CONFIG_COUNT=4",
		"GIT_CONFIG_KEY_3=url.file://"+filepath.ToSlash(s.Work)+"/.insteadOf",
		"GIT_CONFIG_VALUE_3=https://git.test/",
	)
	s.useProviders(c.Values("provider"))
	s.tools = tool.New(s.env)
	if err := s.tools.Check(t.Context()); err != nil {
		t.Fatalf("%v\n\n`make tools` installs what the tests need.", err)
	}
	legacy, err := s.tools.Legacy(t.Context())
	must(t, err)
	if legacy != toolchain.legacy {
		t.Fatalf("the %s toolchain found the wrong generation of Terragrunt: "+
			"run `make tools`, and keep versions before 0.73 off PATH", toolchain.Name)
	}
	if toolchain != Tofu && len(buckets) > 0 {
		t.Fatalf("give the %s toolchain local state only: "+
			"it cannot be relied on to address the sandbox's S3 server", toolchain.Name)
	}
	return s
}

func environment(t testing.TB, toolchain Toolchain, server string) []string {
	t.Helper()
	scratch := t.TempDir()
	empty := filepath.Join(scratch, "empty")
	must(t, os.WriteFile(empty, nil, 0o644))
	env := fixture.Env("AWS_", "ARM_", "AZURE_", "GOOGLE_", "TF_", "TG_", "TERRAGRUNT_")
	for _, name := range []string{
		"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL_IAM",
		"AWS_ENDPOINT_URL_DYNAMODB",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy",
	} {
		env = append(env, name+"="+server)
	}
	return append(env,
		"PATH="+toolchain.path(), "TG_TF_PATH="+toolchain.binary, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE="+empty, "AWS_SHARED_CREDENTIALS_FILE="+empty, "TF_CLI_CONFIG_FILE="+empty,
		"XDG_CACHE_HOME="+scratch, "CHECKPOINT_DISABLE=1", "NO_COLOR=1",
	)
}

// Env gives the environment of every command. The caller must not change the slice.
func (s *Sandbox) Env() []string { return s.env[:len(s.env):len(s.env)] }

// Tools runs the real tools in that environment.
func (s *Sandbox) Tools() *tool.Tools { return s.tools }

// Setenv sets a variable for the commands that follow.
func (s *Sandbox) Setenv(name, value string) {
	s.env = append(s.env, name+"="+value)
	s.tools = tool.New(s.env)
}

// Everything is all that a dry run or a refusal must leave alone: the repository with its ignored files and
// its empty directories, the case's other repositories, and the objects on the server.
func (s *Sandbox) Everything() fixture.Snapshot {
	s.t.Helper()
	all := s.Repo.Everything()
	for _, name := range s.Case.Siblings() {
		for key, value := range s.Sibling(name).Everything() {
			all["../"+name+": "+key] = value
		}
	}
	if !s.IsOffline() {
		for _, name := range s.S3.List() {
			data, _ := s.S3.Get(name)
			all["object "+name] = string(data)
		}
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
