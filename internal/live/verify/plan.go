package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// document is the part of `show -json` that is compared, or that tells what is secret.
type document struct {
	Errored         bool
	DeferredChanges []json.RawMessage         `json:"deferred_changes"`
	ResourceChanges []*tfjson.ResourceChange  `json:"resource_changes"`
	OutputChanges   map[string]*tfjson.Change `json:"output_changes"`
	PlannedValues   struct {
		Outputs map[string]struct{ Type json.RawMessage }
	} `json:"planned_values"`
	PriorState struct {
		Values struct {
			RootModule *tfjson.StateModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Variables     map[string]tfjson.PlanVariable
	Configuration struct {
		RootModule struct {
			Variables map[string]struct{ Sensitive bool }
		} `json:"root_module"`
	}
	// sawCopy says that the copy's path was in the plan, where it now reads as the checkout's.
	sawCopy bool
}

func parseDocument(text []byte, sawCopy bool) (*document, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	// A float64 would hide a difference in a long number.
	decoder.UseNumber()
	plan := &document{sawCopy: sawCopy}
	switch {
	case decoder.Decode(plan) != nil:
		return nil, errors.New("`show -json` printed a plan in a form that tfrewire cannot read")
	case plan.Errored || len(plan.DeferredChanges) > 0:
		return nil, errors.New("the plan is incomplete")
	}
	return plan, nil
}

// planBase plans the base of a pair, which may be a plain root.
func (v *verifier) planBase(ctx context.Context, workdir *scratch.Workdir, p *pair, refresh bool) (*savedPlan, error) {
	if p.run != nil {
		return v.planRoot(ctx, workdir, p, refresh)
	}
	return v.planUnit(ctx, workdir, v.base, p.base, refresh)
}

// planArguments come after those of TF_CLI_ARGS and extra_arguments, and so override a -refresh there.
func planArguments(file string, refresh bool) []string {
	return []string{"-lock=false", "-input=false", "-no-color", fmt.Sprint("-refresh=", refresh), "-out=" + file}
}

// collectLess trades some memory for time, unless the user has chosen. The engine and its providers are Go programs
// that collect garbage all the while that they build their schemas.
func (v *verifier) collectLess() []string {
	if graph.Environ(v.Env)["GOGC"] != "" {
		return nil
	}
	return []string{"GOGC=200"}
}

// planUnit plans one unit on one side, from cold caches. An error that is no *planError is a fault of the workdir.
// The caller removes the plan.
func (v *verifier) planUnit(
	ctx context.Context, workdir *scratch.Workdir, on *side, u *graph.Unit, refresh bool,
) (*savedPlan, error) {
	if err := on.show(ctx, workdir); err != nil {
		return nil, err
	}
	if err := v.checkIsolated(workdir, on, u); err != nil {
		return nil, on.cannotPlan(err)
	}
	saved := newSavedPlan(workdir, on, u)
	saved.show = func(ctx context.Context) (tool.Result, error) { return v.showPlan(ctx, workdir, u, saved.file) }
	args, env := u.VariableFlags(v.Graph.Options.VarFlags)
	env = slices.Concat(env, v.collectLess(), v.borrowProviders(ctx, workdir, on, u))
	// A download_dir outside the copy would still hold the other side's code and backend.
	setsDownloadDir := func(c *unit.Config) bool { return c.File.Body().Attributes["download_dir"] != nil }
	sharesDir := slices.ContainsFunc(u.Own.Layers(), setsDownloadDir)
	if sharesDir {
		env = append(env, "TG_SOURCE_UPDATE=true", "TERRAGRUNT_SOURCE_UPDATE=true")
	}
	printed, err := workdir.Terragrunt(ctx, u.Dir, tool.Command{
		Args: slices.Concat([]string{"plan"}, planArguments(saved.file, refresh), args),
		Env:  env,
		// The unit's own arguments may ask for -detailed-exitcode.
		Accept: []int{2},
	})
	if err != nil {
		saved.remove()
		return nil, on.cannotPlan(err)
	}
	err = saved.open(printed)
	if err == nil && sharesDir {
		// The other side is about to replace the directory that reading needs.
		_, err = saved.read(ctx, secrets{})
	}
	if err != nil {
		saved.remove()
		return nil, err
	}
	return saved, nil
}

func readPlan(workdir *scratch.Workdir, printed tool.Result) (*document, error) {
	text, err := printed.JSON(tool.HasFields("format_version", "planned_values"))
	if err != nil {
		return nil, err
	}
	original := workdir.Real(string(text))
	return parseDocument([]byte(original), len(original) != len(text))
}

// showPlan first asks Terraform alone: under Terragrunt, show reads every dependency again, and may not be allowed
// its mocks.
func (v *verifier) showPlan(
	ctx context.Context, workdir *scratch.Workdir, u *graph.Unit, file string,
) (tool.Result, error) {
	command := tool.Command{Args: []string{"show", "-json", file}, Dir: workingDir(workdir.Path(u.Dir))}
	command.Engine = engineOf(u)
	if printed, err := v.space.Tools.Terraform(ctx, command); err == nil {
		return printed, nil
	}
	return workdir.Terragrunt(ctx, u.Dir, command)
}

// workingDir finds where Terragrunt ran init for the unit in dir.
func workingDir(dir string) string {
	found := dir
	cache := filepath.Join(dir, tree.TerragruntCache)
	_ = filepath.WalkDir(cache, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == tree.TerraformCache {
			found = filepath.Dir(name)
			return filepath.SkipAll
		}
		return err
	})
	return found
}
