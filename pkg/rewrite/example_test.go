package rewrite_test

import (
	"context"
	"fmt"

	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
	"github.com/tfrewire/tfrewire/pkg/rewrite"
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
