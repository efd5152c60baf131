package compare

import (
	"fmt"
	"path"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Subject is the kind of thing that differs, for a verb that has a remedy for some.
type Subject string

// The subjects.
const (
	// OfFile is a file that the step wrote, moved or left behind.
	OfFile Subject = "file"
	// OfUnit is whether a directory is a unit, and which files it is made of.
	OfUnit Subject = "unit"
	// OfSetting is an attribute of a Terragrunt file, such as a hook's command.
	OfSetting Subject = "setting"
	// OfInput is a variable that inputs set, and OfVariable one that anything else sets, or nothing.
	OfInput    Subject = "input"
	OfVariable Subject = "variable"
	OfState    Subject = "state"
	// OfOwner is a state that two roots would have.
	OfOwner      Subject = "owner"
	OfDependency Subject = "dependency"
	OfLookup     Subject = "lookup"
	OfCode       Subject = "code"
	// OfCopy is a file that the code reads, and that Terragrunt would not copy.
	OfCopy Subject = "copy"
	// OfValidity is something that Terragrunt or Terraform would now reject.
	OfValidity Subject = "validity"
)

// Difference is one thing that a step would change, and has not declared.
type Difference struct {
	Subject Subject
	// Root is the unit or plain root that would see it, as it was before the step. It is nil for a difference in a
	// file or in a module's own code, and Dir is then the module's directory, or "".
	Root *graph.Unit
	Dir  string
	// What ends the sentence "The step would change ...".
	What string
	// Name is the variable for OfInput, the other root for OfOwner, and for OfCode the file that is read, if any.
	Name string
	// Value is the name by which a person could accept the difference, or "".
	Value string
	// Where lies in the tree before the step, unless the thing is new.
	Where hcl.Range
}

// String is a sentence without its full stop.
func (d Difference) String() string {
	if d.Dir == "" {
		return "It would change " + d.What
	}
	return fmt.Sprintf("In %s, it would change %s", d.Dir, d.What)
}

// Suspects lists the units and modules whose edits may be the cause, the likeliest first: the root itself, those
// whose files it reads, and its module.
func (d Difference) Suspects() []string {
	if d.Dir == "" {
		return nil
	}
	dirs := []string{d.Dir}
	if d.Root != nil {
		for _, read := range d.Root.Reads {
			dirs = append(dirs, path.Dir(read.Path))
		}
	}
	// A module may read another's code as data, as in filemd5("../app/main.tf").
	if d.Name != "" && d.Subject == OfCode {
		dirs = append(dirs, path.Dir(d.Name))
	}
	if d.Root != nil && d.Root.Inspected() {
		dirs = append(dirs, d.Root.ModuleDir())
	}
	return dirs
}

// Result is how two versions of a repository differ.
type Result struct {
	// Differences refuse the step.
	Differences []Difference
	// Followed are the paths that reach Terraform with a new spelling, and lead to the same file. A plan
	// changes only if it stores the path itself, which cannot be known offline.
	Followed []Difference
	// Accepted are the differences that the step's Accepted allows.
	Accepted []Difference
}
