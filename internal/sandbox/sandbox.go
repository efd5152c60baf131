package sandbox

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/internal/tool"
)

// timeout ends a command that hangs, as Terragrunt does on some cycles.
const timeout = 10 * time.Minute

// Sandbox is a case's repository, and the world that its tools see.
type Sandbox struct {
	*fixture.Repo
	S3 *S3
	// Program is what Run runs. Empty means tfrewire, built from this checkout.
	Program string

	t     testing.TB
	c     *fixture.Case
	env   []string
	tools *tool.Tools
}

// New commits the case and makes the buckets that its `s3:` steps name. Nothing is applied yet.
func New(t testing.TB, c *fixture.Case, toolchain Toolchain) *Sandbox {
	t.Helper()
	buckets := strings.Fields(strings.Join(c.Values("s3"), " "))
	s := &Sandbox{Repo: c.Repo(t), S3: startS3(t, buckets), t: t, c: c}
	s.env = environment(t, toolchain, s.S3.URL)
	// A module call's source cannot be computed, so a case names the repository ../NAME as https://git.test/NAME.
	s.env = append(s.env, "GIT_CONFIG_COUNT=4", "GIT_CONFIG_KEY_3=url.file://"+filepath.ToSlash(s.Work)+"/.insteadOf", "GIT_CONFIG_VALUE_3=https://git.test/")
	s.tools = tool.New(s.env)
	if err := s.tools.Check(t.Context()); err != nil {
		t.Fatalf("%v\n\n`make tools` installs what the tests need.", err)
	}
	if legacy, _ := s.tools.Legacy(t.Context()); legacy != toolchain.legacy {
		t.Fatalf("the %s toolchain found the wrong generation of Terragrunt: run `make tools`, and keep versions before 0.73 off PATH", toolchain.Name)
	}
	if toolchain != Tofu && len(buckets) > 0 {
		t.Fatalf("give the %s toolchain local state only: it cannot be relied on to address the sandbox's S3 server", toolchain.Name)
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
		"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL_IAM", "AWS_ENDPOINT_URL_DYNAMODB",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy",
	} {
		env = append(env, name+"="+server)
	}
	return append(env,
		"PATH="+toolchain.path(), "TG_TF_PATH="+toolchain.binary, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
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

// Result is how a run of tfrewire ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Command prepares a run of tfrewire at the root, for a test that starts or stops it by itself.
func (s *Sandbox) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	program := s.Program
	if program == "" {
		program = Binary(s.t)
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), timeout)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.Dir, s.Env(), time.Minute
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// Run runs tfrewire at the root, whatever its exit code.
func (s *Sandbox) Run(args ...string) Result {
	s.t.Helper()
	return s.RunIn(s.Dir, args...)
}

// RunIn is Run in another directory.
func (s *Sandbox) RunIn(dir string, args ...string) Result {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() < 0 {
		s.t.Fatalf("tfrewire %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	if name := schemaOf(args, cmd.ProcessState.ExitCode()); name != "" && s.Program == "" {
		if err := validate(s.t, name, stdout.String()); err != nil {
			s.t.Errorf("tfrewire %s breaks its schema: %v", strings.Join(args, " "), err)
		}
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Expect is Run, and stops the test on any other exit code.
func (s *Sandbox) Expect(code int, args ...string) Result {
	s.t.Helper()
	result := s.Run(args...)
	if result.Code != code {
		s.t.Fatalf("tfrewire %s exited %d, not %d\n%s%s", strings.Join(args, " "), result.Code, code, result.Stdout, result.Stderr)
	}
	return result
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
