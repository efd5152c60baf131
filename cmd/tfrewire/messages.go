package main

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/report"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
)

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

const flagDetails = "details"

func detailsFlag() cli.Flag {
	return &cli.BoolFlag{Name: flagDetails, Usage: "show every lookup and message, however many"}
}

// messages is what loading has to say about DIR. Code outside every unit may matter to any, so it is always included.
func (r *repository) messages() diag.List {
	return slices.DeleteFunc(r.Graph.Diagnostics.Sorted(), func(message diag.Diagnostic) bool {
		return r.Graph.Unit(path.Dir(message.File)) != nil && !tree.Within(r.Checkout.Dir, message.File)
	})
}

// printBriefly prints the first few messages of each kind, or all with --details.
func printBriefly(c *cli.Context, messages diag.List, most int) {
	if !c.Bool(flagDetails) {
		messages = report.Brief(messages, most)
	}
	printDiagnostics(c.App.ErrWriter, messages)
}
