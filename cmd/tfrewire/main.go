// Command tfrewire moves a Terraform and Terragrunt repository off terraform_remote_state, and into
// a per-region layout.
//
// This package holds flags, wiring and exit codes, one file per command. See register.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/term"
)

const (
	exitDone        = 0
	exitFailed      = 1
	exitNeedsPerson = 2
)

// errNeedsPerson ends a command that ran, and has already said what a person must look at.
var errNeedsPerson = errors.New("something needs a person")

func main() {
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

// interrupted keeps what an error has to say besides "context canceled".
func interrupted(err error) error {
	notice := diag.Errorf("interrupted", "Interrupted", "Run the command again to finish it.")
	if d, ok := errors.AsType[diag.Diagnostic](err); ok {
		return diag.List{notice, d}
	}
	return notice
}

func diagnosticsOf(err error) diag.List {
	switch err := err.(type) { //nolint:errorlint // A wrapper's own words must not be lost.
	case diag.Diagnostic:
		return diag.List{err}
	case diag.List:
		return err
	case interface{ Unwrap() []error }:
		var all diag.List
		for _, inner := range err.Unwrap() {
			all = append(all, diagnosticsOf(inner)...)
		}
		return all
	}
	if d, ok := errors.AsType[diag.Diagnostic](err); ok {
		doing := strings.TrimRight(strings.TrimSuffix(err.Error(), d.Error()), ": ")
		if strings.HasSuffix(err.Error(), d.Error()) && doing != "" {
			d.Summary = doing + ": " + d.Summary
		}
		return diag.List{d}
	}
	summary, detail, _ := strings.Cut(err.Error(), "\n")
	return diag.List{{Severity: diag.Error, Summary: summary, Detail: strings.TrimLeft(detail, "\n")}}
}

// printDiagnostics writes messages in Terraform's style, safe for a terminal.
func printDiagnostics(out io.Writer, messages diag.List) {
	colours := term.Colours(out)
	for _, d := range messages {
		paint := colours.Red
		if d.Severity == diag.Warning {
			paint = colours.Yellow
		} else if d.Severity == diag.Note {
			paint = colours.Cyan
		}
		d.File, d.Summary = term.Safe(d.File), term.Safe(d.Summary)
		label, rest, _ := strings.Cut(term.SafeText(d.Error()), " ")
		_, _ = fmt.Fprintf(out, "%s %s\n\n", paint(label), rest)
	}
}
