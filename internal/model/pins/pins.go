package pins

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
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
			uses[config.File] = Uses(config.File)
			if len(uses[config.File]) > 0 {
				if err := checkVersion(config.File.Path, config.File.Src); err != nil {
					return nil, err
				}
			}
		}
		for _, use := range uses[config.File] {
			file, _ := g.Tree.Resolve(config.File.Path)
			pin := Pin{Unit: u, File: file, Table: use.Table, Key: eval.Text(config.Eval(use.Selector))}
			_, _, object := Table(config.File, use.Table)
			if object == nil {
				return nil, diag.Errorf("pins", "Cannot read the pins",
					"local.%s is not a table written out in this file. Restore it from git.",
					use.Table).At(use.Call.Range())
			}
			if slices.ContainsFunc(object.Items, pin.Is) && !slices.Contains(found, pin) {
				found = append(found, pin)
			}
		}
	}
	return found, nil
}

// Is reports whether an entry of its table is the pin.
func (p Pin) Is(item hclsyntax.ObjectConsItem) bool {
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
