package tool

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// setting is one Terragrunt option, by its environment variable since 0.73 and before.
type setting struct{ current, legacy string }

var tfPath = setting{"TG_TF_PATH", "TERRAGRUNT_TFPATH"}

// forced are switched on for every run.
var forced = []setting{
	{"TG_NON_INTERACTIVE", "TERRAGRUNT_NON_INTERACTIVE"},
	{"TG_NO_COLOR", "TERRAGRUNT_NO_COLOR"},
	{"TG_TF_FORWARD_STDOUT", "TERRAGRUNT_FORWARD_TF_STDOUT"},
	// Non-interactive means "yes" to every prompt, and two of them offer to change the state bucket.
	{"TG_BACKEND_REQUIRE_BOOTSTRAP", "TERRAGRUNT_FAIL_ON_STATE_BUCKET_CREATION"},
	{"TG_DISABLE_BUCKET_UPDATE", "TERRAGRUNT_DISABLE_BUCKET_UPDATE"},
}

// dropped would run something other than the unit as it is written, wrap its output, or log its inputs.
var dropped = []setting{
	{"TG_WORKING_DIR", "TERRAGRUNT_WORKING_DIR"},
	{"TG_CONFIG", "TERRAGRUNT_CONFIG"},
	{"TG_SOURCE", "TERRAGRUNT_SOURCE"},
	// A source map ignores the ref, so two versions of a module would plan alike.
	{"TG_SOURCE_MAP", "TERRAGRUNT_SOURCE_MAP"},
	// A copy of the checkout has no cache, so each run starts with init.
	{"TG_NO_AUTO_INIT", "TERRAGRUNT_AUTO_INIT"},
	{current: "TG_NO_DEPENDENCY_OUTPUTS"},
	{"TG_OUT_DIR", "TERRAGRUNT_OUT_DIR"},
	{"TG_JSON_OUT_DIR", "TERRAGRUNT_JSON_OUT_DIR"},
	{current: "TG_REPORT_FILE"},
	{current: "TG_FILTERS_FILE"},
	{"TG_LOG_CUSTOM_FORMAT", "TERRAGRUNT_LOG_CUSTOM_FORMAT"},
	{"TG_LOG_LEVEL", "TERRAGRUNT_LOG_LEVEL"},
	{"TG_LOG_FORMAT", "TERRAGRUNT_LOG_FORMAT"},
	{"TG_LOG_DISABLE", "TERRAGRUNT_LOG_DISABLE"},
	{"TG_INPUTS_DEBUG", "TERRAGRUNT_DEBUG"},
	{current: "TG_ALL"},
	{current: "TG_GRAPH"},
	{current: "TG_FILTER"},
	{current: "TG_FILTER_AFFECTED"},
	{current: "TG_BACKEND_BOOTSTRAP"},
	{legacy: "TERRAGRUNT_JSON_LOG"},
	{legacy: "TERRAGRUNT_TF_JSON_LOG"},
}

// dialect is how one Terragrunt binary wants to be called.
type dialect struct {
	program string
	// legacy binaries know only the TERRAGRUNT_ names, which later ones warn about or refuse.
	legacy bool
	// forwards is true where Terraform's commands are given directly, not after `run --`.
	forwards bool
	// oldInfo is true where `info print` is still spelled terragrunt-info.
	oldInfo bool
	// cachesProviders is true where Terragrunt gives OpenTofu a cache of providers unasked.
	cachesProviders bool
}

// Legacy reports whether Terragrunt predates the command line that 0.73 introduced.
func (t *Tools) Legacy(ctx context.Context) (bool, error) {
	d, err := t.terragrunt(ctx)
	return err == nil && d.legacy, err
}

// terragrunt reads the dialect from the help text, because many builds give their version as "latest".
func (t *Tools) terragrunt(ctx context.Context) (*dialect, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.dialect != nil {
		return t.dialect, nil
	}
	program := t.lookPath("terragrunt")
	if program == "" {
		return nil, diag.Errorf("missing-tool", "terragrunt was not found",
			"This command runs Terragrunt. Install version 0.67 or later, and put it on PATH.")
	}
	help, err := t.run(ctx, program, neutral(t.env), Command{Args: []string{"--help"}, Timeout: 2 * time.Minute})
	if err != nil {
		return nil, err
	}
	t.dialect = &dialect{
		program:  program,
		legacy:   !bytes.Contains(help.Stdout, []byte("TG_")),
		forwards: bytes.Contains(help.Stdout, []byte(" run-all ")),
		oldInfo:  bytes.Contains(help.Stdout, []byte(" terragrunt-info ")),

		cachesProviders: bytes.Contains(help.Stdout, []byte(noAutoCache.current)),
	}
	return t.dialect, nil
}

func (d *dialect) name(s setting) string {
	if d.legacy {
		return s.legacy
	}
	return s.current
}

func (d *dialect) args(terraformArgs []string) []string {
	if d.forwards {
		return terraformArgs
	}
	return append([]string{"run", "--"}, terraformArgs...)
}

func (d *dialect) environ(user environ) environ {
	env := neutral(user)
	for _, s := range forced {
		env = append(env, d.name(s)+"=true")
	}
	return env
}

// neutral removes, under each of its names, every setting that this package decides.
func neutral(env environ) environ {
	names := []string{tfPath.current, tfPath.legacy}
	for _, group := range [][]setting{forced, dropped} {
		for _, s := range group {
			names = append(names, s.current, s.legacy, strings.Replace(s.current, "TG_", "TERRAGRUNT_", 1))
		}
	}
	return env.without(names...)
}
