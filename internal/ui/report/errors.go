package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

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

// Diagnostics writes messages in Terraform's style, safe for a terminal.
func Diagnostics(out io.Writer, messages diag.List) {
	colours := term.Colours(out)
	for _, d := range messages {
		paint := colours.Red
		switch d.Severity {
		case diag.Warning:
			paint = colours.Yellow
		case diag.Note:
			paint = colours.Cyan
		}
		d.File, d.Summary = words.Safe(d.File), words.Safe(d.Summary)
		label, rest, _ := strings.Cut(words.SafeText(d.Error()), " ")
		fmt.Fprintf(out, "%s %s\n\n", paint(label), rest)
	}
}

// Error writes the messages that an error holds.
func Error(out io.Writer, err error) { Diagnostics(out, diagnosticsOf(err)) }
