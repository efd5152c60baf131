package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

const referencePath = "../../docs/commands.md"

var updateReference = flag.Bool("update-reference", false, "rewrite "+referencePath)

func TestCommandReference(t *testing.T) {
	want := commandReference(route{registered.root()})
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
	walk(route{registered.root()}, func(r route) {
		for line := range strings.Lines(r.description()) {
			example, isExample := strings.CutPrefix(line, "  "+program+" ")
			if end := strings.IndexAny(example, "|>#&\\"); end >= 0 {
				example = example[:end]
			}
			if _, err := parseArgs(registered.root(), strings.Fields(example)); isExample && err != nil && len(r) > 1 {
				t.Errorf("the help of %s shows %q: %v", r, line, err)
			}
		}
	})
}

func commandReference(root route) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Commands\n\n<!-- Generated from the commands by `go generate ./cmd/tfrewire`. Do not edit. -->\n\n%s", asMarkdown(root.description()))
	text.WriteString("\n| command | job |\n|---|---|\n")
	for _, r := range root.commandRows() {
		fmt.Fprintf(&text, "| [`%s`](#%s) | %s |\n", r.name, strings.ReplaceAll(r.name, " ", "-"), markdownCell(r.meaning))
	}
	walk(root, func(r route) {
		if command := r.command(); len(r) == 1 || command.Hidden || command.Action == nil && command.Description == "" {
			return
		}
		fmt.Fprintf(&text, "\n## %s\n\n```\n%s\n```\n\n%s", r[1:], r.synopsis(), asMarkdown(r.description()))
		for i, flag := range r.flagRows() {
			if i == 0 {
				text.WriteString("\n| flag | meaning |\n|---|---|\n")
			}
			fmt.Fprintf(&text, "| `%s` | %s |\n", strings.ReplaceAll(flag.name, "|", `\|`), markdownCell(flag.meaning))
		}
	})
	return text.String()
}

var markdownCell = strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;", "*", `\*`).Replace

// asMarkdown fences the examples of a description.
func asMarkdown(description string) string {
	var blocks []string
	for block := range strings.SplitSeq(description, "\n\n") {
		if strings.HasPrefix(block, "  ") {
			block = "```sh" + strings.ReplaceAll("\n"+block, "\n  ", "\n") + "\n```"
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n\n") + "\n"
}
