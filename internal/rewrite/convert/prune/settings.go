package prune

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// unreadIn lists the dead variables that a Terragrunt file or a var file need not set for any of its users.
func (s *search) unreadIn(file string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		users := s.users[file]
		return !slices.ContainsFunc(users, func(u *graph.Unit) bool { return s.loses(u, name) }) ||
			slices.ContainsFunc(users, func(u *graph.Unit) bool { return s.mayRead(u, name) })
	})
}

// mayRead reports whether a root can still have a use for a value of this name.
func (s *search) mayRead(u *graph.Unit, name string) bool {
	if !u.Inspected() || u.Broken != nil || u.Module.Broken != nil || s.refused[u.Dir] != "" {
		return true
	}
	for _, doubt := range s.graph.Doubts() {
		if doubt.Module == u.ModuleDir() && doubt.MayName("variable", name) {
			return true
		}
	}
	return u.Module.Variables()[name] != nil && !s.loses(u, name)
}

// removeSettings removes the inputs, the lines of var files and the -var arguments that nothing reads any more.
func (s *search) removeSettings(d *draft.Draft, names []string) error {
	removed := s.removeFlags(d)
	readAsData := map[string]bool{}
	for _, u := range s.graph.Units {
		for _, read := range u.Reads {
			// jsondecode(read_tfvars_file("common.tfvars")).env
			if read.Call == nil || read.Call.Name != "find_in_parent_folders" {
				readAsData[read.Path] = true
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(s.users)) {
		unread := s.unreadIn(file, names)
		if len(unread) == 0 || !s.graph.Tree.Tracked(file) || !emit.MayEdit(s.graph, file) {
			continue
		}
		switch doc := d.File(file); {
		case doc.JSON || doc.Err != nil:
		case path.Ext(file) == ".hcl":
			unread = slices.DeleteFunc(unread, func(name string) bool { return s.named[name] != "" })
			removed[file] = append(removed[file], emit.RemoveInputs(doc, unread)...)
		case !readAsData[file]:
			// A file that an argument names must be there, even with nothing in it.
			doc.DropIfEmpty = unit.LoadsUnasked(path.Base(file)) && !s.isNamed(file)
			removeAttributes(doc, doc.Body(), unread)
		}
	}
	return s.removeLocals(d, removed)
}

// isNamed reports whether anything but the var file's own directory leads to it: a config, or a link.
func (s *search) isNamed(file string) bool {
	return slices.ContainsFunc(s.users[file], func(u *graph.Unit) bool {
		mentions := func(config *unit.Config) bool { return bytes.Contains(config.File.Src, []byte(path.Base(file))) }
		return !slices.Contains(u.Vars.Files, file) || slices.ContainsFunc(u.Configs(), mentions)
	})
}

// removeLocals removes the locals of Terragrunt files that only the removed code read, directly or not.
func (s *search) removeLocals(d *draft.Draft, removed map[string][]hclsyntax.Expression) error {
	for len(removed) > 0 {
		if err := d.Flush(); err != nil {
			return err
		}
		next := map[string][]hclsyntax.Expression{}
		for file, code := range removed {
			doc := d.File(file)
			var unused []string
			for _, name := range localsIn(code) {
				if local := doc.Local(name); local != nil && !s.needsLocal(doc.File, local) {
					unused = append(unused, name)
					next[file] = append(next[file], local.Expr)
				}
			}
			removeFromBlocks(doc, syntax.Blocks(doc.Body(), "locals"), unused)
		}
		removed = next
	}
	return nil
}

func localsIn(code []hclsyntax.Expression) []string {
	var names []string
	for _, expr := range code {
		for _, ref := range syntax.RefsIn(expr) {
			if ref.Is("local") && !slices.Contains(names, ref.Name(1)) {
				names = append(names, ref.Name(1))
			}
		}
	}
	return names
}

// actingCall finds a call that may be there for what it does: it runs something, or ties the unit to another file.
var actingCall = regexp.MustCompile(`\b(run_cmd|read_terragrunt_config|mark_as_read)\(`)

func (s *search) needsLocal(file *syntax.File, local *hclsyntax.Attribute) bool {
	reads := func(ref *syntax.Ref) bool { return ref.Name(1) == local.Name || ref.Name(1) == "" }
	if slices.ContainsFunc(file.RefsTo("local"), reads) || actingCall.MatchString(file.Text(local.Expr.Range())) {
		return true
	}
	// Another file may read include.root.locals.env, or all the locals at once.
	exposed := regexp.MustCompile(`[."]locals([^.\w]|\.` + regexp.QuoteMeta(local.Name) + `\b)`)
	seen := map[*syntax.File]bool{}
	for _, u := range s.users[file.Path] {
		for _, config := range u.Configs() {
			isPrivate := u.Own.File.Path == file.Path
			if !isPrivate && !seen[config.File] && exposed.Match(config.File.Src) {
				return true
			}
			seen[config.File] = !isPrivate
		}
	}
	return false
}
