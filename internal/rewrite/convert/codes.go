package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// The reasons for keeping a lookup that only a conversion has. Each has a section in docs/reasons.md.
const (
	MissingOutput      graph.Reason = "missing-output"
	TypeNeeded         graph.Reason = "type-needed"
	PinnedSource       graph.Reason = "pinned-source"
	NoUnit             graph.Reason = "no-unit"
	Configured         graph.Reason = "configured"
	PlainRoot          graph.Reason = "plain-root"
	UnsupportedUse     graph.Reason = "unsupported-use"
	UnreadableProducer graph.Reason = "unreadable-producer"
	LegacySyntax       graph.Reason = "legacy-syntax"
	JSONSyntax         graph.Reason = "json-syntax"
	ExplicitStack      graph.Reason = "explicit-stack"
	GeneratedCode      graph.Reason = "generated-code"
	NotEditable        graph.Reason = "not-editable"
	EditedBridge       graph.Reason = "edited-bridge"
	BridgeMismatch     graph.Reason = "bridge-mismatch"
	SiblingKept        graph.Reason = "sibling-kept"
	SharedConfig       graph.Reason = "shared-config"
	Unseen             graph.Reason = "unseen"
	SwitchedOff        graph.Reason = "switched-off"
	TFEOutputs         graph.Reason = "tfe-outputs"
	NotCaughtUp        graph.Reason = "not-caught-up"
	CheckFailed        graph.Reason = "check-failed"
)

// Reasons lists every reason for keeping a lookup.
var Reasons = slices.Concat(graph.Reasons, []graph.Reason{
	MissingOutput, TypeNeeded, PinnedSource, NoUnit, Configured, PlainRoot,
	UnsupportedUse, UnreadableProducer, LegacySyntax, JSONSyntax, ExplicitStack, GeneratedCode,
	NotEditable, EditedBridge, BridgeMismatch, SiblingKept, SharedConfig, Unseen, SwitchedOff, CheckFailed,
	TFEOutputs, NotCaughtUp,
})
