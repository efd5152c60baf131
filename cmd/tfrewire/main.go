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
	"slices"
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

// interrupted keeps what an error has to say besides "context canceled".
func interrupted(err error) error {
	notice := diag.Errorf("interrupted", "Interrupted", "Run the command again to finish it.")
	if d, ok := errors.AsType[diag.Diagnostic](err); ok {
		return diag.List{notice, d}
	}
	return notice
}

// diagnosticsOf finds the messages in an error, and keeps the words that wrap them.
func diagnosticsOf(err error) diag.List {
	switch err := err.(type) { //nolint:errorlint // This takes the chain apart itself, one link at a time.
	case diag.Diagnostic:
		return diag.List{err}
	case diag.List:
		return slices.Clone(err)
	case interface{ Unwrap() []error }:
		if all, joined := joinedDiagnostics(err.Unwrap()); joined == fmt.Sprint(err) {
			return all
		}
	}
	if inner := errors.Unwrap(err); inner != nil {
		doing, wraps := strings.CutSuffix(err.Error(), inner.Error())
		if all := diagnosticsOf(inner); wraps && len(all) > 0 {
			all[0].Summary = doing + all[0].Summary
			return all
		}
	}
	summary, detail, _ := strings.Cut(err.Error(), "\n")
	return diag.List{{Severity: diag.Error, Summary: summary, Detail: strings.TrimLeft(detail, "\n")}}
}

// joinedDiagnostics also gives the text that errors.Join makes of the errors.
func joinedDiagnostics(failures []error) (all diag.List, joined string) {
	for _, failure := range failures {
		all = append(all, diagnosticsOf(failure)...)
	}
	return all, fmt.Sprint(errors.Join(failures...))
}

// printDiagnostics writes messages in Terraform's style, safe for a terminal.
func printDiagnostics(out io.Writer, messages diag.List) {
	colours := term.Colours(out)
	for _, d := range messages {
		paint := colours.Red
		switch d.Severity {
		case diag.Warning:
			paint = colours.Yellow
		case diag.Note:
			paint = colours.Cyan
		}
		d.File, d.Summary = term.Safe(d.File), term.Safe(d.Summary)
		label, rest, _ := strings.Cut(term.SafeText(d.Error()), " ")
		fmt.Fprintf(out, "%s %s\n\n", paint(label), rest)
	}
}
