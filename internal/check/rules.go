package check

import (
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// The rules. Each has a row in docs/check.md.
const (
	Lookup            = "lookup"
	MissingInput      = "missing-input"
	MissingDependency = "missing-dependency"
	MissingOutput     = "missing-output"
	UnknownArgument   = "unknown-argument"
	RemovedLookup     = "removed-lookup"
	DanglingPath      = "dangling-path"
	Cycle             = "cycle"
	SharedState       = "shared-state"
	ParseError        = syntax.ParseError
	EvalError         = eval.EvalError
	NotInspected      = graph.NotInspected
	ProviderFromState = "provider-from-state"
	LongChain         = "long-chain"
	StaleBaseline     = "stale-baseline"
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
	{ID: DanglingPath, Summary: "A path leads nowhere"},
	{ID: Cycle, Summary: "Units wait on each other, or modules call each other"},
	{ID: SharedState, Summary: "Two units have one state"},
	{ID: ParseError, Summary: "A file does not parse"},
	{ID: EvalError, Summary: "A value in a unit's configuration cannot be worked out", Advice: true},
	{ID: NotInspected, Summary: "A unit's module cannot be read", Advice: true},
	{ID: ProviderFromState, Summary: "A provider is configured from something in the same state", Advice: true},
	{ID: LongChain, Summary: "Module calls nest deeply", Advice: true},
	{ID: StaleBaseline, Summary: "The baseline accepts a finding that is gone", Advice: true},
}
