// Package plan is the data that a rewrite produces and that a diff, a branch or the disk receives.
//
// A plan holds no behaviour, so a dry run and a real run cannot disagree about it.
package plan

import "github.com/tfrewire/tfrewire/internal/tree"

// Plan is a series of steps. Every unit plans as before after each of them.
type Plan struct {
	Steps []Step
	// Copies are files outside version control that must also exist at a new path.
	Copies []Copy
}

// Step becomes one commit.
type Step struct {
	Title   string
	Body    string
	Changes []tree.Change
}

// Copy duplicates an ignored or untracked file. The original stays.
type Copy struct {
	From, To string
}

// Add appends a step, unless it changes nothing.
func (p *Plan) Add(title, body string, changes []tree.Change) {
	if len(changes) > 0 {
		p.Steps = append(p.Steps, Step{Title: title, Body: body, Changes: changes})
	}
}

// Empty reports whether there is nothing to commit.
func (p *Plan) Empty() bool { return len(p.Steps) == 0 }
