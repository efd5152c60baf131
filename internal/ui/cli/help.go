package cli

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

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

func printHelp(out io.Writer, r route) error {
	colours := term.Colours(out)
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n\n%s %s\n", r, r.command().Usage, colours.Bold("Usage:"), r.synopsis())
	if description := r.description(); description != "" {
		fmt.Fprintf(&text, "\n%s\n", description)
	}
	flags := append(r.flagRows(), row{"--help, -h", "show this help"})
	if len(r) == 1 {
		flags = append(flags, row{"--version", "show the version"})
	}
	writeRows(&text, colours.Bold("Commands:"), r.commandRows())
	writeRows(&text, colours.Bold("Flags:"), flags)
	_, err := io.WriteString(out, text.String())
	return err
}

func writeRows(text *strings.Builder, heading string, rows []row) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(text, "\n%s\n", heading)
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, r := range rows {
		fmt.Fprintf(table, "  %s\t%s\n", r.name, r.meaning)
	}
	_ = table.Flush()
}
