package terragrunt_test

import (
	"fmt"
	"log"

	"github.com/tfrewire/tfrewire/pkg/terragrunt"
)

func ExampleEvaluate() {
	unit, err := terragrunt.Evaluate("../../fixtures/demo", "environments/stage/api", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(unit.Source.AsString())
	fmt.Println(unit.RemoteState.GetAttr("config").GetAttr("bucket").AsString())
	fmt.Println(unit.Inputs.GetAttr("env").AsString())
	fmt.Println(unit.Dependencies)
	// Output:
	// ../../../modules//services/api
	// acme-stage-state
	// stage
	// [environments/stage/iam/api environments/stage/kms environments/stage/vpc]
}
