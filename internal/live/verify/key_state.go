package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// stateStamps covers every state that either plan reads. One that cannot be read is empty.
func (v *verifier) stateStamps(ctx context.Context, workdir *scratch.Workdir, p *pair) ([]string, error) {
	var stamps []string
	for i, on := range v.sides() {
		u := p.units()[i]
		stamps = append(stamps, v.unownedStamps(u)...)
		if slices.Contains(stamps, "") {
			break
		}
		for _, owner := range append(producersOf(on.graph, u), u) {
			stamp, err := v.stateStamp(ctx, workdir, on, owner)
			stamps = append(stamps, stamp)
			if err != nil || stamp == "" {
				return stamps, err
			}
		}
	}
	return stamps, nil
}

// unownedStamps covers the states that u reads and that no unit of the repository owns.
func (v *verifier) unownedStamps(u *graph.Unit) []string {
	var stamps []string
	for _, dependency := range u.Dependencies {
		if !dependency.Disabled && (dependency.Dir == "" || tree.Outside(dependency.Dir)) {
			stamps = append(stamps, "")
		}
	}
	for lookup := range u.AllLookups() {
		if lookup.Producer == nil || lookup.Producer.Role != graph.Terragrunt {
			stamps = append(stamps, v.localStamp(lookup.Location))
		}
	}
	return stamps
}

func (v *verifier) localStamp(where backend.Location) string {
	if where.Backend != "local" || len(where.Unknowns()) > 0 {
		return ""
	}
	return v.sideStamp(v.head, where.Key)
}

func (v *verifier) stateStamp(
	ctx context.Context, workdir *scratch.Workdir, on *side, owner *graph.Unit,
) (stamp string, err error) {
	stamp = v.localStamp(owner.Location)
	if stamp != "" {
		return stamp, nil
	}
	name := fmt.Sprintf("state of %q at %#v", owner.Dir, owner.Location)
	return v.stamps.Get(name, func() string {
		if err = on.show(ctx, workdir); err != nil {
			return ""
		}
		printed, failed := workdir.Terragrunt(ctx, owner.Dir, tool.Command{Args: []string{"state", "pull"}})
		if failed != nil {
			return ""
		}
		return remoteStamp(printed)
	}), err
}

func remoteStamp(printed tool.Result) string {
	var state struct {
		Lineage            string
		Serial             int
		Outputs, Resources json.RawMessage
	}
	text, _ := printed.JSON(tool.HasFields("serial"))
	if json.Unmarshal(text, &state) != nil || state.Serial == 0 {
		return missing
	}
	return digest(state.Lineage, fmt.Sprint(state.Serial), string(state.Outputs), string(state.Resources))
}
