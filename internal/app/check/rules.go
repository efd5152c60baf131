package check

import (
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// The rules. Each has a row in docs/check.md.
const (
	Lookup            = "lookup"
	MissingInput      = "missing-input"
	MissingDependency = "missing-dependency"
	MissingOutput     = "missing-output"
	UnknownArgument   = "unknown-argument"
	RemovedLookup     = "removed-lookup"
	NotCaughtUp       = string(convert.NotCaughtUp)
	DanglingPath      = "dangling-path"
	NotCopied         = string(workcopy.NotCopied)
	Cycle             = "cycle"
	SharedState       = "shared-state"
	MovedState        = "moved-state"
	Straggler         = "straggler"
	ParseError        = syntax.ParseError
	EvalError         = eval.EvalError
	NotInspected      = graph.NotInspected
	ProviderFromState = "provider-from-state"
	LongChain         = "long-chain"
	StaleBaseline     = "stale-baseline"
	OldBridge         = "old-bridge"
	RegionMismatch    = region.Mismatch
	NameCollision     = region.NameCollision
	NameUnknown       = region.NameUnknown
	RegionBound       = region.Bound
	CIDROverlap       = region.CIDROverlap
	CrossRegion       = "cross-region"
	SplitDrift        = "split-drift"
)

// Rule is one kind of finding.
type Rule struct {
	ID, Summary string
	// Advice marks a rule that only ever warns.
	Advice bool
}

// Rules lists every rule.
var Rules = []Rule{
	{ID: Lookup, Summary: "A terraform_remote_state lookup is neither converted nor accepted"},
	{ID: MissingInput, Summary: "Nothing sets a variable that a module needs"},
	{ID: MissingDependency, Summary: "A unit reads a dependency that it has no block for"},
	{ID: MissingOutput, Summary: "A unit reads an output that its dependency does not declare"},
	{ID: UnknownArgument, Summary: "A module call passes a variable that the module does not declare"},
	{ID: RemovedLookup, Summary: "A module reads a terraform_remote_state block that is not there"},
	{ID: NotCaughtUp, Summary: "A merge has left converted code behind"},
	{ID: DanglingPath, Summary: "A path leads nowhere"},
	{ID: NotCopied, Summary: "An adopted root reads something that Terragrunt does not copy"},
	{ID: Cycle, Summary: "Units wait on each other, or modules call each other"},
	{ID: SharedState, Summary: "Two units have one state"},
	{ID: MovedState, Summary: "A moved unit has a key at which its state is not"},
	{ID: Straggler, Summary: "A unit is at a flat path of an environment that has been relocated"},
	{ID: ParseError, Summary: "A file does not parse"},
	{ID: EvalError, Summary: "A value in a unit's configuration cannot be worked out", Advice: true},
	{ID: NotInspected, Summary: "A unit's module cannot be read", Advice: true},
	{ID: ProviderFromState, Summary: "A provider is configured from something in the same state", Advice: true},
	{ID: LongChain, Summary: "Module calls nest deeply", Advice: true},
	{ID: StaleBaseline, Summary: "The baseline accepts a finding that is gone", Advice: true},
	{ID: OldBridge, Summary: "A bridge of version 1 hides a missing output", Advice: true},
	{ID: RegionMismatch, Summary: "A unit's provider or input says another region than its directory"},
	{ID: NameCollision, Summary: "Two regions claim one global name"},
	{ID: NameUnknown, Summary: "A global name or a module that two regions share cannot be evaluated", Advice: true},
	{ID: RegionBound, Summary: "A unit uses a value that exists in another region", Advice: true},
	{ID: CIDROverlap, Summary: "The networks of two regions have the same addresses", Advice: true},
	{ID: CrossRegion, Summary: "A unit depends on one in another region", Advice: true},
	{ID: SplitDrift, Summary: "A module that was split differs from its two halves", Advice: true},
}
