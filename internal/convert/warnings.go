package convert

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/unit"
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
	for _, p := range s.allPorts() {
		if tests := s.testsOf(p.dir); s.needed[p] && !p.exists && tests != "" {
			found = append(found, diag.Warnf("module-tests", "A module with tests gains variables",
				"Once its lookups are removed, the tests must set the new variables, and drop any override_data for the blocks.").In(tests, 0))
		}
	}
	return append(found, s.chosenByEnv()...)
}

// chosenByEnv warns where another environment would have led a lookup to another producer than the one that is wired.
func (a *Analysis) chosenByEnv() diag.List {
	var converted []*graph.Reach
	for _, r := range a.reaches {
		if a.convertsNow(r) {
			converted = append(converted, r.Reach)
		}
	}
	var found diag.List
	for r, names := range a.graph.ChosenByEnv(converted) {
		found = append(found, diag.Warnf("chosen-by-environment", "An environment variable chose a producer",
			"In %s, what %s reads depends on %s. It is wired for the value of this run. "+
				"If the unit also runs with another, give the lookup a keep block, or make the dependency follow the variable.",
			r.Unit.Dir, r.Address(), strings.Join(names, ", ")).At(r.Block.Range()))
	}
	return found
}

func (a *Analysis) testsOf(dir string) string {
	for _, in := range []string{dir, path.Join(dir, "tests")} {
		for _, entry := range a.graph.Tree.List(in) {
			if strings.HasSuffix(entry.Name, ".tftest.hcl") || strings.HasSuffix(entry.Name, ".tofutest.hcl") {
				return path.Join(in, entry.Name)
			}
		}
	}
	return ""
}

func (w *wiring) warningsAbout(d *dependency) diag.List {
	var found diag.List
	for _, name := range d.outputs {
		if w.types.Output(d.producer, name).Sensitive {
			found = append(found, diag.Warnf("sensitive-output", "A sensitive output becomes an input",
				"The output %q of %s will show in Terraform's environment and in Terragrunt's debug logs. The new variable is not marked sensitive, because that would change the plan.", name, d.producer.Dir))
		}
	}
	if d.exists {
		return found
	}
	if d.producer.Environment != w.unit.Environment && !w.unit.Declares(d.producer.Dir) {
		found = append(found, diag.Warnf("cross-environment", "A dependency crosses environments",
			"%s now depends on %s. Running all units of %s will ask about it, or with external dependencies included, apply it too.", w.unit.Dir, d.producer.Dir, w.unit.Environment))
	}
	for _, need := range d.producer.Needs {
		if !slices.ContainsFunc(w.unit.Needs, func(own unit.Need) bool { return own.What == need.What }) {
			found = append(found, diag.Warnf("producer-needs", "A producer's config has needs of its own",
				"%s now evaluates the config of %s, which needs %s (%s). Provide that wherever the consumer runs.", w.unit.Dir, d.producer.Dir, need.What, position(need.Call.Range())))
		}
	}
	return found
}

// whyBridged explains a bridge that stays although no kept lookup accounts for it.
func (a *Analysis) whyBridged(s *site) diag.List {
	where := s.members[0].block.Range()
	if doubt := a.doubt(s); doubt != nil {
		return diag.List{diag.Warnf("bridge-stays", "A bridge stays for code that cannot be read",
			"%s may use this module, and would break without the block (%s). Settle that, and run again.", doubt.Problem.File, doubt.Problem.Summary).At(where)}
	}
	for _, r := range s.reaches {
		if r.member.used && !r.Converted && (r.Unit.Role == graph.Caller || r.Unit.Excluded) {
			return diag.List{diag.Warnf("bridge-stays", "A bridge stays for code that cannot be changed",
				"%s reaches the block, and does not pass its variables. Pass them there by hand, and run again.", r.Unit.Dir).At(where)}
		}
	}
	return a.pinnedBridge(s)
}
