package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	urfave "github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// route is the way from the root of the commands to one of them.
type route []*Command

func (r route) command() *Command { return r[len(r)-1] }

func (r route) down(sub *Command) route { return append(slices.Clone(r), sub) }

func (r route) words() []string {
	words := make([]string, len(r))
	for i, command := range r {
		words[i] = command.Name
	}
	return words
}

func (r route) String() string { return strings.Join(r.words(), " ") }

// walk visits r and every command below it, parents first.
func walk(r route, visit func(route)) {
	visit(r)
	for _, sub := range r.command().Subcommands {
		walk(r.down(sub), visit)
	}
}

func (r route) misuse(summary, format string, args ...any) error {
	return diag.Errorf("usage", summary, "%s\nRun `%s --help` for the usage.", fmt.Sprintf(format, args...), r)
}

func findFlag(command *Command, name string) Flag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

// flagBelow finds a flag that may belong to a subcommand which has not been named yet.
func (r route) flagBelow(name string) (found Flag) {
	walk(r, func(below route) {
		if found == nil {
			found = findFlag(below.command(), name)
		}
	})
	return found
}

// takesValue is false for a switch, and for a flag like --x[=all] whose value is optional.
func takesValue(flag Flag) bool {
	if generic, ok := flag.(*GenericFlag); ok {
		optional, ok := generic.Value.(interface{ IsBoolFlag() bool })
		return !ok || !optional.IsBoolFlag()
	}
	described, ok := flag.(urfave.DocGenerationFlag)
	return ok && described.TakesValue()
}

// takesFile reports whether a flag's value is a path.
func takesFile(flag Flag) bool {
	name := describeFlag(flag).name
	return strings.HasSuffix(name, " FILE") || strings.HasSuffix(name, " DIR")
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func flagNames(command *Command) []string {
	var names []string
	for _, flag := range command.VisibleFlags() {
		names = append(names, dashed(flag.Names()[0]))
	}
	return append(names, "--help")
}

func commandNames(command *Command) []string {
	var names []string
	for _, sub := range command.VisibleCommands() {
		names = append(names, sub.Name)
	}
	return names
}

// suggestion offers the known word that is nearest to a mistyped one, if any is near.
func suggestion(typed string, known []string) string {
	offer, least := "", 3
	for _, word := range known {
		if distance := levenshtein.Distance(typed, word, nil); distance < least {
			offer, least = " Did you mean "+word+"?", distance
		}
	}
	return offer
}
