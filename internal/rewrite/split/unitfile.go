package split

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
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
			if isNew && path.Ext(name) == ".tfvars" && w.now.Tree.Lstat(name) == tree.File && emit.MayEdit(w.now, name) {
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
	return slices.ContainsFunc(file.Refs(), func(ref *syntax.Ref) bool { return ref.Is(root, name) || ref.Is(root, "") })
}

func readsDependency(u *graph.Unit, label string) bool {
	return slices.ContainsFunc(u.Own.Layers(), func(c *unit.Config) bool { return reads(c.File, "dependency", label) })
}

// joinHalves gives the consumer its dependency on the producer, and an input for each value that crosses.
func (w *writer) joinHalves() error {
	if !w.joined {
		return nil
	}
	consumer, producer := w.half(w.consumer), w.half(w.consumer.other())
	label := freeName(func(label string) bool { return hasLabel(consumer, label) }, labelOf(producer.Dir))
	file := emit.Unit(w.draft, consumer)
	file.DependOn(emit.Dependency{Label: label, Dir: producer.Dir, OrderOnly: len(w.crossings) == 0})
	changes := &w.changes[w.consumer]
	changes.Producers = []string{producer.Dir}
	explained := map[string]bool{}
	for _, c := range w.crossings {
		changes.Inputs = append(changes.Inputs, c.Variable)
		expr := "dependency." + label + ".outputs." + c.Output
		if c.value != cty.NilVal && c.value.IsNull() {
			// A state stores no null output.
			expr = "try(" + expr + ", null)"
		}
		switch content := types.ContentOf(c.value); {
		case content.Size > typefile.MaxInputSize:
			file.SetLargeInput(c.Variable, expr)
		case content.Controls:
			file.SetInputWithControls(c.Variable, expr)
		default:
			value, why := emit.Encoded(expr, c.kind, content)
			input := emit.Input{Name: c.Variable, Value: spell.Wrapped(c.Variable, value)}
			if !explained[why] {
				input.Comment = why
			}
			explained[why] = true
			file.SetInput(input)
		}
	}
	file.Write()
	return nil
}

// hasLabel reports whether any of a unit's files has a dependency block of this name.
func hasLabel(u *graph.Unit, label string) bool {
	return slices.ContainsFunc(u.Configs(), func(c *unit.Config) bool { return len(c.File.Blocks("dependency", label)) > 0 })
}
