package cli

import (
	"context"
	"errors"
	"io"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

// The exit codes.
const (
	ExitDone        = 0
	ExitFailed      = 1
	ExitNeedsPerson = 2
)

// ErrNeedsPerson ends a command that ran, and has already said what a person must look at.
var ErrNeedsPerson = errors.New("something needs a person")

// Finish ends a command that has printed its result, or has failed to.
func Finish(printErr error, needsPerson bool) error {
	if printErr == nil && needsPerson {
		return ErrNeedsPerson
	}
	return printErr
}

func exitCode(ctx context.Context, err error, stderr io.Writer) int {
	if err == nil {
		return ExitDone
	}
	if errors.Is(err, ErrNeedsPerson) {
		return ExitNeedsPerson
	}
	cancelled := errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))
	if cancelled {
		err = interrupted(err)
	}
	report.Error(stderr, err)
	return ExitFailed
}

// interrupted keeps what an error has to say besides "context canceled".
func interrupted(err error) error {
	notice := diag.Errorf("interrupted", "Interrupted", "Run the command again to finish it.")
	if d, ok := errors.AsType[diag.Diagnostic](err); ok {
		return diag.List{notice, d}
	}
	return notice
}
