package graph_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

func ExampleLoad() {
	dir, remove := fixture.Demo()
	defer remove()

	g, err := graph.Load(context.Background(), dir, graph.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(len(g.Units()), "units")
	for _, lookup := range g.Lookups() {
		if lookup.Unit == "environments/stage/api" {
			fmt.Printf("%s <- %q\n", lookup.Address, lookup.Producer)
		}
	}
	// Output:
	// 13 units
	// data.terraform_remote_state.dns <- ""
	// data.terraform_remote_state.role <- "environments/stage/iam/api"
	// data.terraform_remote_state.vpc <- "environments/stage/vpc"
	// module.uploads.data.terraform_remote_state.kms <- "environments/stage/kms"
}

func ExampleLoadWith() {
	dir, remove := fixture.Demo()
	defer remove()

	_, err := graph.LoadWith(context.Background(), dir, graph.LoadOptions{VarFiles: []string{"missing.tfvars"}})
	var message graph.Diagnostic
	if errors.As(err, &message) {
		fmt.Printf("%s (%s): %s\n", message.Severity, message.Code, message.Summary)
	}
	// Output:
	// error (usage): Cannot read a var file
}

func ExampleGraph_Dependencies() {
	dir, remove := fixture.Demo()
	defer remove()

	g, err := graph.Load(context.Background(), dir, graph.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(g.Dependencies()["environments/stage/api"])
	// Output:
	// [environments/stage/iam/api environments/stage/kms environments/stage/vpc]
}
