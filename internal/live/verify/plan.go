package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// planSide plans the half of a pair that the workdir shows.
func (v *verifier) planSide(ctx context.Context, workdir *scratch.Workdir, on *side, p *pair) (*document, error) {
	switch {
	case on == v.head:
		return v.plan(ctx, workdir, on, p.head)
	case p.run != nil:
		return v.planRoot(ctx, workdir, p)
	}
	return v.plan(ctx, workdir, on, p.base)
}

func planArguments(file string) []string {
	return []string{"plan", "-lock=false", "-input=false", "-no-color", "-out=" + file}
}

func removePlan(file string) { _ = os.Remove(file) }

// plan runs the plan of a unit on the side that the workdir shows.
func (v *verifier) plan(ctx context.Context, workdir *scratch.Workdir, on *side, u *graph.Unit) (*document, error) {
	if err := v.checkIsolated(workdir, on, u); err != nil {
		return nil, err
	}
	file := workdir.File("tfplan")
	defer removePlan(file)
	args, env := v.variables(u)
	// A download_dir outside the copy would still hold the other side's code and backend.
	setsDownloadDir := func(c *unit.Config) bool { return c.File.Body().Attributes["download_dir"] != nil }
	if slices.ContainsFunc(u.Own.Layers(), setsDownloadDir) {
		env = append(env, "TG_SOURCE_UPDATE=true", "TERRAGRUNT_SOURCE_UPDATE=true")
	}
	args = append(planArguments(file), args...)
	// The unit's own arguments may ask for -detailed-exitcode.
	if _, err := workdir.Terragrunt(ctx, u.Dir, tool.Command{Args: args, Env: env, Accept: []int{2}}); err != nil {
		return nil, err
	}
	if _, err := os.Stat(file); err != nil {
		return nil, errors.New("no plan was written, as happens to a unit that is skipped or excluded")
	}
	printed, err := v.showPlan(ctx, workdir, u, file)
	if err != nil {
		return nil, err
	}
	return readPlan(workdir, printed)
}

func readPlan(workdir *scratch.Workdir, printed tool.Result) (*document, error) {
	text, err := printed.JSON(tool.HasFields("format_version", "planned_values"))
	if err != nil {
		return nil, err
	}
	original := workdir.Real(string(text))
	return parseDocument([]byte(original), len(original) != len(text))
}

// variables passes on --var and --var-file. Terraform refuses a -var that the module does not declare.
func (v *verifier) variables(u *graph.Unit) (args, env []string) {
	for _, flag := range v.Graph.Options.VarFlags {
		assignment, isVar := strings.CutPrefix(flag, "-var=")
		if name, _, _ := strings.Cut(assignment, "="); isVar && (u.Module == nil || u.Module.Variables()[name] == nil) {
			env = append(env, "TF_VAR_"+assignment)
		} else {
			args = append(args, flag)
		}
	}
	return args, env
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
