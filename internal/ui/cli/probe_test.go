package cli

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

// echoCommand prints what its action was given.
func echoCommand(name string, subcommands ...*Command) *Command {
	return &Command{
		Name: name, Usage: "echo " + name, Description: "Long help.\n\n  tfrewire " + name, Subcommands: subcommands,
		Flags: []Flag{
			&BoolFlag{Name: "preview", Usage: "a switch"},
			&StringSliceFlag{Name: "env", Aliases: []string{"e"}, Usage: "the environment `E`"},
			&StringFlag{Name: "format", Value: "text", Usage: "print `text|json`"},
			&StringFlag{Name: "config", Usage: "read `FILE`"},
			&IntFlag{Name: "jobs"},
		},
		Action: func(c *Context) error {
			_, err := fmt.Fprintf(c.App.Writer, "RAN %s %s %t %q %s %d\n", name, DirArg(c), c.Bool("preview"), c.StringSlice("env"), c.String("format"), c.Int("jobs"))
			return err
		},
	}
}

// echoCommands has each shape of command: plain, a group, and one with both an action and subcommands.
var echoCommands = commandSet{
	func() *Command {
		return &Command{Name: "completion", ArgsUsage: "bash|zsh|fish", Action: func(*Context) error { return nil }}
	},
	func() *Command { return echoCommand("rollout", echoCommand("status")) },
	func() *Command {
		move := echoCommand("move")
		move.Flags = append(move.Flags, &StringFlag{Name: "to", Required: true})
		return &Command{Name: "state", Usage: "a group", Subcommands: []*Command{move, echoCommand("check")}}
	},
	func() *Command { return echoCommand("convert") },
}

// probeRun is what a command line did.
type probeRun struct {
	code           int
	stdout, stderr string
}

func probe(ctx context.Context, commands commandSet, args ...string) probeRun {
	var stdout, stderr strings.Builder
	groups := []Group{
		{"First", []string{"convert", "unwritten", "state"}},
		{"Empty", []string{"unwritten-too"}},
		{"Then", []string{"rollout"}},
	}
	program := Program{Name: "tfrewire", Version: "v1.2.3", Groups: groups, Commands: commands}
	code := program.Run(ctx, args, &stdout, &stderr)
	return probeRun{code, stdout.String(), stderr.String()}
}

// expect checks the exit code, and that each stream holds a text, or is empty when the text is.
func (r probeRun) expect(t *testing.T, code int, stdout, stderr string) {
	t.Helper()
	holds := func(text, part string) bool { return strings.Contains(text, part) && (part != "" || text == "") }
	if r.code != code || !holds(r.stdout, stdout) || !holds(r.stderr, stderr) {
		t.Errorf("want exit %d, stdout %q and stderr %q; got exit %d\n-- stdout --\n%s-- stderr --\n%s", code, stdout, stderr, r.code, r.stdout, r.stderr)
	}
}

type commandSet = []func() *Command
