package convert

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// either spells a slot's local while the bridge stands.
func (s *site) either(read bridge.Slot) string { return spell.Wrapped(read.Local, s.form.Either(read)) }

// fromVariable spells a slot's local once the bridge is gone.
func (s *site) fromVariable(read bridge.Slot) string {
	return string(edit.Format([]byte(spell.Wrapped(read.Local, s.form.FromVariable(read)))))
}

// explainLocals has the locals that outlive a bridge say why they do, in place of its marker.
func (s *site) explainLocals(doc *edit.Doc, block *hclsyntax.Block, inlined map[*slot]bool) {
	var ours, staying []*hclsyntax.Attribute
	for _, attr := range syntax.Attributes(block.Body) {
		i := slices.IndexFunc(s.slots, func(read *slot) bool { return read.Local == attr.Name })
		if i < 0 || !s.isReadIn(attr.Expr) {
			continue
		}
		ours = append(ours, attr)
		if !inlined[s.slots[i]] {
			staying = append(staying, attr)
		}
	}
	if marker, found := bridge.LocalsMarkerIn(doc.Src, block); found && len(ours) > 0 {
		doc.Remove(marker)
	}
	if why := whyLocal(s.form); why != "" && len(staying) > 0 {
		doc.AddAbove(staying[0].SrcRange.Start.Byte, why)
	}
}

func whyLocal(form bridge.Form) string {
	switch {
	case form.Level != bridge.Value && form.Typed:
		return "# An output that the producer lacks arrives as null. Dropping it keeps it absent."
	case form.Level == bridge.Instance:
		return "# The code that reads this expects an outputs attribute."
	case !form.Copies():
		// merge(defaults, var.vpc) explains itself.
		return ""
	case form.Repeat == module.Count:
		return "# The for makes a tuple. A list could change the types of the values made from it."
	}
	return "# The for makes an object. A map could change the types of the values made from it."
}

// blindToCollection lists the functions that give the same for a list as for a tuple, and for a map as for an object.
var blindToCollection = []string{"length", "join", "jsonencode", "yamlencode"}

// ignoresCollectionType reports whether what takes a whole collection cannot tell a list from a tuple.
func ignoresCollectionType(chain syntax.Chain) bool {
	if loop, ok := chain.Parents[len(chain.Parents)-1].(*hclsyntax.ForExpr); ok {
		return loop.CollExpr == chain.Expr
	}
	return slices.ContainsFunc(blindToCollection, func(function string) bool { return isArgumentOf(function, chain) })
}
