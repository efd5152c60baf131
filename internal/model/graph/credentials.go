package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// identitySettings are the settings of backends that say who reads a state, and may be printed.
var identitySettings = []string{
	"role_arn", "profile", "shared_credentials_file", "impersonate_service_account", "client_id", "ecs_role_name",
	"config_context", "username",
}

// secretSettings say that too, and are never printed.
var secretSettings = []string{"access_key", "credentials", "access_token", "sas_token", "token", "secret_id"}

// identityVariables say it in the environment.
var identityVariables = []string{
	"AWS_PROFILE", "AWS_ROLE_ARN", "ARM_CLIENT_ID", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",
	"GOOGLE_APPLICATION_CREDENTIALS",
}

// Identity is who a state is read as: the value of each setting that bears on that. An empty one is whoever runs
// Terragrunt.
type Identity map[string]string

func identityIn(settings cty.Value) Identity {
	fields, _ := eval.Fields(settings)
	// assume_role = { role_arn = "..." } is the later spelling of role_arn.
	for _, name := range []string{"assume_role", "assume_role_with_web_identity"} {
		if role := eval.Field(eval.Field(settings, name), "role_arn"); !role.IsNull() && !eval.IsSpeculative(role) {
			fields["role_arn"] = role
		}
	}
	identity := Identity{}
	for name, value := range fields {
		counts := slices.Contains(identitySettings, name) || slices.Contains(secretSettings, name)
		if counts && eval.Text(value) != "" {
			identity[name] = eval.Text(value)
		}
	}
	return identity
}

// addRun adds what Terragrunt gives to Terraform for a command in a unit.
func (i Identity) addRun(u *Unit, command string) {
	if role := u.IAMRole(); role != "" {
		i["iam_role"] = role
	}
	env := u.Unit.Environment(command)
	for _, name := range identityVariables {
		if env[name] != "" {
			i[name] = env[name]
		}
	}
}

// Identity is who the lookup reads its state as.
func (l *Lookup) Identity() Identity {
	identity := identityIn(l.Reach.Instance.Eval(l.Reach.Block.Expr("config"), l.Each))
	identity.addRun(l.Reach.Unit, "plan")
	return identity
}

// Identity is who the unit reads its own state as.
func (u *Unit) Identity() Identity {
	identity := identityIn(u.Backend.Settings)
	identity.addRun(u, "plan")
	return identity
}

// FetchIdentity is who a dependency block on the unit reads its state as.
func (u *Unit) FetchIdentity() Identity {
	identity := identityIn(u.Backend.Settings)
	identity.addRun(u, "output")
	if u.ReadDirectly() {
		maps.DeleteFunc(identity, func(name, _ string) bool { return slices.Contains(identityVariables, name) })
	}
	return identity
}

func (i Identity) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(i)) {
		if slices.Contains(secretSettings, name) {
			parts = append(parts, "the backend's "+name)
		} else {
			parts = append(parts, fmt.Sprintf("%s = %q", name, eval.Show(i[name])))
		}
	}
	if len(parts) == 0 {
		return "the credentials of whoever runs Terragrunt"
	}
	return strings.Join(parts, " and ")
}
