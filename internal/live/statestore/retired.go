package statestore

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/live/tool"
)

// The marker of a retired state is a resource whose provider no code declares, so that every plan fails with
// "Provider configuration not present". Outputs can still be read. States store its type and its name, which holds
// the version of its form.
const (
	markerType = "terraform_data"
	markerName = "tfrewire_retired_v1"
)

// markerForm takes the provider's address and the instance's key, as JSON. Terraform's error shows both.
const markerForm = `{"mode": "managed", "type": "` + markerType + `", "name": "` + markerName + `", "provider": %s,
"instances": [{"index_key": %s, "schema_version": 0,
"attributes": {"id": "retired", "input": null, "output": null, "triggers_replace": null}}]}`

var notInAlias = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func isMarker(resource json.RawMessage) bool {
	var address struct{ Module, Mode, Type, Name string }
	err := json.Unmarshal(resource, &address)
	return err == nil && address.Module == "" && address.Mode == "managed" &&
		address.Type == markerType && address.Name == markerName
}

// Retire gives the next version of a state: one that fails every plan, with an error that names the unit which
// holds its resources from now on, and that unit's location.
func (d Document) Retire(unit, location string) (Document, error) {
	alias := "state_moved_to_" + notInAlias.ReplaceAllString(unit, "_")
	provider, _ := json.Marshal(`provider["terraform.io/builtin/terraform"].` + alias)
	key, _ := json.Marshal("this state has moved with " + unit + " to " + location)
	return d.next(fmt.Appendf(nil, markerForm, provider, key))
}

// Restore gives the next version of a retired state, without the marker.
func (d Document) Restore() (Document, error) { return d.next() }

// Unmarked is the state that a copy of this one is the same as. It is for comparing: Restore gives one to push.
func (d Document) Unmarked() Document {
	d.Retired = false
	return d
}

// next has the serial plus one, so that Terraform refuses to push it over an apply that was made meanwhile.
func (d Document) next(markers ...json.RawMessage) (Document, error) {
	var fields map[string]json.RawMessage
	var state struct{ Resources []json.RawMessage }
	if json.Unmarshal(d.raw, &fields) != nil || json.Unmarshal(d.raw, &state) != nil {
		return Document{}, errUnreadable
	}
	resources := append([]json.RawMessage{}, slices.DeleteFunc(state.Resources, isMarker)...)
	fields["resources"], _ = json.Marshal(append(resources, markers...))
	fields["serial"], _ = json.Marshal(d.Serial + 1)
	raw, err := json.Marshal(fields)
	if err != nil {
		return Document{}, errUnreadable
	}
	return Parse(tool.Result{Stdout: raw})
}
