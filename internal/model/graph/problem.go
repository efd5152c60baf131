package graph

import (
	"fmt"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Reason is the code of a problem. Each has a section in docs/reasons.md. A verb may add reasons of its own.
type Reason string

// The reasons why a lookup has no producer that its unit can depend on.
const (
	NoProducer         Reason = "no-producer"
	UnmanagedProducer  Reason = "unmanaged-producer"
	UnknownLocation    Reason = "unknown-location"
	AmbiguousProducer  Reason = "ambiguous-producer"
	Cycle              Reason = "cycle"
	ParseError         Reason = syntax.ParseError
	UnsupportedBackend Reason = "unsupported-backend"
	Limit              Reason = "limit"
)

// Reasons lists the reasons that loading gives.
var Reasons = []Reason{
	NoProducer, UnmanagedProducer, UnknownLocation, AmbiguousProducer, Cycle, ParseError, UnsupportedBackend, Limit,
}

// Problem is why a lookup must stay as it is, and what to do.
type Problem struct {
	Reason Reason
	Detail string
	// Config holds the lines of .tfrewire.hcl that would solve it, where a keep block is not the only way.
	Config string

	// unknowns are the origins of the values that an unknown location needs.
	unknowns eval.OriginList
	// owner is the plain root that has the state, if only one has.
	owner *Unit
}

// Problemf makes a problem whose detail, the cause and the remedy, is formatted.
func Problemf(reason Reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// WithConfig adds the lines of config that would solve the problem.
func (p *Problem) WithConfig(lines string) *Problem {
	p.Config = lines
	return p
}

// Unparsable is the problem of a lookup that needs a broken file.
func Unparsable(broken *diag.Diagnostic) *Problem {
	if broken.Code == syntax.Locked {
		return Problemf(ParseError, "%s is encrypted by git-crypt: unlock it, and run again.", broken.File)
	}
	return Problemf(ParseError, "%s:%d cannot be read: %s. Repair that file, and run again.",
		broken.File, broken.Line, broken.Summary)
}
