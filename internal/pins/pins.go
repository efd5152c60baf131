package pins

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Pin is one entry that a unit reads. Table and Key are empty for an OverrideFile.
type Pin struct {
	Unit             *graph.Unit
	File, Table, Key string
}

// Find lists the pins of the units in or below dir, in the order of the units.
func Find(g *graph.Graph, dir string) ([]Pin, error) {
	var found []Pin
	uses := map[*syntax.File][]Use{}
	for _, u := range g.Units {
		if !tree.Within(dir, u.Dir) {
			continue
		}
		own, err := pinsOf(g, u, uses)
		if err != nil {
			return nil, err
		}
		found = append(found, own...)
	}
	return found, nil
}

func pinsOf(g *graph.Graph, u *graph.Unit, uses map[*syntax.File][]Use) ([]Pin, error) {
	var found []Pin
	override := path.Join(u.Dir, OverrideFile)
	if src, missing := g.Tree.Read(override); missing == nil {
		if err := checkVersion(override, src); err != nil {
			return nil, err
		}
		found = append(found, Pin{Unit: u, File: override})
	}
	for _, config := range u.Configs() {
		if other := g.Unit(config.Dir); other != nil && other != u && !other.Stateless {
			continue // The pins in a config that is only read are those of its own unit.
		}
		if _, seen := uses[config.File]; !seen {
			if uses[config.File] = Uses(config.File); len(uses[config.File]) > 0 {
				if err := checkVersion(config.File.Path, config.File.Src); err != nil {
					return nil, err
				}
			}
		}
		for _, use := range uses[config.File] {
			file, _ := g.Tree.Resolve(config.File.Path)
			pin := Pin{Unit: u, File: file, Table: use.Table, Key: eval.Text(config.Eval(use.Selector))}
			if _, _, object := table(config.File, use.Table); object == nil {
				return nil, diag.Errorf("pins", "Cannot read the pins", "local.%s is not a table written out in this file. Restore it from git.", use.Table).At(use.Call.Range())
			} else if slices.ContainsFunc(object.Items, pin.is) && !slices.Contains(found, pin) {
				found = append(found, pin)
			}
		}
	}
	return found, nil
}

func (p Pin) is(item hclsyntax.ObjectConsItem) bool {
	key, _ := syntax.KeyName(item.KeyExpr)
	return key == p.Key
}

// Units lists the units that hold the pins, each once.
func Units(pins []Pin) []*graph.Unit {
	units := make([]*graph.Unit, len(pins))
	for i, pin := range pins {
		units[i] = pin.Unit
	}
	return slices.Compact(units)
}

// Remove gives the changes that take the pins out of g's tree.
func Remove(g *graph.Graph, pins []Pin) ([]tree.Change, error) {
	var overrides []tree.Change
	byFile := map[string][]Pin{}
	for _, pin := range pins {
		if pin.Table == "" {
			overrides = append(overrides, tree.Change{Path: pin.File, Delete: true})
		} else {
			byFile[pin.File] = append(byFile[pin.File], pin)
		}
	}
	session := edit.NewSession(g.Tree, g.Syntax)
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		removeFrom(session.File(file), byFile[file])
	}
	changes, err := session.Step()
	return append(changes, overrides...), err
}

func removeFrom(doc *edit.Doc, pins []Pin) {
	var locals *hclsyntax.Block
	emptied, seen := map[string]*hclsyntax.Attribute{}, map[string]bool{}
	for _, use := range Uses(doc.File) {
		if !seen[use.Table] {
			seen[use.Table] = true
			block, attr, object := table(doc.File, use.Table)
			if removeEntries(doc, use.Table, object, pins) {
				locals, emptied[use.Table] = block, attr
			}
		}
		if emptied[use.Table] != nil {
			doc.Replace(use.Call.Range(), doc.Text(use.Original.Range()))
		}
	}
	if locals != nil && len(locals.Body.Attributes) == len(emptied) {
		doc.Remove(locals.Range())
		return
	}
	for _, attr := range emptied {
		doc.Remove(attr.SrcRange)
	}
}

// removeEntries takes the pins out of a table, unless they are all of it, which it reports.
func removeEntries(doc *edit.Doc, name string, object *hclsyntax.ObjectConsExpr, pins []Pin) (all bool) {
	going := slices.DeleteFunc(slices.Clone(object.Items), func(item hclsyntax.ObjectConsItem) bool {
		return !slices.ContainsFunc(pins, func(pin Pin) bool { return pin.Table == name && pin.is(item) })
	})
	if len(going) == len(object.Items) {
		return true
	}
	for _, item := range going {
		where := item.KeyExpr.Range()
		where.End = item.ValueExpr.Range().End
		doc.Remove(where)
	}
	return false
}
