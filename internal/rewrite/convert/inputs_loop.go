package convert

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// hoist moves the list of an input into a local.
type hoist struct{ input, local, list string }

var labelPart = regexp.MustCompile(`^[\w-]+$`)

// overOwnList spells an input as a loop over the unit's own list, where its instances are that list's
// elements. An element added later then fails loudly for want of its dependency. It gives "" where there is no such
// list.
func (w *wiring) overOwnList(in input) string {
	value := in.feed.value
	if len(value.items) == 0 || slices.ContainsFunc(value.items, func(item inputValue) bool {
		return item.repeat != module.Single || !item.needsOutputs()
	}) {
		return ""
	}
	for _, name := range in.variable.depends {
		elements, ok := w.elementsOf(name, value)
		if !ok || value.repeat == module.Count && reorders(value.items[0].reach.Instance, name) {
			continue
		}
		prefix := labelPrefix(value, elements)
		if !w.labelAll(value, prefix, elements) {
			continue
		}
		each := selectOutputs(value.items[0], fmt.Sprintf(`dependency["%s${name}"].outputs`, prefix))
		if value.repeat == module.Count {
			return fmt.Sprintf("[for name in %s : %s]", w.listOf(name), each)
		}
		return fmt.Sprintf("{ for name in %s : name => %s }", w.listOf(name), each)
	}
	return ""
}

// elementsOf gives the element of an input's list that each item of a value stands for.
func (w *wiring) elementsOf(name string, value inputValue) ([]string, bool) {
	own, assignment := w.unit.Own, w.unit.Vars.Set[name]
	entry := emit.FindInput(own.File, name)
	if entry == nil {
		return nil, false
	}
	expr := entry.ValueExpr
	if assignment.Source != "inputs" || eval.IsMapping(assignment.Value) || !eval.Known(assignment.Value) ||
		eval.Fingerprint(own.Eval(expr)) != eval.Fingerprint(assignment.Value) ||
		strings.Contains(own.File.Text(expr.Range()), "<<") ||
		slices.ContainsFunc(syntax.RefsIn(expr), func(ref *syntax.Ref) bool {
			return ref.Is("dependency") || ref.Is("include") && !ref.Is("include", ref.Name(1), "locals")
		}) {
		return nil, false
	}
	elements := eval.Texts(assignment.Value)
	if value.repeat == module.ForEach {
		slices.Sort(elements)
		if !slices.Equal(elements, slices.Sorted(slices.Values(value.keys))) {
			return nil, false
		}
		elements = value.keys
	}
	producers := map[string]bool{}
	for i, element := range elements[:min(len(elements), len(value.items))] {
		if dir := value.items[i].lookup.Producer.Dir; labelPart.MatchString(element) && strings.Contains(dir, element) {
			producers[dir] = true
		}
	}
	return elements, len(elements) == len(value.items) && len(producers) == len(elements)
}

var reordering = []string{"sort", "reverse", "toset", "setunion", "setsubtract", "setintersection"}

// reorders reports whether a list may be put in another order on its way down to a lookup. The two orders can
// agree today, and a loop over the list would silently mismatch them once it grows.
func reorders(in *module.Instance, name string) bool {
	if in == nil {
		return false
	}
	declared := in.Module.Variables()[name]
	return declared != nil && module.Type(declared).IsSetType() || reorders(in.Parent, name) ||
		in.Module.HasUse(func(use module.Use) bool {
			return use.Attribute().Name != "for_each" && slices.ContainsFunc(use.Parents, isReordering)
		}, "var", name)
}

// labelPrefix is the name of the directory that holds the producers, or else of the lookup.
func labelPrefix(value inputValue, elements []string) string {
	first := value.items[0]
	parent := path.Dir(first.lookup.Producer.Dir)
	if path.Base(first.lookup.Producer.Dir) == elements[0] && parent != path.Dir(first.reach.Unit.Dir) {
		return identifier(path.Base(parent), "unit") + "_"
	}
	return identifier(first.slot.site.name, "unit") + "_"
}

// labelAll gives each producer the label of its element, and reports false, having changed nothing, if one cannot have
// it.
func (w *wiring) labelAll(value inputValue, prefix string, elements []string) bool {
	before := len(w.dependencies)
	for i, item := range value.items {
		if w.reads(item, prefix+elements[i]).label != prefix+elements[i] {
			w.dependencies = w.dependencies[:before]
			return false
		}
	}
	return true
}

// listOf gives an expression for an input's list, since one input cannot refer to another.
func (w *wiring) listOf(name string) string {
	own := w.unit.Own
	expr := emit.FindInput(own.File, name).ValueExpr
	if _, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
		return own.File.Text(expr.Range())
	}
	i := slices.IndexFunc(w.hoisted, func(moved hoist) bool { return moved.input == name })
	if i < 0 {
		local := spell.FreeName(func(candidate string) bool { return own.File.Local(candidate) != nil }, name, name+"_list")
		list := strings.ReplaceAll(own.File.Text(expr.Range()), "\r", "")
		i = len(w.hoisted)
		w.hoisted = append(w.hoisted, hoist{name, local, list})
	}
	return "local." + w.hoisted[i].local
}

func isReordering(node hclsyntax.Node) bool {
	call, ok := node.(*hclsyntax.FunctionCallExpr)
	return ok && slices.Contains(reordering, call.Name)
}
