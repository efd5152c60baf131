// Command tfrewire moves a Terraform and Terragrunt repository off terraform_remote_state, and into
// a per-region layout.
//
// This package holds flags, wiring and exit codes, one file per command. See register.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
)

const (
	exitDone        = 0
	exitFailed      = 1
	exitNeedsPerson = 2
)

// errNeedsPerson ends a command that ran, and has already said what a person must look at.
var errNeedsPerson = errors.New("something needs a person")

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets the command clean up; a second one ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run executes one command line, without the program's name, and gives its exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return registered.run(ctx, args, stdout, stderr)
}

func exitCode(ctx context.Context, err error, stderr io.Writer) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errNeedsPerson):
		return exitNeedsPerson
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		err = interrupted(err)
	}
	printDiagnostics(stderr, diagnosticsOf(err))
	return exitFailed
}
