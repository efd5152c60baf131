package terragrunt_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/terragrunt"
)

func TestUnknownsAreCtyUnknowns(t *testing.T) {
	root := fixture.Text(t, `-- app/terragrunt.hcl --
inputs = {
  bucket = "state-${run_cmd("whoami")}"
  list   = [get_aws_account_id(), get_env("STAGE")]
}
-- broken/terragrunt.hcl --
inputs = {
`).Write(t)
	unit, err := terragrunt.Evaluate(root, "app", map[string]string{"STAGE": "dev"})
	if err != nil {
		t.Fatal(err)
	}
	want := cty.ObjectVal(map[string]cty.Value{"bucket": cty.UnknownVal(cty.String), "list": cty.TupleVal([]cty.Value{cty.DynamicVal, cty.StringVal("dev")})})
	if !unit.Inputs.RawEquals(want) || !unit.Source.IsNull() || !unit.RemoteState.IsNull() {
		t.Errorf("got %#v", unit)
	}
	for _, dir := range []string{"broken", "nowhere"} {
		if _, err := terragrunt.Evaluate(root, dir, nil); err == nil {
			t.Errorf("%s gives no error", dir)
		}
	}
}
