// Package doubt describes what could affect a unit and cannot be seen offline.
//
// A [Doubt] says where it comes from, what kind of thing it hides, and how far that can reach. Most are bounded. This
// hook hides code, but only the code of one file, so it cannot read a lookup which that file does not name:
//
//	execute = ["cp", "${get_repo_root()}/shared/provider.tf", "."]
//
// This one is blind, and may do whatever its kind can:
//
//	execute = ["sh", "-c", "vault read app > secrets.auto.tfvars"]
//
// Package unit finds the doubts of one configuration, and package graph those of a repository. What a doubt blocks
// is up to each verb.
package doubt

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Kind is a set of the things that a doubt may hide.
type Kind uint8

// The things that can be hidden.
const (
	// Calls are runs or calls of a module, which pass none of the variables that it may gain.
	Calls Kind = 1 << iota
	// Code is Terraform code that joins a module's own.
	Code
	// Variables are values that outrank a unit's inputs.
	Variables
	// Inputs are inputs whose names are unknown. An input that is written out outranks them.
	Inputs
	// Workspace is the choice of the workspace that a unit runs in.
	Workspace
)

// Doubt is one thing that cannot be seen.
type Doubt struct {
	Hides Kind
	// Range is the code that it comes from. Its line is 0 where that is a whole file.
	Range hcl.Range
	// Cause is a sentence without its full stop, and Remedy says in whole sentences what would settle it.
	Cause, Remedy string
	// Reason is the code of the message that reports the same thing, or "".
	Reason string

	// Unit is the directory of the unit that it affects, or "".
	Unit string
	// Module is the directory of the module that the hidden code and variables go to, or "".
	Module string

	// File is the last name of the file that a hook writes, or "".
	File string
	// Blind says that nothing is known of the hidden code or variables.
	Blind bool
	// Texts hold the code that is known to be hidden, and Names the variables known to be set or declared.
	Texts, Names []string
	// Called says which modules may be run or called.
	Called Modules
}

// Modules is a guess at some modules, which errs towards more.
type Modules struct {
	// Dirs are directories of the tree, and Words the last names of directories anywhere.
	Dirs, Words []string
	All         bool
}

// Has reports whether the doubt hides any of the kinds.
func (d Doubt) Has(kinds Kind) bool { return d.Hides&kinds != 0 }

// Place gives the file, with the line where there is one.
func (d Doubt) Place() string {
	if d.Range.Start.Line == 0 {
		return d.Range.Filename
	}
	return fmt.Sprintf("%s:%d", d.Range.Filename, d.Range.Start.Line)
}

// MayUse reports whether what is hidden could run or call the module in dir directly.
func (d Doubt) MayUse(dir string) bool {
	called := d.Called
	return d.Has(Calls) &&
		(called.All || slices.Contains(called.Dirs, dir) || slices.Contains(called.Words, path.Base(dir)))
}

// MaySet reports whether what is hidden could set or declare a variable.
func (d Doubt) MaySet(name string) bool {
	return d.Has(Code|Variables) && (d.Blind || slices.Contains(d.Names, name))
}

// MayName reports whether hidden code could refer to something, or override it. For "terraform_remote_state" and
// "vpc", both of these do:
//
//	id = data.terraform_remote_state.vpc.outputs.id
//	data "terraform_remote_state" "vpc" {}
func (d Doubt) MayName(kind, name string) bool {
	if !d.Has(Code) {
		return false
	}
	pattern := regexp.MustCompile(regexp.QuoteMeta(kind) + `[^\w-]+` + regexp.QuoteMeta(name) + `([^\w-]|$)`)
	return d.Blind || slices.ContainsFunc(d.Texts, pattern.MatchString)
}
