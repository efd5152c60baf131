package split

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// pruneInputs removes from each half the inputs, the lines of var files and the hooks that are only for the other.
func (w *writer) pruneInputs() error {
	for _, s := range sides {
		half := w.half(s)
		var idle []string
		for name := range w.module.Variables() {
			if half.Module.Variables()[name] == nil {
				idle = append(idle, name)
			}
		}
		own := w.draft.File(half.Own.File.Path)
		emit.RemoveInputs(own, idle)
		w.pruneHooks(own, s)
		for _, name := range half.Vars.Files {
			isNew := tree.Within(half.Dir, name) || w.earlier == nil && tree.Within(w.modules[s], name)
			isHCL := path.Ext(name) == ".tfvars" && w.now.Tree.Lstat(name) == tree.File
			if isNew && isHCL && emit.MayEdit(w.now, name) {
				removeAttributes(w.draft.File(name), idle)
			}
		}
	}
	return nil
}

func removeAttributes(doc *edit.Doc, names []string) {
	doc.Divided = true
	for _, attr := range syntax.Attributes(doc.Body()) {
		if slices.Contains(names, attr.Name) {
			doc.Remove(attr.SrcRange)
		}
	}
}

// pruneHooks removes a hook that names a resource or an output of the other half, and none of this one:
//
//	execute = ["sh", "-c", "terraform output -raw kubeconfig > kubeconfig"]
func (w *writer) pruneHooks(own *edit.Doc, s side) {
	for _, hook := range w.half(s).Hooks() {
		named := pathWord.FindAllString(strings.Join(hook.Execute, " "), -1)
		concerns := func(s side) bool {
			return slices.ContainsFunc(w.partsOf(s), func(p *part) bool {
				output, isOutput := strings.CutPrefix(p.address, "output.")
				return p.kind == owned && slices.Contains(named, p.address) ||
					isOutput && slices.Contains(named, "output") && slices.Contains(named, output)
			})
		}
		if hook.Block.TypeRange.Filename == own.Path && concerns(s.other()) && !concerns(s) {
			own.Remove(hook.Block.Range())
			w.changes[s].Hooks = append(w.changes[s].Hooks, hook.Label)
		}
	}
}

// pruneUnread removes the dependency blocks and the locals that were read, and no longer are. One may be all that
// read another.
func (w *writer) pruneUnread() error {
	for removed := true; removed; {
		removed = false
		for _, s := range sides {
			removed = w.removeUnread(s) || removed
		}
		if err := w.reload(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) removeUnread(s side) (removed bool) {
	half := w.half(s)
	own := w.draft.File(half.Own.File.Path)
	for _, dependency := range half.Dependencies {
		isUnread := readsDependency(w.unit, dependency.Label) && !readsDependency(half, dependency.Label)
		// Without the block, one of that name in an include would come into force.
		overrides := slices.ContainsFunc(half.Own.Includes, func(include *unit.Include) bool {
			return len(include.Config.File.Blocks("dependency", dependency.Label)) > 0
		})
		if isUnread && dependency.In == half.Own && !overrides {
			own.Remove(dependency.Block.Range())
			w.changes[s].Dropped = append(w.changes[s].Dropped, dependency.Dir)
			removed = true
		}
	}
	for _, block := range own.Blocks("locals") {
		unread := slices.DeleteFunc(syntax.Attributes(block.Body), func(local *hclsyntax.Attribute) bool {
			return !reads(w.unit.Own.File, "local", local.Name) || reads(own.File, "local", local.Name)
		})
		removed = removed || len(unread) > 0
		if len(unread) > 0 && len(unread) == len(block.Body.Attributes) {
			own.Remove(block.Range())
			continue
		}
		for _, local := range unread {
			own.Remove(local.SrcRange)
		}
	}
	return removed
}

// reads reports whether a file refers to root.name, or to all of root.
func reads(file *syntax.File, root, name string) bool {
	names := func(ref *syntax.Ref) bool { return ref.Is(root, name) || ref.Is(root, "") }
	return slices.ContainsFunc(file.Refs(), names)
}

func readsDependency(u *graph.Unit, label string) bool {
	return slices.ContainsFunc(u.Own.Layers(), func(c *unit.Config) bool { return reads(c.File, "dependency", label) })
}
