package split

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/splits"
)

// Drift is a block in which a module that was split differs from the module that has taken it over.
type Drift struct {
	// Whole is the old module.
	Whole   string
	Address string
	// What completes a sentence that starts with the address.
	What  string
	Where hcl.Range
}

// Drifts compares each module that was split, and that is still there, with its two halves.
func Drifts(g *graph.Graph) ([]Drift, error) {
	all, err := splits.All(g.Tree)
	var found []Drift
	compared := map[[2]string]bool{}
	for _, earlier := range all {
		modules, exist := modulesOf(g, earlier)
		if whole := g.Modules[earlier.Module]; whole != nil && exist && !compared[modules] {
			compared[modules] = true
			found = append(found, driftsOf(g, earlier, modules)...)
		}
	}
	return found, err
}

func driftsOf(g *graph.Graph, earlier splits.Split, modules [2]string) []Drift {
	whole := readCode(g.Modules[earlier.Module])
	halves := [2]*code{readCode(g.Modules[modules[into]]), readCode(g.Modules[modules[rest]])}
	var found []Drift
	add := func(p *part, what string) {
		found = append(found, Drift{Whole: earlier.Module, Address: p.address, What: what, Where: p.where()})
	}
	// The terraform block loses providers, and a moved block its place in the file.
	isCompared := func(p *part) bool { return p.kind != settings && p.kind != historic }
	for _, p := range whole.parts {
		if isCompared(p) && halves[into].byAddress[p.address] == nil && halves[rest].byAddress[p.address] == nil {
			add(p, "is only in "+earlier.Module)
		}
	}
	for s, half := range halves {
		for _, p := range half.parts {
			isAcross := func(other *part) bool { return half.byAddress[other.address] == nil }
			original := whole.byAddress[p.address]
			switch {
			case !isCompared(p) || isCrossing(earlier, p.address) && original == nil:
			case original == nil:
				add(p, "is only in "+modules[s])
			case !slices.Equal(whole.tokens(original, earlier.Replacements, isAcross), half.tokens(p, nil, isAcross)):
				add(p, "differs between "+earlier.Module+" and "+modules[s])
			}
		}
	}
	return found
}

func isCrossing(earlier splits.Split, address string) bool {
	return slices.ContainsFunc(earlier.Crossings, func(c splits.Crossing) bool {
		return address == "var."+c.Variable || address == "output."+c.Output
	})
}

// tokens gives a part's code as a half would have it, without its layout, its comments and its depends_on.
func (c *code) tokens(p *part, replacements map[string]string, isAcross func(*part) bool) []string {
	var all []string
	for _, decl := range p.decls {
		if decl.file.JSON {
			all = append(all, string(decl.file.Src))
			continue
		}
		// A reference with no variable stays as it is, and so differs.
		rewritings, _ := c.editsAcross(decl.item, decl.file.File, replacements, isAcross)
		if order := decl.block.Body.Attributes["depends_on"]; order != nil {
			rewritings = append(rewritings, rewriting{where: order.SrcRange})
		}
		var edits []edit.Edit
		for _, r := range rewritings {
			edits = append(edits, edit.At(r.where, r.text))
		}
		text, _ := edit.Excerpt(decl.file.Src, decl.node.Range(), edits)
		lexed, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
		for _, token := range lexed {
			if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
				all = append(all, string(token.Bytes))
			}
		}
	}
	return all
}

// checkUndrifted refuses to move a unit to modules that no longer say what its own does.
func (v *Division) checkUndrifted() error {
	var problems diag.List
	for _, drift := range driftsOf(v.graph, *v.earlier, v.modules) {
		problems = append(problems, diag.Errorf("split-drift", "The modules have drifted apart",
			"%s %s. %s would run the two modules that were made for %s. Bring them level with %s, "+
				"apply that, and run split again.",
			drift.Address, drift.What, v.unit.Dir, v.earlier.Unit, drift.Whole).At(drift.Where))
	}
	return problems.Err()
}
