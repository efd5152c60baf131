// Package plan is the data that a rewrite produces and that a diff, a branch or the disk receives.
//
// A plan holds no behaviour, so a dry run and a real run cannot disagree about it.
package plan

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Plan is a series of steps. Every unit plans as before after each of them.
type Plan struct {
	Steps []Step
	// Copies are files outside version control that must also exist at a new path.
	Copies []Copy
}

// Kind says what a step does, for the programs that must tell. A title is for people, and may be reworded.
type Kind string

// The kinds of step. They are stored in commits, so their spelling is final.
const (
	// Adopt gives plain roots their units.
	Adopt Kind = "adopt"
	// Forward makes a unit's state store the outputs of its nested modules.
	Forward Kind = "forward"
	// Bridge, Thread, Wire and Contract are the four steps of a conversion.
	Bridge   Kind = "bridge"
	Thread   Kind = "thread"
	Wire     Kind = "wire"
	Contract Kind = "contract"
	// CatchUp mends what a merge broke in converted code.
	CatchUp Kind = "catch-up"
	// Mock gives mock outputs to the dependency blocks of earlier runs.
	Mock Kind = "mock"
	// Examples has examples read the states that their modules are about to stop reading.
	Examples Kind = "examples"
	// Prune removes what only removed lookups used.
	Prune Kind = "prune"
	// Upgrade rewrites bridges in the form of the latest version.
	Upgrade Kind = "upgrade"
	// Repoint has the calls inside a released module name its converted versions.
	Repoint Kind = "repoint"
	// Require drops the defaults of the variables that feed a released module.
	Require Kind = "require"
	// Move renames directories. Mark and Unmark surround it where git would not follow the renames.
	Mark   Kind = "mark"
	Move   Kind = "move"
	Unmark Kind = "unmark"
	// Mend repairs the old paths and the lost pins that a merge brought after a move.
	Mend Kind = "mend"
	// Follow has shared files that name one region's directory serve a new one too.
	Follow Kind = "follow"
	// AddRegion adds a region's directory, and the copies of units in it.
	AddRegion Kind = "add-region"
	// Split makes two units of one, once its state has been divided.
	Split Kind = "split"
	// Unpin lets units use the keys that their states were copied to.
	Unpin Kind = "unpin"
	// Region has providers and inputs take their region from region.hcl.
	Region Kind = "region"
	// References has code owners, CI files or Atlantis's projects follow the code.
	References Kind = "references"
	// Record changes nothing but one of tfrewire's own files.
	Record Kind = "record"
)

// Step becomes one commit.
type Step struct {
	Kind    Kind
	Title   string
	Body    string
	Changes []tree.Change
	// Rollout is the directory of the environment whose rollout the step is part of, or "".
	Rollout string
}

// Copy duplicates an ignored or untracked file. The original stays.
type Copy struct {
	From, To string
}

// Add appends a step, unless it changes nothing.
func (p *Plan) Add(kind Kind, title, body string, changes []tree.Change) {
	if len(changes) > 0 {
		p.Steps = append(p.Steps, Step{Kind: kind, Title: title, Body: body, Changes: changes})
	}
}

// Empty reports whether there is nothing to commit.
func (p *Plan) Empty() bool { return len(p.Steps) == 0 }

// Join gives the plan that carries out first, and then second.
func Join(first, second Plan) Plan {
	return Plan{Steps: slices.Concat(first.Steps, second.Steps), Copies: slices.Concat(first.Copies, second.Copies)}
}
