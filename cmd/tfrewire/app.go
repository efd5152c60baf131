package main

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/urfave/cli/v2"
)

const (
	program = "tfrewire"
	tagline = "move a Terraform and Terragrunt repository off terraform_remote_state"
)

// displayOrder is the order of a migration. A command that it lacks comes last.
var displayOrder = []string{"scan", "convert", "relocate", "state", "types", "verify", "rollout", "check", "graph"}

// commandSet holds constructors, since a cli.Command keeps state from the run that used it.
type commandSet []func() *cli.Command

var registered commandSet

// register adds a command to the program. A command's file calls it as
//
//	var _ = register(scanCommand)
//
// A command takes one optional DIR (see dirArg), unless its ArgsUsage names another argument. Its
// Description is the long help, in which lines indented by two spaces are examples. Every flag
// goes to the last command named, so a subcommand lists all of its own. Help and completion read a
// flag's value from the backquotes in its usage: `FILE` is a path, and `text|json` a choice.
func register(build func() *cli.Command) struct{} { //nolint:unparam // The result lets a declaration make the call.
	registered = append(registered, build)
	return struct{}{}
}

// root builds the tree of commands.
func (s commandSet) root() *cli.Command {
	root := &cli.Command{Name: program, Usage: tagline}
	for _, build := range s {
		root.Subcommands = append(root.Subcommands, build())
	}
	slices.SortFunc(root.Subcommands, func(a, b *cli.Command) int {
		// As unsigned, the -1 of a missing name is the largest.
		return cmp.Or(cmp.Compare(uint(slices.Index(displayOrder, a.Name)), uint(slices.Index(displayOrder, b.Name))), cmp.Compare(a.Name, b.Name))
	})
	walk(route{root}, func(r route) { adapt(r.command()) })
	return root
}

// adapt turns off what urfave/cli would do by itself: its help takes `convert h` for a request.
func adapt(command *cli.Command) {
	command.HideHelp, command.HideHelpCommand = true, true
	command.OnUsageError = func(c *cli.Context, err error, _ bool) error {
		return invocationOf(c).route.misuse("Invalid flag value", "%v.", err)
	}
	for _, flag := range command.Flags {
		if list, ok := flag.(*cli.StringSliceFlag); ok {
			list.KeepSpace = true
		}
	}
	if command.Action != nil && findFlag(command, flagDryRun) != nil {
		command.Action = holdingCheckout(command.Action)
	}
}

func (s commandSet) run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return exitCode(ctx, s.dispatch(ctx, args, stdout, stderr), stderr)
}

func (s commandSet) dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	root := s.root()
	if len(args) > 0 && args[0] == completeWord {
		return printCompletions(stdout, root, args[1:])
	}
	call, err := parseArgs(root, args)
	switch {
	case err != nil:
		return err
	case call.version:
		return printVersion(stdout)
	case call.help:
		return printHelp(stdout, call.route)
	}
	app := &cli.App{
		Name: program, Commands: root.Subcommands, Writer: stdout, ErrWriter: stderr,
		HideHelp: true, HideHelpCommand: true, HideVersion: true, DisableSliceFlagSeparator: true,
		// The default handler calls os.Exit.
		ExitErrHandler: func(*cli.Context, error) {},
	}
	return app.RunContext(context.WithValue(ctx, invocationKey{}, call), call.ordered())
}

type invocationKey struct{}

func invocationOf(c *cli.Context) *invocation {
	call, _ := c.Context.Value(invocationKey{}).(*invocation)
	return call
}

// dirArg is the command's DIR.
func dirArg(c *cli.Context) string { return cmp.Or(c.Args().First(), ".") }
