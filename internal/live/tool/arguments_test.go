package tool

import (
	"slices"
	"testing"
)

func TestAmbientArgumentsCannotNarrowAPlan(t *testing.T) {
	for given, want := range map[string]string{
		`-target=a.b -var x=1`:                      `-var x=1`,
		`--target 'a.b["c d"]' -var 'x=a  -target'`: `-var 'x=a  -target'`,
		`"-exclude=a.b" -destroy -parallelism=2`:    `-parallelism=2`,
		`-backend=false -backend-config=key=k`:      `-backend-config=key=k`,
		`-refresh-only -refresh=false -target`:      `-refresh=false`,
	} {
		env := environ{"TF_CLI_ARGS=" + given, "TF_CLI_ARGS_plan=" + given, "OTHER=" + given}.unattended()
		if env.get("TF_CLI_ARGS") != want || env.get("TF_CLI_ARGS_plan") != want || env.get("OTHER") != given {
			t.Errorf("%s gives %q, want %s", given, env, want)
		}
	}
}

func TestAmbientSettingsCannotReplaceAUnitsCode(t *testing.T) {
	got := neutral(environ{
		"TG_SOURCE_MAP=a=b", "TERRAGRUNT_SOURCE_MAP=a=b", "TG_SOURCE=a", "TG_NO_AUTO_INIT=true",
		"TERRAGRUNT_AUTO_INIT=false", "TERRAGRUNT_NO_AUTO_INIT=true", "TERRAGRUNT_INPUTS_DEBUG=true",
		"TG_IAM_ASSUME_ROLE=r",
	})
	if !slices.Equal(got, environ{"TG_IAM_ASSUME_ROLE=r"}) {
		t.Errorf("%q is left", got)
	}
}
