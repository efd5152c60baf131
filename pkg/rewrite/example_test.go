package rewrite_test

import (
	"context"
	"fmt"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
	"github.com/tfrewire/tfrewire/pkg/rewrite"
	"github.com/tfrewire/tfrewire/pkg/terragrunt"
)

func ExampleConvert() {
	dir, remove := fixture.Demo()
	defer remove()

	g, err := graph.Load(context.Background(), dir, graph.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	plan, err := rewrite.Convert(g, rewrite.ConvertOptions{Environments: []string{"stage"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, step := range plan.Steps {
		fmt.Printf("%s (%d files)\n", step.Title, len(step.Changes))
	}
	for _, kept := range plan.Kept {
		fmt.Println("kept", kept.Address, kept.Reason)
	}
	// Output:
	// Bridge 4 remote state blocks (7 files)
	// Thread the variables through 1 module (2 files)
	// Wire the dependencies of 2 units (2 files)
	// kept data.terraform_remote_state.dns configured
}

func ExampleRelocate() {
	dir, remove := fixture.Demo()
	defer remove()

	g, err := graph.Load(context.Background(), dir, graph.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	plan, err := rewrite.Relocate(g, rewrite.RelocateOptions{Environment: "stage", Region: "us-east-1", Global: []string{"iam/**"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, step := range plan.Steps {
		for _, change := range step.Changes {
			if change.From == "environments/stage/vpc/terragrunt.hcl" || change.From == "environments/stage/iam/api/terragrunt.hcl" {
				fmt.Println(change.Path)
			}
		}
	}
	// Output:
	// environments/stage/_global/iam/api/terragrunt.hcl
	// environments/stage/us-east-1/vpc/terragrunt.hcl
}

func ExampleScan() {
	dir, remove := fixture.Demo()
	defer remove()
	ctx := context.Background()

	g, err := graph.Load(ctx, dir, graph.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	verdicts, err := rewrite.Scan(ctx, g, rewrite.ScanOptions{Only: []string{"environments/stage/api"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, v := range verdicts {
		fmt.Println(v.Address, v.Status)
	}
	// Output:
	// data.terraform_remote_state.dns kept
	// data.terraform_remote_state.role convertible
	// data.terraform_remote_state.vpc convertible
	// module.uploads.data.terraform_remote_state.kms convertible
}

// An environment is converted and then relocated in memory, and both are written at once.
func ExampleResult_After() {
	dir, remove := fixture.Demo()
	defer remove()
	ctx := context.Background()

	g, err := graph.Load(ctx, dir, graph.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	converted, err := rewrite.ConvertContext(ctx, g, rewrite.Conversion{Environments: []string{"stage"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	if g, err = converted.After(ctx); err != nil {
		fmt.Println(err)
		return
	}
	moved, err := rewrite.RelocateContext(ctx, g, rewrite.Relocation{Environment: "stage", Region: "us-east-1"})
	if err != nil {
		fmt.Println(err)
		return
	}
	if _, err := moved.Apply(ctx); err != nil {
		fmt.Println(err)
		return
	}

	unit, err := terragrunt.Evaluate(dir, "environments/stage/us-east-1/api", nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(converted.Steps[0].Kind, unit.Inputs.Type().HasAttribute("vpc_id"))
	// Output:
	// bridge true
}
