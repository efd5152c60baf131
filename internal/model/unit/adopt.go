package unit

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// loaded is a unit's record when Load returned. Reading its var files, or evaluating a hook, adds to the record later.
type loaded struct {
	problems, reads, needs int
	broken                 *diag.Diagnostic
	callsGetEnv            bool
	// complete says that every call which looks at the tree has been made, so that the paths are all known.
	complete bool
	// paths holds all that evaluation read or looked for, each also with its links followed.
	paths []string
}

func (u *Unit) asLoaded() *loaded {
	return &loaded{
		problems:    len(u.Problems),
		reads:       len(u.Reads),
		needs:       len(u.Needs),
		broken:      u.Broken,
		callsGetEnv: u.CallsGetEnv,
		complete:    u.madeEveryTreeCall(),
		paths:       u.pathsLookedAt(),
	}
}

func (u *Unit) pathsLookedAt() []string {
	paths := append(u.Paths(), u.looked...)
	for _, config := range u.Configs() {
		if config.File.MayMention("values") {
			paths = append(paths, path.Join(config.Dir, valuesFile))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	for _, name := range paths {
		if resolved, _ := u.loader.Tree.Resolve(name); resolved != name {
			paths = append(paths, resolved)
		}
	}
	return paths
}

// madeEveryTreeCall is false where a setting that Load does not evaluate may read any file:
//
//	before_hook "check" {
//	  execute = ["echo", file("notes.txt")]
//	}
func (u *Unit) madeEveryTreeCall() bool {
	for _, config := range u.Configs() {
		for _, call := range config.treeCalls() {
			made := func(read Read) bool { return read.In == config && read.Call == call }
			if !slices.ContainsFunc(u.Reads, made) && !slices.ContainsFunc(u.searches, made) {
				return false
			}
		}
	}
	return true
}

// treeFunctions are Terragrunt's own functions that look at the tree.
var treeFunctions = []string{
	"find_in_parent_folders", "read_terragrunt_config", "read_tfvars_file", "sops_decrypt_file",
}

// treeCalls lists the file's calls of the functions that look at the tree.
func (c *Config) treeCalls() []*hclsyntax.FunctionCallExpr {
	if c == c.unit.Own {
		// No other unit will ask.
		return treeCallsIn(c.File)
	}
	return c.unit.loader.treeCalls.Get(c.File, func() []*hclsyntax.FunctionCallExpr { return treeCallsIn(c.File) })
}

func treeCallsIn(file *syntax.File) []*hclsyntax.FunctionCallExpr {
	var calls []*hclsyntax.FunctionCallExpr
	syntax.Visit(file.Body(), func(node hclsyntax.Node) {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		if ok && (eval.ReadsFile(call.Name) || slices.Contains(treeFunctions, call.Name)) {
			calls = append(calls, call)
		}
	})
	return calls
}

func (u *Unit) noteLooked(name string) { u.looked = append(u.looked, name) }

// Paths lists the unit's files, and each file and directory that a call in them has looked at.
func (u *Unit) Paths() []string {
	var paths []string
	for _, config := range u.Configs() {
		paths = append(paths, config.File.Path)
	}
	for _, read := range u.Reads {
		paths = append(paths, read.Path)
	}
	return paths
}

// MayDependOn reports whether any setting of the unit, evaluated or not, can differ in another view of the checkout.
// That view must have the same links. touched holds the paths that differ, and lastNames the last names of the files
// that only one of the views has.
func (u *Unit) MayDependOn(touched, lastNames map[string]bool) bool {
	if !u.loaded.complete || slices.ContainsFunc(u.loaded.paths, func(name string) bool { return touched[name] }) {
		return true
	}
	// A new file in a nearer directory changes what find_in_parent_folders("provider.tf") finds.
	return slices.ContainsFunc(u.searches, func(search Read) bool { return lastNames[path.Base(search.Path)] })
}

// Adopt gives what Load would, for a unit of an earlier view that depends on nothing that has changed since.
func (l *Loader) Adopt(earlier *Unit) *Unit {
	u := *earlier
	u.loader = l
	u.Problems = slices.Clone(earlier.Problems[:u.loaded.problems])
	u.Reads = slices.Clip(earlier.Reads[:u.loaded.reads])
	u.Needs = slices.Clip(earlier.Needs[:u.loaded.needs])
	u.Broken = u.loaded.broken
	u.CallsGetEnv = u.loaded.callsGetEnv
	return &u
}
