package convert

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// warnings says what the new dependencies change besides the plan.
func (s *selection) warnings() diag.List {
	var found diag.List
	for _, w := range s.wirings {
		for _, d := range w.dependencies {
			for _, warning := range w.warningsAbout(d) {
				found = append(found, warning.In(w.unit.Own.File.Path, 0))
			}
		}
	}
	return slices.Concat(found, s.verdicts.chosenByEnv(), s.unseenInputs(), s.index.idlePublicGlobs())
}

// chosenByEnv warns where another environment would have led a lookup to another producer than the one that is wired.
func (v *Verdicts) chosenByEnv() diag.List {
	var converted []*graph.Reach
	for _, r := range v.index.reaches {
		if v.convertsNow(r) {
			converted = append(converted, r.Reach)
		}
	}
	var found diag.List
	for r, names := range v.index.graph.ChosenByEnv(converted) {
		found = append(found, diag.Warnf("chosen-by-environment", "An environment variable chose a producer",
			"In %s, what %s reads depends on %s. It is wired for the value of this run. "+
				"If the unit also runs with another, give the lookup a keep block, or make the dependency follow "+
				"the variable.",
			r.Unit.Dir, r.Address(), strings.Join(names, ", ")).At(r.Block.Range()))
	}
	return found
}

func (w *wiring) warningsAbout(d *dependency) diag.List {
	var found diag.List
	for _, name := range d.outputs {
		if w.index.types.Output(d.producer, name).Sensitive {
			found = append(found, diag.Warnf("sensitive-output", "A sensitive output becomes an input",
				"The output %q of %s will show in Terraform's environment and in Terragrunt's debug logs. "+
					"The new variable is not marked sensitive, because that would change the plan.",
				name, d.producer.Dir))
		}
	}
	if !d.exists || d.unskip {
		found = append(found, w.fetchWarnings(d)...)
	}
	if d.exists {
		return found
	}
	if d.producer.Environment != w.unit.Environment && !w.unit.Declares(d.producer.Dir) {
		found = append(found, diag.Warnf("cross-environment", "A dependency crosses environments",
			"%s now depends on %s. Running all units of %s will ask about it, or with external dependencies "+
				"included, apply it too.", w.unit.Dir, d.producer.Dir, w.unit.Environment))
	}
	for _, need := range d.producer.Needs {
		if !slices.ContainsFunc(w.unit.Needs, func(own unit.Need) bool { return own.What == need.What }) {
			found = append(found, diag.Warnf("producer-needs", "A producer's config has needs of its own",
				"%s now evaluates the config of %s, which needs %s (%s). Provide that wherever the consumer runs.",
				w.unit.Dir, d.producer.Dir, need.What, position(need.Call.Range())))
		}
	}
	return found
}

// whyBridged explains a bridge that stays although no kept lookup accounts for it.
func (x *index) whyBridged(s *site) diag.List {
	if x.options.KeepBridges {
		return nil
	}
	where := s.members[0].block.Range()
	found := slices.Concat(x.publicBridge(s), x.plainBridge(s), x.unseenBridge(s), x.dormantBridge(s))
	if len(found) > 0 {
		return found
	}
	for _, r := range s.reaches {
		cannotChange := r.Unit.Role == graph.Caller && !x.movesToExample(r) || r.Unit.Excluded
		if r.member.used && !r.Converted && cannotChange {
			return diag.List{diag.Warnf("bridge-stays", "A bridge stays for code that cannot be changed",
				"%s reaches the block, and does not pass its variables. Pass them there by hand, and run again.",
				r.Unit.Dir).At(where)}
		}
	}
	return x.frozenBridge(s)
}
