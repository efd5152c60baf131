package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// settings are a backend's, by name. Those of the workspaces block are named like workspaces.name.
type settings map[string]cty.Value

const nested = "workspaces"

// terragruntOnly matches the settings that Terragrunt uses to create a bucket, and does not pass on.
var terragruntOnly = regexp.MustCompile(`^(s3_bucket_tags|dynamodb_table_tags|accesslogging_.*|skip_bucket_.*|skip_accesslogging_.*|` +
	`enable_lock_table_ssencryption|disable_aws_client_checksums|disable_bucket_update|bucket_sse_.*|` +
	`project|location|gcs_bucket_labels|enable_bucket_policy_only)$`)

// settingsOf gives what init receives, with a local backend's paths from the repository's root.
func settingsOf(files *tree.Tree, u *graph.Unit, value cty.Value) settings {
	fields, _ := eval.Fields(value)
	all := settings{}
	for name, field := range fields {
		if inner, _ := eval.Fields(field); name == nested {
			for key, element := range inner {
				all[name+"."+key] = element
			}
		} else if !field.IsNull() && (u.RemoteState == nil || !terragruntOnly.MatchString(name)) {
			all[name] = field
		}
	}
	for name, fallback := range localPaths {
		if text := cmp.Or(all.text(name), fallback); u.Backend.Type == "local" && eval.KnownText(string([]rune(text)[0])) {
			all[name] = cty.StringVal(files.Join(u.Dir, text))
		}
	}
	return all
}

// localPaths are the local backend's settings, with their defaults.
var localPaths = map[string]string{"path": backend.LocalFile, "workspace_dir": backend.LocalWorkspaces}

func (s settings) text(name string) string {
	if value, ok := s[name]; ok {
		return eval.Text(value)
	}
	return ""
}

// value is the settings as one object.
func (s settings) value() cty.Value {
	fields, inner := map[string]cty.Value{}, map[string]cty.Value{}
	for name, value := range s {
		if key, ok := strings.CutPrefix(name, nested+"."); ok {
			inner[key] = value
		} else {
			fields[name] = value
		}
	}
	if len(inner) > 0 {
		fields[nested] = cty.ObjectVal(inner)
	}
	return cty.ObjectVal(fields)
}

var (
	credentials = regexp.MustCompile(`://[^/@]*@`)
	placeholder = regexp.MustCompile(`\$\{[^{}]*\}`)
)

// recordable spells a setting with a placeholder for each unknown, and for the user and password of a URL.
func recordable(text string) string {
	known, _ := eval.Split(text)
	return credentials.ReplaceAllLiteralString(strings.Join(known, "${unknown}"), "://${credentials}@")
}

func changedSettings(files *tree.Tree, was, next *graph.Unit) map[string]pins.Setting {
	before, after := settingsOf(files, was, was.Backend.Settings), settingsOf(files, next, next.Backend.Settings)
	changed := map[string]pins.Setting{}
	for name := range before {
		if before.text(name) != after.text(name) {
			changed[name] = pins.Setting{From: recordable(before.text(name)), To: recordable(after.text(name))}
		}
	}
	return changed
}

// translated gives the settings of the other key: the new one if forward, and else the old.
func (s settings) translated(changes map[string]pins.Setting, forward bool) (settings, error) {
	other := maps.Clone(s)
	for name, change := range changes {
		if !forward {
			change.From, change.To = change.To, change.From
		}
		text, ok := refill(s.text(name), change.From, change.To)
		if !ok {
			return nil, fmt.Errorf("the backend's %s is not %s, as it was when the unit moved; restore it, or take the unit out of %s", name, change.From, pins.RecordFile)
		}
		other[name] = cty.StringVal(text)
	}
	return other, nil
}

// refill reads from text what the placeholders of one pattern stand for, and puts that into another.
func refill(text, from, to string) (string, bool) {
	known := placeholder.Split(from, -1)
	for i := range known {
		known[i] = regexp.QuoteMeta(known[i])
	}
	values := regexp.MustCompile("^" + strings.Join(known, "(.*)") + "$").FindStringSubmatch(text)
	if len(values) != 1+len(placeholder.FindAllString(to, -1)) {
		return "", false
	}
	return placeholder.ReplaceAllStringFunc(to, func(string) string {
		values = values[1:]
		return values[0]
	}), true
}

// formerLocation gives the location that a unit's record says it had.
func formerLocation(files *tree.Tree, u *graph.Unit, changes map[string]pins.Setting) (backend.Location, bool) {
	former, err := settingsOf(files, u, u.Backend.Settings).translated(changes, false)
	if err != nil {
		return backend.Location{}, false
	}
	return backend.Locate(files, backend.Config{Type: u.Backend.Type, Settings: former.value(), Workspace: u.Backend.Workspace, Dir: "."})
}

// resolve gives the unit's backend and its configuration with nothing unknown, by asking Terragrunt where it must.
func (t *transfer) resolve(ctx context.Context) (settings, cty.Value, error) {
	u := t.unit
	view := cty.ObjectVal(map[string]cty.Value{"iam_role": t.unit.Own.Scalar("iam_role"), "remote_state": eval.Null})
	if u.RemoteState != nil {
		view = eval.Merge(view, cty.ObjectVal(map[string]cty.Value{"remote_state": cty.ObjectVal(map[string]cty.Value{"encryption": u.RemoteState.Encryption})}))
	}
	found := settingsOf(t.graph.Tree, u, u.Backend.Settings)
	if _, rest := eval.Fields(u.Backend.Settings); rest.IsNull() && eval.Known(found.value()) && eval.Known(view) {
		return found, view, nil
	}
	document, err := t.options.Tools.Render(ctx, t.graph.Tree.Abs(u.Dir))
	if err != nil {
		return nil, eval.Null, err
	}
	var rendered ctyjson.SimpleJSONValue
	if rendered.UnmarshalJSON(document) != nil {
		return nil, eval.Null, errors.New("cannot read what terragrunt rendered")
	}
	fields, _ := eval.Fields(u.Backend.Settings)
	actual, _ := eval.Fields(eval.Merge(generatedBackend(rendered.Value), eval.Field(eval.Field(rendered.Value, "remote_state"), "config")))
	for name, value := range actual {
		if offline, ok := fields[name]; !ok || !eval.Known(offline) {
			fields[name] = value
		}
	}
	if found = settingsOf(t.graph.Tree, u, cty.ObjectVal(fields)); !eval.Known(found.value()) {
		return nil, eval.Null, fmt.Errorf("the backend depends on %s; give that in the environment or under values in the config", strings.Join(eval.Origins(found.value()), ", "))
	}
	return found, rendered.Value, nil
}

// generatedBackend gives the settings of a backend block that a rendered unit generates.
func generatedBackend(rendered cty.Value) cty.Value {
	fields := map[string]cty.Value{}
	blocks, _ := eval.Fields(eval.Field(rendered, "generate"))
	for _, generate := range blocks {
		for _, terraform := range syntax.Blocks(syntax.Parse("generated.tf", []byte(eval.Text(eval.Field(generate, "contents")))).Body(), "terraform") {
			for _, block := range syntax.Blocks(terraform.Body, "backend") {
				for name, attr := range block.Body.Attributes {
					fields[name], _ = eval.Constant(attr.Expr)
				}
			}
		}
	}
	return cty.ObjectVal(fields)
}
