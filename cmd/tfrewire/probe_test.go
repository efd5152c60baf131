package main

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// probeRun is what a command line did.
type probeRun struct {
	code           int
	stdout, stderr string
}

func probe(ctx context.Context, commands commandSet, args ...string) probeRun {
	var stdout, stderr strings.Builder
	code := commands.run(ctx, args, &stdout, &stderr)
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

// echoCommand prints what its action was given.
func echoCommand(name string, subcommands ...*cli.Command) *cli.Command {
	return &cli.Command{
		Name: name, Usage: "echo " + name, Description: "Long help.\n\n  tfrewire " + name, Subcommands: subcommands,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "preview", Usage: "a switch"},
			&cli.StringSliceFlag{Name: "env", Aliases: []string{"e"}, Usage: "the environment `E`"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `text|json`"},
			&cli.StringFlag{Name: "config", Usage: "read `FILE`"},
			&cli.IntFlag{Name: "jobs"},
		},
		Action: func(c *cli.Context) error {
			_, err := fmt.Fprintf(c.App.Writer, "RAN %s %s %t %q %s %d\n", name, dirArg(c), c.Bool("preview"), c.StringSlice("env"), c.String("format"), c.Int("jobs"))
			return err
		},
	}
}

// echoCommands has each shape of command: plain, a group, and one with both an action and subcommands.
var echoCommands = commandSet{
	completionCommand,
	func() *cli.Command { return echoCommand("rollout", echoCommand("status")) },
	func() *cli.Command {
		move := echoCommand("move")
		move.Flags = append(move.Flags, &cli.StringFlag{Name: "to", Required: true})
		return &cli.Command{Name: "state", Usage: "a group", Subcommands: []*cli.Command{move, echoCommand("check")}}
	},
	func() *cli.Command { return echoCommand("convert") },
}
