package statestore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/splits"
)

// Plan is what a plan of a unit says, for those who divide its state.
type Plan struct {
	// Pending names what it would change, each as "ADDRESS (ACTION)". It leaves out what an interrupted apply has
	// left to do: to replace a tainted instance, and to delete a deposed one.
	Pending []string
	// Outputs holds the outputs that are known, and Values those of the probes. Neither may be printed.
	Outputs, Values map[string]cty.Value
}

// probeName is that of the file, the local, the resource and the output with which a plan is asked for values.
const probeName = "tfrewire_probe"

// probeCode has a plan give the value and the type of each expression in an output, and its sensitive parts in the
// input of a resource. The list around a value keeps the type of a null, and an empty one stands for a failure.
func probeCode(probes []string) []byte {
	var tries strings.Builder
	for _, expr := range probes {
		tries.WriteString("try([" + expr + "], []),\n")
	}
	return fmt.Appendf(nil, `locals {
  %[1]s = [
%[2]s]
}
resource "terraform_data" "%[1]s" {
  input = local.%[1]s
}
output "%[1]s" {
  value     = local.%[1]s
  sensitive = true
}
`, probeName, tries.String())
}

// Plan plans one workspace, and finds the values that some expressions of the root module have.
func (s *Store) Plan(ctx context.Context, workspace string, probes []string) (Plan, error) {
	if _, err := s.enter(ctx, workspace); err != nil {
		return Plan{}, err
	}
	if len(probes) > 0 {
		if err := s.replace(s.unitFile(probeName+".tf"), probeCode(probes)); err != nil {
			return Plan{}, err
		}
	}
	return s.plan(ctx, probes, true)
}

// Pending plans a unit as it is written, from a cold cache, and gives what Plan has of that name.
func (w *Worker) Pending(ctx context.Context, target Target) ([]string, error) {
	s, err := w.newStore(ctx, target)
	if err != nil {
		return nil, err
	}
	planned, err := s.plan(ctx, nil, false)
	return planned.Pending, err
}

func (s *Store) plan(ctx context.Context, probes []string, needsValues bool) (Plan, error) {
	file := s.workdir.File("tfplan")
	defer func() { _ = os.Remove(file) }()
	const hasChanges = 2
	args, env := s.target.Unit.VariableFlags(s.worker.space.options.Graph.Options.VarFlags)
	command := []string{"plan", "-lock=false", "-input=false", "-no-color", "-detailed-exitcode", "-out=" + file}
	result, err := s.workdir.Terragrunt(ctx, s.target.Unit.Dir, tool.Command{
		Args:   append(command, args...),
		Env:    slices.Concat(s.env, env),
		Accept: []int{hasChanges},
	})
	if err != nil {
		return Plan{}, err
	}
	if _, err := os.Stat(file); err != nil {
		return Plan{}, errors.New("no plan was written, as happens to a unit that is skipped or excluded")
	}
	if result.Code != hasChanges && !needsValues {
		return Plan{}, nil
	}
	printed, err := s.run(ctx, nil, "show", "-json", file)
	if err != nil {
		return Plan{}, err
	}
	var shown shownPlan
	text, err := printed.JSON(tool.HasFields("format_version", "planned_values"))
	if err != nil || json.Unmarshal(text, &shown) != nil {
		return Plan{}, errors.New("`show -json` printed a plan in a form that tfrewire cannot read")
	}
	planned, unfinished := shown.read(probes)
	if result.Code == hasChanges && len(probes) == 0 && len(planned.Pending) == 0 && !unfinished {
		// An output that differs from the stored one only in its type or its sensitivity shows no change.
		planned.Pending = []string{"an output (update)"}
	}
	return planned, nil
}

// shownPlan is the part of `show -json` that Plan is made of.
type shownPlan struct {
	ResourceChanges []struct {
		Address, Mode, Deposed string
		PreviousAddress        string `json:"previous_address"`
		ActionReason           string `json:"action_reason"`
		Change                 shownChange
	} `json:"resource_changes"`
	OutputChanges map[string]shownChange `json:"output_changes"`
	PlannedValues struct {
		Outputs map[string]storedOutput
	} `json:"planned_values"`
}

type shownChange struct {
	Actions        []string
	Importing      json.RawMessage
	AfterSensitive json.RawMessage `json:"after_sensitive"`
}

func (c shownChange) action() string {
	if c.Importing != nil {
		return "import"
	}
	return strings.Join(c.Actions, ", ")
}

func (shown shownPlan) read(probes []string) (planned Plan, unfinished bool) {
	planned = Plan{Outputs: map[string]cty.Value{}, Values: map[string]cty.Value{}}
	var secrets struct{ Input json.RawMessage }
	for _, resource := range shown.ResourceChanges {
		switch action := resource.Change.action(); {
		case resource.Address == "terraform_data."+probeName:
			_ = json.Unmarshal(resource.Change.AfterSensitive, &secrets)
		case resource.PreviousAddress != "":
			planned.Pending = append(planned.Pending, resource.Address+" (move)")
		case resource.Mode == "data" || action == "no-op":
		case resource.Deposed != "" || resource.ActionReason == "replace_because_tainted":
			unfinished = true
		default:
			planned.Pending = append(planned.Pending, resource.Address+" ("+action+")")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(shown.OutputChanges)) {
		if action := shown.OutputChanges[name].action(); action != "no-op" && name != probeName {
			planned.Pending = append(planned.Pending, "output."+name+" ("+action+")")
		}
	}
	for name, output := range shown.PlannedValues.Outputs {
		value, known := output.decoded()
		switch {
		case !known:
		case name == probeName:
			for i, tried := range withSecrets(value, secrets.Input).AsValueSlice() {
				if found, marks := tried.Unmark(); found.LengthInt() == 1 {
					planned.Values[probes[i]] = found.Index(cty.Zero).WithMarks(marks)
				}
			}
		case output.Sensitive:
			planned.Outputs[name] = value.Mark(splits.Sensitive)
		default:
			planned.Outputs[name] = value
		}
	}
	return planned, unfinished
}

func (o storedOutput) decoded() (cty.Value, bool) {
	kind, err := ctyjson.UnmarshalType(o.Type)
	if err != nil {
		return cty.NilVal, false
	}
	if o.Value == nil {
		return cty.NullVal(kind), true
	}
	value, err := ctyjson.Unmarshal(o.Value, kind)
	return value, err == nil
}

// withSecrets marks the parts of a value that are true in a plan's mask of it.
func withSecrets(value cty.Value, mask json.RawMessage) cty.Value {
	var marks []cty.PathValueMarks
	for path := range cty.DeepValues(value) {
		if string(maskAt(mask, path)) == "true" {
			marks = append(marks, cty.PathValueMarks{Path: path.Copy(), Marks: cty.NewValueMarks(splits.Sensitive)})
		}
	}
	return value.MarkWithPaths(marks)
}

// maskAt gives the part of a mask that a path leads to, or nil.
func maskAt(mask json.RawMessage, path cty.Path) json.RawMessage {
	for _, step := range path {
		var key cty.Value
		switch step := step.(type) {
		case cty.GetAttrStep:
			key = cty.StringVal(step.Name)
		case cty.IndexStep:
			key = step.Key
		}
		var fields map[string]json.RawMessage
		var elements []json.RawMessage
		index, notIndex := strconv.Atoi(eval.Text(key))
		switch {
		case json.Unmarshal(mask, &fields) == nil:
			mask = fields[eval.Text(key)]
		case json.Unmarshal(mask, &elements) == nil && notIndex == nil && index >= 0 && index < len(elements):
			mask = elements[index]
		default:
			return nil
		}
	}
	return mask
}
