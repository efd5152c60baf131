//go:build unix

package tool

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// fake makes Tools whose PATH has only these shell scripts, and returns their directory too.
func fake(t *testing.T, scripts map[string]string, env ...string) (*Tools, string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH='"+os.Getenv("PATH")+"'\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return New(append(env, "PATH="+dir)), dir
}

func TestChoiceOfBinary(t *testing.T) {
	all := map[string]string{"tofu": "", "terraform": "", "new": "", "old": "", "unit": ""}
	for _, test := range []struct {
		scripts    map[string]string
		env        []string
		unit, want string
	}{
		{all, []string{"TG_TF_PATH=new", "TERRAGRUNT_TFPATH=old"}, "unit", "new"},
		{all, []string{"TERRAGRUNT_TFPATH=old"}, "unit", "old"},
		{all, nil, "unit", "unit"},
		{all, nil, "", "tofu"},
		{map[string]string{"terraform": ""}, nil, "", "terraform"},
	} {
		tools, dir := fake(t, test.scripts, test.env...)
		if got, err := tools.TerraformPath(test.unit); err != nil || got != filepath.Join(dir, test.want) {
			t.Errorf("%q gave %s, %v; want %s", test.env, got, err, test.want)
		}
	}
}

func TestMissingToolHasRemedy(t *testing.T) {
	for want, test := range map[string]struct {
		scripts map[string]string
		env     []string
	}{
		"terragrunt was not found":             {scripts: map[string]string{"tofu": ""}},
		"Neither tofu nor terraform was found": {scripts: map[string]string{"terragrunt": ""}},
		"tufo was not found":                   {map[string]string{"terragrunt": "", "tofu": ""}, []string{"TG_TF_PATH=tufo"}},
	} {
		tools, _ := fake(t, test.scripts, test.env...)
		d, _ := errors.AsType[diag.Diagnostic](tools.Check(t.Context()))
		if d.Summary != want || !strings.Contains(d.Detail, "Install") {
			t.Errorf("got %v, want %s", d, want)
		}
	}
}

func TestDialects(t *testing.T) {
	for _, test := range []struct{ help, args, has, lacks string }{
		{"  run-all  x [$TERRAGRUNT_CONFIG]", "plan", "TERRAGRUNT_FAIL_ON_STATE_BUCKET_CREATION=true\n", "TG_"},
		{"  run-all  x [$TG_CONFIG]", "plan", "TG_NON_INTERACTIVE=true\n", "TERRAGRUNT_"},
		{"  run  x [$TG_CONFIG]", "run -- plan", "TG_DISABLE_BUCKET_UPDATE=true\n", "TERRAGRUNT_"},
	} {
		script := `if [ "$1" = --help ]; then echo '` + test.help + `'; else echo "$*"; env; fi`
		tools, dir := fake(t, map[string]string{"terragrunt": script, "terraform": ""},
			"TERRAGRUNT_TFPATH=terraform", "TG_ALL=true", "TERRAGRUNT_WORKING_DIR=elsewhere", "TF_LOG=trace")
		result, err := tools.Terragrunt(t.Context(), Command{Args: []string{"plan"}})
		args, env, _ := strings.Cut(string(result.Stdout), "\n")
		if err != nil || args != test.args || !strings.Contains(env, test.has) || !strings.Contains(env, "PATH="+filepath.Join(dir, "terraform")) {
			t.Errorf("%s: ran %q, %v with\n%s", test.help, args, err, env)
		}
		for _, unwanted := range []string{test.lacks, "TG_ALL", "elsewhere", "TF_LOG"} {
			if strings.Contains(env, unwanted) {
				t.Errorf("%s: the environment holds %s", test.help, unwanted)
			}
		}
	}
}

func TestInputsAndAcceptedCode(t *testing.T) {
	tools, dir := fake(t, map[string]string{"tofu": `cat; echo " $NAME $TF_INPUT" *; exit 2`}, "NAME=ambient")
	result, err := tools.Terraform(t.Context(), Command{Dir: dir, Stdin: []byte("state"), Env: []string{"NAME=given"}, Accept: []int{2}})
	if err != nil || result.Code != 2 || string(result.Stdout) != "state given 0 tofu\n" {
		t.Errorf("got %q, code %d, %v", result.Stdout, result.Code, err)
	}
}

func TestErrorQuotesOnlyTheEndOfStderr(t *testing.T) {
	tools, dir := fake(t, map[string]string{"tofu": `echo secret; echo first >&2; seq 9000 >&2; printf '\033[31mlast\033[0m\n' >&2; exit 3`})
	_, err := tools.Terraform(t.Context(), Command{Dir: dir, Args: []string{"init", "-backend-config=token=secret"}, Accept: []int{2}})
	if err == nil {
		t.Fatal("exit code 3 was accepted")
	}
	text := err.Error()
	if !strings.HasPrefix(text, "`tofu init -backend-config=...` in "+dir+" exited with code 3\n") ||
		!strings.HasSuffix(text, "9000\nlast") || strings.Contains(text, "secret") || strings.Contains(text, "first") {
		t.Errorf("the error is %s", text)
	}
}

func TestTimeout(t *testing.T) {
	tools, _ := fake(t, map[string]string{"tofu": "exec sleep 600"})
	_, err := tools.Terraform(t.Context(), Command{Timeout: 50 * time.Millisecond})
	if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "timed out") {
		t.Errorf("got %v", err)
	}
}

// The child holds a pipe open, so reading it to the end waits both for its start and for its death.
func TestCancelStopsDescendants(t *testing.T) {
	for name, test := range map[string]struct {
		child, want string
		grace       time.Duration
	}{
		"polite":   {`trap 'echo unlocked; exit 0' INT; printf .; while :; do sleep 1; done`, "unlocked\n", time.Minute},
		"stubborn": {`trap '' INT; printf .; sleep 600; echo survived`, "", 50 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			tools, dir := fake(t, map[string]string{"tofu": "./child; exit 0", "child": "exec >pipe; " + test.child})
			tools.grace = test.grace
			pipe := filepath.Join(dir, "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			said := make(chan string)
			go func() { said <- cancelOnFirstByte(pipe, cancel) }()
			if _, err := tools.Terraform(ctx, Command{Dir: dir}); !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v", err)
			}
			if got := <-said; got != test.want {
				t.Errorf("the child said %q, want %q", got, test.want)
			}
		})
	}
}

func cancelOnFirstByte(pipe string, cancel func()) string {
	defer cancel()
	file, err := os.Open(pipe)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Read(make([]byte, 1)); err != nil {
		return err.Error()
	}
	cancel()
	rest, _ := io.ReadAll(file)
	return string(rest)
}

func TestJSONAmongNoise(t *testing.T) {
	const outputs = `{"id": {"type": "string", "value": "{}"}}`
	plan := HasFields("format_version")
	for _, test := range []struct {
		stdout string
		accept func(map[string]json.RawMessage) bool
		want   string
	}{
		{outputs, IsOutputs, outputs},
		{"{}\n", IsOutputs, "{}"},
		{"hook {braces}\n{\"Account\": \"1\"}\nno newline" + outputs + "\n{\"done\": true}\n", IsOutputs, outputs},
		{"{}\n" + outputs + "\n{}\n", IsOutputs, outputs},
		{`{"format_version": "1"} bye {`, plan, `{"format_version": "1"}`},
		{`{"prior_state": {"format_version": "1"}, "cut`, plan, ""},
		{"", IsOutputs, ""},
	} {
		got, err := Result{Stdout: []byte(test.stdout)}.JSON(test.accept)
		if string(got) != test.want || (test.want == "") != errors.Is(err, ErrNoJSON) {
			t.Errorf("%q gave %q, %v", test.stdout, got, err)
		}
	}
}

func TestOnlyALockedCacheIsShared(t *testing.T) {
	const cache, modern = PluginCacheDir + "=/cache", "TG_NO_AUTO_PROVIDER_CACHE_DIR"
	for _, test := range []struct {
		help, engine, env string
		want              bool
	}{
		{modern, "OpenTofu v1.10.0", "", true},
		{modern, "OpenTofu v1.10.0", modern + "=true", false},
		{"", "OpenTofu v1.10.0", "", false},
		{"", "OpenTofu v1.10.0", cache, true},
		{modern, "OpenTofu v1.9.4", cache, false},
		{modern, "Terraform v1.15.5", cache, false},
		{"", "Terraform v1.15.5", "TERRAGRUNT_PROVIDER_CACHE=1", true},
	} {
		tools, _ := fake(t, map[string]string{"terragrunt": "echo " + test.help, "tofu": "echo " + test.engine}, test.env)
		if got := tools.SharesProviders(t.Context(), ""); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
