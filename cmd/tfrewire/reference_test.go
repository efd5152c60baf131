package main

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

const referencePath = "../../docs/commands.md"

var updateReference = flag.Bool("update-reference", false, "rewrite "+referencePath)

func TestCommandReference(t *testing.T) {
	want := program(registered).Reference("Generated from the commands by `go generate ./cmd/tfrewire`. Do not edit.")
	if *updateReference {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referencePath); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Fatalf("docs/commands.md is stale. Run `go generate ./cmd/tfrewire`. (read error: %v)", err)
	}
}

// Every example in the help must be a command line that the program accepts.
func TestHelpExamplesParse(t *testing.T) {
	if err := program(registered).CheckExamples(); err != nil {
		t.Error(err)
	}
	wrong := func() *cli.Command { return &cli.Command{Name: "scan", Description: "  tfrewire scan --nonsense"} }
	if program([]func() *cli.Command{wrong}).CheckExamples() == nil {
		t.Error("an example with an unknown flag passes")
	}
}
