package verify

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/live/verify/planfile"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Two plans of one state need no refresh to be compared, as long as a refresh would tell both the same. That is not
// so when a provider now points at another region or account: without a refresh both plans are empty, and with one
// the second creates everything anew. Each function here gives the reason to refresh all the same, or "".

// doubtFromConfig looks at what reaches a provider from outside the Terraform code. It is asked before any plan.
func (v *verifier) doubtFromConfig(p *pair) string {
	env := graph.Environ(v.Env)
	if env["TG_AUTH_PROVIDER_CMD"]+env["TERRAGRUNT_AUTH_PROVIDER_CMD"] != "" {
		return "a command chooses the credentials"
	}
	base, baseKnown := surroundings(p.base)
	head, headKnown := surroundings(p.head)
	if !baseKnown || !headKnown || !slices.Equal(base, head) {
		return "the role, environment, hooks or generated files may differ"
	}
	// A plain root is planned with its unit's engine.
	if p.run == nil && engineOf(p.base) != engineOf(p.head) {
		return "terraform_binary changed"
	}
	runs := runsCommands(p.base) || runsCommands(p.head)
	if runs && p.moved() {
		return "a hook or command runs in another directory"
	}
	for _, name := range v.reaching(v.inputsOf(p)) {
		if mayHoldCredentials(p, name, runs) {
			return name + " changed, and may configure a provider"
		}
	}
	return ""
}

// surroundings lists what Terragrunt sets up around the engine, other than code and variables.
func surroundings(u *graph.Unit) (settings []string, known bool) {
	known = u.Broken == nil
	note := func(kind string, texts ...string) {
		settings = append(settings, fmt.Sprintf("%s %q", kind, texts))
		known = known && eval.KnownText(strings.Join(texts, " "))
	}
	note("role", u.IAMRole())
	for name, value := range u.OwnEnvironment("plan") {
		if !isPlanInput(name) {
			note("variable", name, value)
			// KUBECONFIG = "../kubeconfig" names another file once the unit or its module has moved.
			known = known && !strings.HasPrefix(value, "../")
		}
	}
	for _, args := range u.ExtraArgs {
		// env_vars = jsondecode(run_cmd("./credentials.sh"))
		if _, rest := eval.Fields(args.Env); !rest.IsNull() && args.AppliesTo("plan") {
			known = false
		}
	}
	for _, hook := range u.Hooks() {
		note("hook", slices.Concat([]string{hook.Block.Type, hook.WorkingDir}, hook.Commands, hook.Execute)...)
	}
	for _, generated := range u.Generates {
		if name := path.Base(generated.Path); !syntax.IsTerraform(name) && !isVarFile(name) {
			note("file", generated.Path, generated.IfExists, generated.Contents.Text)
		}
	}
	slices.Sort(settings)
	return settings, known
}

// isPlanInput picks the environment variables whose effect the saved plan shows.
func isPlanInput(name string) bool {
	return strings.HasPrefix(name, "TF_VAR_") || strings.HasPrefix(name, "TF_CLI_ARGS") || name == "TF_WORKSPACE"
}

func isVarFile(name string) bool { return path.Ext(strings.TrimSuffix(name, ".json")) == ".tfvars" }

func runsCommands(u *graph.Unit) bool {
	return len(u.Hooks()) > 0 || slices.ContainsFunc(u.Configs(), callsRunCmd)
}

func callsRunCmd(c *unit.Config) bool { return c != nil && c.File.MayMention("run_cmd") }

// mayHoldCredentials holds for a changed file that a provider may open, as it does a kubeconfig, or that a command may
// read in order to log in.
func mayHoldCredentials(p *pair, name string, runsCommands bool) bool {
	switch {
	case syntax.IsTerraform(path.Base(name)) || path.Base(name) == planfile.LockFile || isInert(name):
		return false
	case runsCommands:
		isOwn := p.head.Own.File.Path == name
		return !isOwn || callsRunCmd(p.base.Own) || callsRunCmd(p.head.Own)
	}
	return !isCode(name) && !isSettings(name) && !isVarFile(name)
}

// doubtFromPlan looks at one plan, which is nil if it could not be read.
func doubtFromPlan(plan *planfile.Plan) string {
	if plan == nil {
		return "only the engine can read the saved plan"
	}
	if _, known := plan.Providers(); !known {
		return "a provider's settings come from more than locals and variables"
	}
	return ""
}

// doubtFromPlans compares what two plans started from.
func doubtFromPlans(base, head *planfile.Plan) string {
	if doubt := cmp.Or(doubtFromPlan(base), doubtFromPlan(head)); doubt != "" {
		return doubt
	}
	baseProviders, _ := base.Providers()
	headProviders, _ := head.Providers()
	switch {
	case base.State != head.State:
		return "the two sides have different states"
	case base.Engine != head.Engine || !maps.Equal(base.Locked, head.Locked):
		return "a provider or the engine has another version"
	case baseProviders != headProviders:
		return "a provider's settings changed"
	case !maps.Equal(base.ProviderOf, head.ProviderOf):
		return "a resource has another provider"
	case !slices.Equal(base.Exposure(), head.Exposure()):
		return "a resource sets, ignores or reads other attributes"
	}
	return ""
}
