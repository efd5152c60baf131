package compare

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
)

// withoutAdopted leaves out the plain roots whose runs are compared with their units.
func (s *step) withoutAdopted(roots []*graph.Unit) []*graph.Unit {
	adopted := map[string]bool{}
	for _, run := range s.expect.Adopted {
		adopted[run.Dir] = true
	}
	return slices.DeleteFunc(roots, func(u *graph.Unit) bool { return u.Role == graph.Plain && adopted[u.Dir] })
}

// adoptions holds each unit that is made of a plain root to its run of that root. A Difference names the root.
func (s *step) adoptions(changes []tree.Change) []Difference {
	if len(s.expect.Adopted) == 0 {
		return nil
	}
	dirs := slices.Sorted(maps.Keys(s.expect.Adopted))
	found := parallel.Map(dirs, func(dir string) []Difference {
		r := &root{step: s, was: s.expect.Adopted[dir], now: s.after.Unit(dir)}
		r.compareAdopted()
		return r.found
	})
	return append(slices.Concat(found...), s.packedChanges(changes)...)
}

func (r *root) compareAdopted() {
	if r.now == nil || r.now.ModuleDir() != r.was.Dir {
		r.differ(OfUnit, "the code that is run", hcl.Range{})
		return
	}
	if len(r.now.Problems) > len(r.was.Problems) {
		r.rejected(r.now.Problems[0])
		return
	}
	checks := []func(){r.addsNothing, r.adoptedState, r.adoptedVariables, r.adoptedLookups, r.module, r.copyServes}
	for _, check := range checks {
		check()
		if len(r.found) > 0 {
			return
		}
	}
}

// adoptedSettings are the settings of a unit whose whole effect is compared, or that choose the engine.
var adoptedSettings = []string{
	"download_dir", "generate", "inputs", "locals", "remote_state", "terraform", "terraform_binary",
	"terraform.source", "terraform.include_in_copy", "terraform.extra_arguments",
}

// addsNothing refuses any other setting, such as a hook or an include, and any other argument, such as -target.
func (r *root) addsNothing() {
	body := r.now.Own.File.Body()
	names := slices.Collect(maps.Keys(body.Attributes))
	for _, block := range body.Blocks {
		names = append(names, block.Type)
	}
	for _, block := range syntax.Blocks(body, "terraform") {
		for name := range block.Body.Attributes {
			names = append(names, "terraform."+name)
		}
		for _, nested := range block.Body.Blocks {
			names = append(names, "terraform."+nested.Type)
		}
	}
	slices.Sort(names)
	hooks := r.now.Hooks()
	onlyDrops := len(hooks) == 1 && workcopy.DropsWorkspaces(hooks[0]) && r.now.Source.Text != ""
	for _, name := range names {
		if !slices.Contains(adoptedSettings, name) && (name != "terraform.before_hook" || !onlyDrops) {
			r.differ(OfSetting, "how it is run, by the setting "+name, hcl.Range{})
		}
	}
	// Generated code is compared with the rest of the module.
	for _, generate := range r.now.Generates {
		if !syntax.IsTerraform(generate.Path) || path.Dir(generate.Path) != "." || !eval.KnownText(generate.Contents.Text) {
			r.differ(OfSetting, "its files, by generating "+generate.Path, hcl.Range{})
		}
	}
	for _, extra := range r.now.ExtraArgs {
		for _, argument := range extra.Arguments {
			name, _, _ := strings.Cut(argument, "=")
			if !slices.Contains([]string{"-backend-config", "-var", "-var-file"}, name) {
				r.differ(OfSetting, "how it is run, by the argument "+argument, hcl.Range{})
			}
		}
	}
}

func (r *root) adoptedState() {
	was, now := r.was.Location, r.now.Location
	_, relative := r.now.Backend.RelativeFile()
	switch {
	case r.now.Stateless || !r.sameLocation(was, now):
		r.differ(OfState, fmt.Sprintf("the place of its state, from %s to %s", was, now), hcl.Range{})
	case r.was.Backend.Workspace != r.now.Backend.Workspace:
		r.differ(OfState, "its workspace", hcl.Range{})
	case relative:
		// The first plan is clean, since the state is copied too. An apply is then lost with the cache.
		r.differ(OfState, "the place of its state, to one in "+tree.TerragruntCache, hcl.Range{})
	case was.Backend == "local" && r.now.RemoteState != nil && r.now.Source.Text == "":
		// Terragrunt 0.67 would run in place, where init empties the state as it migrates it onto itself.
		r.differ(OfState, "its state, which init may empty where a unit has no source", hcl.Range{})
	}
	if len(r.found) > 0 {
		return
	}
	for _, name := range differingFields(r.was.Backend.Settings, r.now.Backend.Settings, r.exact()) {
		if was.Backend != "local" {
			r.differ(OfState, "the backend's "+name, hcl.Range{})
		}
	}
	if state := r.now.RemoteState; state != nil && !state.Encryption.IsNull() {
		r.differ(OfState, "the encryption of its state", hcl.Range{})
	}
	for _, other := range r.after.Owners(now) {
		if other != r.now {
			r.differNamed(OfOwner, other.Dir, fmt.Sprintf("who has %s, which %s uses", now, other.Dir), hcl.Range{})
		}
	}
}

// adoptedVariables compares the values that the code gets, however each arrives.
func (r *root) adoptedVariables() {
	for _, name := range slices.Sorted(maps.Keys(r.was.Module.Variables())) {
		_, wasSet := r.was.Vars.Set[name]
		_, isSet := r.now.Vars.Set[name]
		if !wasSet && !isSet {
			continue
		}
		was, _ := r.was.Root.Var(name)
		now, _ := r.now.Root.Var(name)
		if eval.Fingerprint(was) != eval.Fingerprint(now) {
			r.differ(OfVariable, "the variable "+name, hcl.Range{})
		}
	}
	if was, now := eval.Origins(r.was.Vars.Rest), eval.Origins(r.now.Vars.Rest); !slices.Equal(was, now) {
		r.differ(OfVariable, "the variables that come from "+append(was, now...).String(), hcl.Range{})
	}
}

// adoptedLookups compares locations as they are spelled, since an unknown belongs to the directory that is run.
func (r *root) adoptedLookups() {
	was, now := slices.Collect(r.was.Lookups()), slices.Collect(r.now.Lookups())
	for i, lookup := range was {
		if i >= len(now) || lookup.Location.String() != now[i].Location.String() {
			r.differ(OfLookup, "the state that "+lookup.Address()+" reads", lookup.Reach.Block.Range())
			return
		}
	}
	if len(now) > len(was) {
		r.differ(OfLookup, "whether it reads "+now[len(was)].Address(), hcl.Range{})
	}
}

func (r *root) copyServes() {
	for _, fault := range r.surveyors.after.Survey(r.now).Faults(workcopy.Of(r.after.Tree, r.now)) {
		r.differ(OfCopy, "what its code sees. "+strings.TrimSuffix(fault.Cause, "."), fault.Where)
	}
}
