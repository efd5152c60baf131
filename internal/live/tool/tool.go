package tool

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
)

// Tools finds and runs the programs of one environment. It is safe for concurrent use.
type Tools struct {
	env   environ
	grace time.Duration

	mu      sync.Mutex
	dialect *dialect
	// locking says, by engine, whether it locks its cache of providers.
	locking memo.Map[string, bool]
}

// Command is one run of tofu or terraform, alone or under Terragrunt.
type Command struct {
	Dir string
	// Engine is the unit's terraform_binary, or "", for a run without Terragrunt.
	Engine string
	// Args are Terraform's, such as "output", "-json".
	Args []string
	// Env holds NAME=VALUE pairs that override every other setting.
	Env   []string
	Stdin []byte
	// Timeout limits the run, unless it is zero.
	Timeout time.Duration
	// Accept lists the exit codes, besides 0, that are not an error.
	Accept []int
}

// New uses env, in the form of os.Environ, both to find the programs and to run them.
func New(env []string) *Tools {
	return &Tools{env: slices.Clone(env), grace: 20 * time.Second}
}

// Check reports a missing or broken Terragrunt, or a missing tofu or terraform, before work starts.
func (t *Tools) Check(ctx context.Context) error {
	if _, err := t.terragrunt(ctx); err != nil {
		return err
	}
	_, err := t.TerraformPath("")
	return err
}

// Terragrunt runs a Terraform command in the unit at c.Dir. Stdout is free of Terragrunt's logs, but a
// hook or run_cmd can print to it: read JSON with Result.JSON.
func (t *Tools) Terragrunt(ctx context.Context, c Command) (Result, error) {
	d, err := t.terragrunt(ctx)
	if err != nil {
		return Result{}, err
	}
	c.Args = d.args(c.Args)
	return t.runTerragrunt(ctx, d, c)
}

// runTerragrunt takes Terragrunt's own arguments.
func (t *Tools) runTerragrunt(ctx context.Context, d *dialect, c Command) (Result, error) {
	env := d.environ(t.env)
	// Left unset, the choice stays with the unit's terraform_binary.
	if t.chosenBinary() != "" {
		binary, err := t.TerraformPath("")
		if err != nil {
			return Result{}, err
		}
		env = append(env, d.name(tfPath)+"="+binary)
	}
	return t.run(ctx, d.program, env, c)
}

// Terraform runs tofu or terraform itself.
func (t *Tools) Terraform(ctx context.Context, c Command) (Result, error) {
	binary, err := t.TerraformPath(c.Engine)
	if err != nil {
		return Result{}, err
	}
	return t.run(ctx, binary, t.env, c)
}

// TerraformPath chooses as Terragrunt does: TG_TF_PATH, then TERRAGRUNT_TFPATH, then the unit's
// terraform_binary (which may be empty), then tofu, then terraform.
func (t *Tools) TerraformPath(unitBinary string) (string, error) {
	if chosen := cmp.Or(t.chosenBinary(), unitBinary); chosen != "" {
		if found := t.lookPath(chosen); found != "" {
			return found, nil
		}
		return "", diag.Errorf("missing-tool", chosen+" was not found",
			"TG_TF_PATH, TERRAGRUNT_TFPATH or terraform_binary names %q, which is not a program here. "+
				"Install it, or set TG_TF_PATH to your tofu or terraform.", chosen)
	}
	if found := cmp.Or(t.lookPath("tofu"), t.lookPath("terraform")); found != "" {
		return found, nil
	}
	return "", diag.Errorf("missing-tool", "Neither tofu nor terraform was found",
		"This command runs OpenTofu or Terraform. Install one and put it on PATH, or set TG_TF_PATH to it.")
}

// TerragruntPath gives the terragrunt that runs, or "" when there is none.
func (t *Tools) TerragruntPath() string { return t.lookPath("terragrunt") }

func (t *Tools) chosenBinary() string {
	return cmp.Or(t.env.get(tfPath.current), t.env.get(tfPath.legacy))
}

// lookPath searches the PATH of t rather than this process's. The result is absolute, since commands run
// in other directories, or empty.
func (t *Tools) lookPath(name string) string {
	candidates := []string{name}
	if filepath.Base(name) == name {
		candidates = nil
		for _, dir := range filepath.SplitList(t.env.get("PATH")) {
			// A relative entry would run a program out of the repository being migrated.
			if filepath.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, name))
			}
		}
	}
	for _, candidate := range candidates {
		if abs, err := filepath.Abs(candidate); err == nil {
			if found, err := exec.LookPath(abs); err == nil {
				return found
			}
		}
	}
	return ""
}
