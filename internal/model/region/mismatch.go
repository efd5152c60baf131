package region

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/region/global"
)

// Mismatches reports those of the units whose provider or input says another region than their directory. It evaluates
// only the units that are in a region.
func Mismatches(g *graph.Graph, units []*graph.Unit) Findings {
	m := matcher{
		evaluator: newEvaluator(g),
		regions:   sync.OnceValue(func() map[string][]string { return regionsByEnvironment(g) }),
		anyEnv:    sync.OnceValue(g.InAnyEnv),
	}
	var findings Findings
	for _, u := range units {
		if isLive(u) && PlaceOf(g, u).Region != "" {
			findings = append(findings, m.mismatches(u)...)
		}
	}
	return findings.ordered()
}

type matcher struct {
	*evaluator
	regions func() map[string][]string
	// anyEnv is the graph in which every get_env is unknown.
	anyEnv func() *graph.Graph
}

func (m matcher) mismatches(u *graph.Unit) Findings {
	place, rendering := PlaceOf(m.graph, u), Rendered(m.graph, u)
	cloud := CloudOf(place.Region)
	var findings Findings
	// settled says that a provider names a region, which then decides where the resources go.
	settled := false
	for _, provider := range rendering.Providers {
		if cloudOfProvider(provider.Name) != cloud || provider.Region() == "" {
			continue
		}
		settled = true
		if provider.Region() != place.Region {
			findings = append(findings, m.mismatch(u, "provider."+provider.Name, provider)...)
		}
	}
	if len(findings) > 0 {
		return findings // The input that feeds the provider is the same mistake.
	}
	for _, input := range rendering.Inputs {
		if input.Unused || CloudOf(input.Region()) != cloud || !carriesRegion(u, input, settled) {
			continue
		}
		if input.Region() != place.Region {
			findings = append(findings, m.inputMismatch(u, input, settled)...)
		}
	}
	if !settled && len(findings) == 0 && cloud == AWS && len(m.regions()[EnvironmentOf(u, place)]) > 1 {
		return m.leftToTheRun(u, rendering)
	}
	return findings
}

// carriesRegion is false for a variable that only says where a state or an aliased provider is:
//
//	data "terraform_remote_state" "vpc" { config = { region = var.region } }
func carriesRegion(u *graph.Unit, input Setting, settled bool) bool {
	if !u.Inspected() {
		return true
	}
	uses := u.Module.Uses("var", input.Name)
	if len(uses) == 0 {
		return !settled && !input.Default
	}
	return slices.ContainsFunc(uses, func(use module.Use) bool {
		block := use.Block()
		if block == nil {
			return true
		}
		aliased := block.Type == "provider" && block.Body.Attributes["alias"] != nil
		ofState := block.Type == "terraform" || syntax.Label(block) == module.RemoteState
		return !aliased && !ofState && block.Type != "variable"
	})
}

func (m matcher) inputMismatch(u *graph.Unit, input Setting, settled bool) Findings {
	// Beside a provider that is right, default_region is that of the account.
	if settled && input.Name == "default_region" {
		return nil
	}
	findings := m.mismatch(u, "var."+input.Name, input)
	for i := range findings {
		if settled && (input.Default || !u.Inspected()) {
			findings[i].Severity = diag.Warning
			findings[i].Detail += " The provider is in the right region, so the input may mean something else."
		}
	}
	return findings
}

// mismatch words one setting that differs from the directory, unless it does so on purpose.
func (m matcher) mismatch(u *graph.Unit, subject string, setting Setting) Findings {
	place := PlaceOf(m.graph, u)
	what, input, at := "the input "+setting.Name, setting.Name, setting.Range
	if setting.Expr != nil {
		what, input = "the provider "+setting.Name, ""
		// provider "aws" { region = var.aws_region }
		e := m.of(u)
		if b := e.blameValue(setting.Region(), site{e.root, nil, setting.Expr}); b.input != "" {
			what, input, at = what+", through the input "+b.input+",", b.input, SetAt(m.graph, u, b.input)
		}
	}
	if setting.Region() == edgeRegion && m.servesEdgeOnPurpose(u, at.Filename) {
		return nil
	}
	message := diag.Errorf(Mismatch, "A unit is not in the region of its directory",
		"In %s, which is under %s, %s says %s. No plan shows it, and new resources go astray. "+
			"Take the region from %s, as tfrewire relocate --wire-region arranges. "+
			"If the unit is applied in %[4]s already, move it there with tfrewire mv instead.",
		u.Dir, place.Region, what, setting.Region(), File)
	switch {
	case place.Dir == u.Dir:
		message.Severity = diag.Warning
		message.Detail += " The unit's own name may also mean the other end of something, such as a peering."
	case u.CallsGetEnv && m.chosenByRun(u, setting):
		message.Severity = diag.Warning
		message.Detail += " An environment variable decides it, so a run may set the right one."
	}
	return Findings{{Diagnostic: message.At(at), Unit: u.Dir, Subject: subject, Input: input}}
}

// chosenByRun reports whether a setting is unknown where environment variables are.
func (m matcher) chosenByRun(u *graph.Unit, setting Setting) bool {
	same := m.anyEnv().Unit(u.Dir)
	if same == nil {
		return true
	}
	rendering := Rendered(m.anyEnv(), same)
	return slices.ContainsFunc(slices.Concat(rendering.Providers, rendering.Inputs), func(other Setting) bool {
		return other.Name == setting.Name && !eval.Known(other.Value)
	})
}

var edgeModule = regexp.MustCompile(`\b(acm|cloudfront|cdn|waf|wafv2|cert|certificate|edge)\b`)

// servesEdgeOnPurpose reports whether a unit, or its module, chooses us-east-1 for what CloudFront needs there. A
// region that it inherits is no choice.
func (m matcher) servesEdgeOnPurpose(u *graph.Unit, setIn string) bool {
	if !tree.Within(u.Dir, setIn) && (!u.Inspected() || !tree.Within(u.ModuleDir(), setIn)) {
		return false
	}
	contents := m.of(u).contents()
	atEdge := !u.Inspected() && edgeModule.MatchString(u.Source.Text)
	for _, closed := range contents.closed {
		atEdge = atEdge || edgeModule.MatchString(closed.call.Source("source"))
	}
	for _, r := range contents.resources {
		switch {
		case r.data || global.InNoCloud(r.kind):
		case livesAtEdge(r.kind) || global.Is(r.kind):
			atEdge = true
		default:
			return false
		}
	}
	return atEdge
}

// leftToTheRun warns of a unit with regional resources whose provider has no region that is known.
func (m matcher) leftToTheRun(u *graph.Unit, rendering Rendering) Findings {
	e := m.of(u)
	regional := func(r *resource) bool {
		placed := r.aliased || r.item.Attr("region") != nil || r.providerIn != nil && r.providerIn.Parent != nil
		return strings.HasPrefix(r.kind, "aws_") && !r.data && !placed && !global.Is(r.kind)
	}
	env := u.BackendEnvironment()
	if !slices.ContainsFunc(e.contents().resources, regional) ||
		cmp.Or(env["AWS_REGION"], env["AWS_DEFAULT_REGION"]) == e.place.Region {
		return nil
	}
	cause, at := "nothing gives its provider a region", hcl.Range{Filename: u.Own.File.Path}
	for _, provider := range rendering.Providers {
		if provider.Name == "aws" && !eval.Known(provider.Value) {
			cause, at = fmt.Sprintf("its provider's region depends on %s", eval.Origins(provider.Value)), provider.Range
		}
	}
	message := diag.Warnf(Mismatch, "A unit's region is not known",
		"In %s, which is under %s, %s, so each run decides where its resources go. Take the region from %s.",
		u.Dir, e.place.Region, cause, File)
	return Findings{{Diagnostic: message.At(at), Unit: u.Dir, Subject: "provider.aws"}}
}
