package cli

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	urfave "github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// row is one line of a table of commands or flags.
type row struct {
	name, meaning string
}

func (r route) synopsis() string {
	command := r.command()
	words := r.words()
	if len(command.Subcommands) > 0 && command.Action == nil {
		return r.String() + " COMMAND [flags] [DIR]"
	} else if len(command.Subcommands) > 0 {
		words = append(words, "[COMMAND]")
	}
	for _, flag := range command.Flags {
		if required(flag) {
			words = append(words, describeFlag(flag).name)
		}
	}
	if len(command.Flags) > 0 {
		words = append(words, "[flags]")
	}
	return strings.Join(append(words, cmp.Or(command.ArgsUsage, "[DIR]")), " ")
}

func (r route) description() string {
	return strings.Trim(r.command().Description, "\n")
}

func (r route) flagRows() []row {
	var rows []row
	for _, flag := range r.command().VisibleFlags() {
		rows = append(rows, describeFlag(flag))
	}
	return rows
}

// commandRows lists the commands below r that can be run, by their names from r on.
func (r route) commandRows() []row {
	var rows []row
	walk(r, func(below route) {
		if command := below.command(); len(below) > len(r) && command.Action != nil && !command.Hidden {
			rows = append(rows, row{below[len(r):].String(), command.Usage})
		}
	})
	return rows
}

// placeholder is urfave/cli's way to name a flag's value: the first words in backquotes of its usage.
var placeholder = regexp.MustCompile("`([^`]+)`")

func describeFlag(flag Flag) row {
	var names []string
	for _, name := range flag.Names() {
		names = append(names, dashed(name))
	}
	described := row{name: strings.Join(names, ", ")}
	documented, ok := flag.(urfave.DocGenerationFlag)
	if !ok {
		return described
	}
	described.meaning = documented.GetUsage()
	if !takesValue(flag) {
		return described
	}
	value := "VALUE"
	if match := placeholder.FindStringSubmatch(described.meaning); match != nil {
		value, described.meaning = match[1], strings.Replace(described.meaning, match[0], match[1], 1)
	}
	described.name += " " + value
	if fallback := strings.Trim(documented.GetDefaultText(), `"`); !slices.Contains([]string{"", "0", "0s"}, fallback) {
		described.meaning += " (default: " + fallback + ")"
	}
	if repeatable(flag) && !strings.HasSuffix(described.meaning, "once)") {
		described.meaning += " (repeatable)"
	}
	return described
}

// helpWidth is the column at which the prose of the help is wrapped.
const helpWidth = 100

func (p Program) printHelp(out io.Writer, r route) error {
	colours := term.Colours(out)
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n\n%s %s\n", r, r.command().Usage, colours.Bold("Usage:"), r.synopsis())
	if description := r.description(); description != "" {
		fmt.Fprintf(&text, "\n%s\n", wrapped(description))
	}
	flags := append(r.flagRows(), row{"--help, -h", "show this help"})
	if len(r) == 1 {
		flags = append(flags, row{"--version", "show the version"})
	}
	writeSections(&text, colours, p.commandSections(r)...)
	writeSections(&text, colours, section{"Flags", flags})
	_, err := io.WriteString(out, text.String())
	return err
}

// isExample reports whether a paragraph of a description holds command lines, and not prose.
func isExample(paragraph string) bool { return strings.HasPrefix(paragraph, "  ") }

// wrapped fills the prose of a description to one width, however its source breaks the lines.
func wrapped(description string) string {
	paragraphs := strings.Split(description, "\n\n")
	for i, paragraph := range paragraphs {
		if !isExample(paragraph) {
			paragraphs[i] = wordwrap.WrapString(strings.ReplaceAll(paragraph, "\n", " "), helpWidth)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// writeSections prints tables whose second columns line up with each other.
func writeSections(text *strings.Builder, colours term.Palette, sections ...section) {
	width := 0
	for _, table := range sections {
		for _, r := range table.rows {
			width = max(width, len(r.name))
		}
	}
	for _, table := range sections {
		if len(table.rows) > 0 {
			fmt.Fprintf(text, "\n%s\n", colours.Bold(table.title+":"))
		}
		for _, r := range table.rows {
			fmt.Fprintf(text, "  %-*s  %s\n", width, r.name, r.meaning)
		}
	}
}
