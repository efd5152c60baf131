package cli

import (
	"errors"
	"fmt"
	"strings"
)

var markdownCell = strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;", "*", `\*`).Replace

// asMarkdown fences the examples of a description.
func asMarkdown(description string) string {
	var blocks []string
	for block := range strings.SplitSeq(description, "\n\n") {
		if isExample(block) {
			block = "```sh" + strings.ReplaceAll("\n"+block, "\n  ", "\n") + "\n```"
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

// Reference gives the help of every command as one page of Markdown. note goes in a comment at its top.
func (p Program) Reference(note string) string {
	root := route{p.root()}
	var text strings.Builder
	fmt.Fprintf(&text, "# Commands\n\n<!-- %s -->\n\n%s", note, asMarkdown(root.description()))
	text.WriteString("\n| command | job |\n|---|---|\n")
	for _, group := range p.commandSections(root) {
		fmt.Fprintf(&text, "| **%s** | |\n", markdownCell(group.title))
		for _, r := range group.rows {
			anchor := strings.ReplaceAll(r.name, " ", "-")
			fmt.Fprintf(&text, "| [`%s`](#%s) | %s |\n", r.name, anchor, markdownCell(r.meaning))
		}
	}
	walk(root, func(r route) {
		command := r.command()
		onlyGroups := command.Action == nil && command.Description == ""
		if len(r) > 1 && !command.Hidden && !onlyGroups {
			writeSection(&text, r)
		}
	})
	return text.String()
}

func writeSection(text *strings.Builder, r route) {
	fmt.Fprintf(text, "\n## %s\n\n```\n%s\n```\n\n%s", r[1:], r.synopsis(), asMarkdown(r.description()))
	flags := r.flagRows()
	if len(flags) > 0 {
		text.WriteString("\n| flag | meaning |\n|---|---|\n")
	}
	for _, flag := range flags {
		fmt.Fprintf(text, "| `%s` | %s |\n", strings.ReplaceAll(flag.name, "|", `\|`), markdownCell(flag.meaning))
	}
}

// CheckExamples reports each example in the commands' help that the program would not accept.
func (p Program) CheckExamples() error {
	var faults []error
	walk(route{p.root()}, func(r route) {
		for line := range strings.Lines(r.description()) {
			example, runsProgram := strings.CutPrefix(line, "  "+p.Name+" ")
			if !runsProgram {
				continue
			}
			// What follows a pipe or a redirection is the shell's.
			if end := strings.IndexAny(example, `|>#&\`); end >= 0 {
				example = example[:end]
			}
			if _, err := parseArgs(p.root(), strings.Fields(example)); err != nil {
				faults = append(faults, fmt.Errorf("the help of %s shows %q: %w", r, line, err))
			}
		}
	})
	return errors.Join(faults...)
}
