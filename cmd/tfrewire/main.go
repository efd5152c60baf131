// Command tfrewire moves a Terraform and Terragrunt repository off terraform_remote_state, and into
// a per-region layout.
//
// Each command has one file, which turns its flags into options, calls package workspace, and hands the result to
// package report. The files flags_*.go have the flags that commands share.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

//go:generate go test -run TestCommandReference -update-reference

const programName = "tfrewire"

const overview = `A unit is a directory that Terragrunt runs, and a plain root one that Terraform runs alone.
A lookup is one read of another state by a terraform_remote_state block. Its producer is the unit that
owns that state.

Start with scan, which changes nothing, and names the command to run next. A command that edits code
commits on a new branch, and shows its diff instead with --dry-run.

  tfrewire scan
  tfrewire convert --env stage --dry-run
  tfrewire convert --env stage

Most commands take an optional DIR that narrows their scope. The whole git repository is always read,
since a module's callers can be anywhere. Flags work before and after DIR. Results go to stdout, and
messages to stderr. The exit code is 0 when done, 1 on an error or a refusal (nothing was changed), and
2 when something needs a person.`

// groups are in the order of a migration, which docs/tutorial.md follows too.
var groups = []cli.Group{
	{Title: "See what is there", Commands: []string{"scan", "graph"}},
	{Title: "Replace lookups with dependencies", Commands: []string{"adopt", "types", "convert", "verify"}},
	{Title: "Give each region a directory", Commands: []string{"relocate", "state", "region"}},
	{Title: "Reshape single units", Commands: []string{"mv", "split"}},
	{Title: "Guard the result, and repeat for every environment", Commands: []string{"check", "rollout"}},
}

// version is set by the linker in a release.
var version string

func programVersion() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(version, built, "(devel)")
}

var registered []func() *cli.Command

// register adds a command to the program. A command's file calls it as
//
//	var _ = register(scanCommand)
func register(build func() *cli.Command) struct{} { //nolint:unparam // The result lets a declaration make the call.
	registered = append(registered, build)
	return struct{}{}
}

func program(commands []func() *cli.Command) cli.Program {
	return cli.Program{
		Name:     programName,
		Tagline:  "move Terraform code off terraform_remote_state, and into a per-region Terragrunt layout",
		Overview: overview,
		Version:  programVersion(),
		Groups:   groups,
		Commands: commands,
	}
}

func main() {
	limitMemory()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets the command clean up; a second one ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(program(registered).Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
