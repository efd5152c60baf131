package rewrite_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
	"github.com/tfrewire/tfrewire/pkg/rewrite"
)

func ExampleAddRegionContext() {
	dir, remove := fixture.Demo()
	defer remove()
	must := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}

	ctx := context.Background()
	g, err := graph.Load(ctx, dir, graph.Options{})
	must(err)
	relocated, err := rewrite.RelocateContext(ctx, g, rewrite.Relocation{Environment: "stage"})
	must(err)
	g, err = relocated.After(ctx)
	must(err)
	added, err := rewrite.AddRegionContext(ctx, g, rewrite.NewRegion{
		Environment: "stage",
		Region:      "us-west-2",
		Copy:        []string{"kms"},
	})
	must(err)
	for _, step := range added.Steps {
		fmt.Println(step.Kind)
	}
	fmt.Println(added.ApplyOrder, len(added.Findings))
	// Output:
	// region
	// add-region
	// [[environments/stage/us-west-2/kms]] 0
}
