package graph

import (
	"fmt"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// Reason is why a lookup is kept. Each has a section in docs/reasons.md.
type Reason string

// The reasons.
const (
	NoProducer         Reason = "no-producer"
	UnmanagedProducer  Reason = "unmanaged-producer"
	UnknownLocation    Reason = "unknown-location"
	AmbiguousProducer  Reason = "ambiguous-producer"
	Cycle              Reason = "cycle"
	MissingOutput      Reason = "missing-output"
	TypeNeeded         Reason = "type-needed"
	PinnedSource       Reason = "pinned-source"
	NoUnit             Reason = "no-unit"
	ParseError         Reason = syntax.ParseError
	Configured         Reason = "configured"
	PlainRoot          Reason = "plain-root"
	UnsupportedBackend Reason = "unsupported-backend"
	UnsupportedUse     Reason = "unsupported-use"
	UnreadableProducer Reason = "unreadable-producer"
	LegacySyntax       Reason = "legacy-syntax"
	JSONSyntax         Reason = "json-syntax"
	ExplicitStack      Reason = "explicit-stack"
	GeneratedCode      Reason = "generated-code"
	NotEditable        Reason = "not-editable"
	EditedBridge       Reason = "edited-bridge"
	BridgeMismatch     Reason = "bridge-mismatch"
	SiblingKept        Reason = "sibling-kept"
	Limit              Reason = "limit"
	SharedConfig       Reason = "shared-config"
	CheckFailed        Reason = "check-failed"
)

// Reasons lists every reason.
var Reasons = []Reason{NoProducer, UnmanagedProducer, UnknownLocation, AmbiguousProducer, Cycle, MissingOutput, TypeNeeded,
	PinnedSource, NoUnit, ParseError, Configured, PlainRoot, UnsupportedBackend, UnsupportedUse, UnreadableProducer, LegacySyntax,
	JSONSyntax, ExplicitStack, GeneratedCode, NotEditable, EditedBridge, BridgeMismatch, SiblingKept, Limit, SharedConfig, CheckFailed}

// Problem is why a lookup cannot be converted, and what to do.
type Problem struct {
	Reason Reason
	Detail string
	// Config holds the lines of .tfrewire.hcl that would settle it, where a keep block is not the only way.
	Config string

	// unknowns are the origins of the values that an unknown location needs.
	unknowns []string
}

// Problemf makes a problem whose detail, the cause and the remedy, is formatted.
func Problemf(reason Reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// Settled adds the lines of config that would settle the problem.
func (p *Problem) Settled(lines string) *Problem {
	p.Config = lines
	return p
}

// Unparsable is the problem of a lookup that needs a broken file.
func Unparsable(broken *diag.Diagnostic) *Problem {
	return Problemf(ParseError, "%s:%d cannot be read: %s. Repair that file, and run again.", broken.File, broken.Line, broken.Summary)
}
