package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	urfave "github.com/urfave/cli/v2"
)

// Program is a set of commands, and what the help says about them all.
type Program struct {
	Name, Tagline, Overview, Version string
	// Groups put the commands of the help in order, under titles. A command that none names comes last.
	Groups []Group
	// Commands holds constructors, since a Command keeps state from the run that used it.
	Commands []func() *Command
}

// Run executes one command line, without the program's name, and gives its exit code.
func (p Program) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return exitCode(ctx, p.dispatch(ctx, args, stdout, stderr), stderr)
}

func (p Program) dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	root := p.root()
	if len(args) > 0 && args[0] == completeWord {
		return printCompletions(stdout, root, args[1:])
	}
	call, err := parseArgs(root, args)
	switch {
	case err != nil:
		return err
	case call.version:
		_, err := fmt.Fprintln(stdout, p.Name, p.Version)
		return err
	case call.help:
		return p.printHelp(stdout, call.route)
	}
	app := &urfave.App{
		Name:                      p.Name,
		Commands:                  root.Subcommands,
		Writer:                    stdout,
		ErrWriter:                 stderr,
		HideHelp:                  true,
		HideHelpCommand:           true,
		HideVersion:               true,
		DisableSliceFlagSeparator: true,
		// The default handler calls os.Exit.
		ExitErrHandler: func(*Context, error) {},
	}
	return app.RunContext(context.WithValue(ctx, invocationKey{}, call), call.ordered())
}

// root builds the tree of commands.
func (p Program) root() *Command {
	root := &Command{Name: p.Name, Usage: p.Tagline, Description: p.Overview}
	for _, build := range p.Commands {
		root.Subcommands = append(root.Subcommands, build())
	}
	slices.SortFunc(root.Subcommands, func(a, b *Command) int {
		return cmp.Or(cmp.Compare(p.rank(a.Name), p.rank(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	walk(route{root}, func(r route) { adapt(r.command()) })
	return root
}

// adapt turns off what urfave/cli would do by itself: its help takes `convert h` for a request.
func adapt(command *Command) {
	command.HideHelp = true
	command.HideHelpCommand = true
	command.OnUsageError = func(c *Context, err error, _ bool) error {
		return Misuse(c, "Invalid flag value", "%v.", err)
	}
	for _, flag := range command.Flags {
		if list, ok := flag.(*StringSliceFlag); ok {
			list.KeepSpace = true
		}
	}
}

type invocationKey struct{}

// InvocationOf gives the command line that is being run.
func InvocationOf(c *Context) *Invocation {
	call, _ := c.Context.Value(invocationKey{}).(*Invocation)
	return call
}

// DirArg is the command's DIR. It is the working directory for a command that takes other paths instead.
func DirArg(c *Context) string {
	if len(pathArguments(c.Command)) > 0 {
		return "."
	}
	return cmp.Or(c.Args().First(), ".")
}

// Misuse is an error in the command line. It ends by pointing to the command's help.
func Misuse(c *Context, summary, format string, args ...any) error {
	return InvocationOf(c).route.misuse(summary, format, args...)
}

// Given gives the value of a flag, as read does, or nil if the command line leaves the flag out.
func Given[T any](c *Context, name string, read func(name string) T) *T {
	if !c.IsSet(name) {
		return nil
	}
	value := read(name)
	return &value
}
