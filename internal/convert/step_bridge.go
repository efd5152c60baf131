package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// writeBridges gates each selected block, points its references at locals, and declares its variables.
func (s *selection) writeBridges() error {
	for _, site := range s.sites {
		if s.bridging[site] {
			s.writeBridge(site)
		}
	}
	if err := s.files.Flush(); err != nil {
		return err
	}
	s.declare(s.newPorts(true))
	return nil
}

func (s *selection) writeBridge(site *site) {
	beside := s.besideBlock(site)
	for _, doc := range s.files.docs(site) {
		if block := declares(doc.File, site.name); block != nil {
			site.writeGate(doc, block)
			if beside && !doc.file.Override() {
				doc.InsertAfter(block.Range(), site.locals(site.slots))
			}
		}
		for _, ref := range doc.RefsTo("data", module.RemoteState, site.name) {
			if ref.Attribute().Name != "depends_on" {
				uncapture(doc.Doc, ref)
				parsed := parseRef(ref, site.form.Repeat)
				parsed.rewrite(doc.Doc, site.form.Level, site.slotFor(parsed.output).Local)
			}
		}
	}
	for _, dir := range site.homes() {
		if read := site.slotsRead(dir); !beside && len(read) > 0 {
			s.files.inModule(dir, s.newFile(dir, identifier(site.name, "remote")+"_outputs")).Append(site.locals(read))
		}
	}
}

// slotFor gives the slot of an output. Any slot serves a reference that only counts the instances.
func (s *site) slotFor(output string) *slot {
	return s.slots[max(0, slices.IndexFunc(s.slots, func(candidate *slot) bool { return candidate.Output == output }))]
}

func (s *site) writeGate(doc siteDoc, block *hclsyntax.Block) {
	var variables []string
	for _, gate := range s.gate {
		variables = append(variables, gate.Variable)
	}
	if own := cmp.Or(block.Body.Attributes["count"], block.Body.Attributes["for_each"]); own != nil {
		doc.AddAbove(own.SrcRange.Start.Byte, bridge.Marker)
		before, after := s.form.Gate(variables, own.Expr)
		doc.Wrap(own.Expr.Range(), before, after)
	} else if s.form.Repeat == module.Single && !doc.file.Override() {
		before, after := s.form.Gate(variables, nil)
		doc.Prepend(block, bridge.Marker+"\ncount = "+before+after)
	}
}

func (s *site) locals(slots []*slot) string {
	var lines strings.Builder
	for _, read := range slots {
		fmt.Fprintf(&lines, "%s = %s\n", read.Local, s.form.Either(read.Slot))
	}
	return "locals {\n" + lines.String() + "}"
}

// declare adds the ports' variables, optional for now. They go in order of name among those of earlier
// runs, so that the file ends the same whichever environment came first.
func (s *selection) declare(ports []*port) {
	slices.SortStableFunc(ports, func(a, b *port) int { return cmp.Compare(a.name, b.name) })
	for _, p := range ports {
		doc := s.files.inModule(p.dir, s.variablesFile(p.dir))
		text := fmt.Sprintf("variable %s {\ndescription = %s\ntype = %s\ndefault = null\n}", edit.Quote(p.name), edit.Quote(s.describe(p)), typeText(p.kind))
		variables := syntax.Blocks(doc.Body(), "variable")
		next := slices.IndexFunc(variables, func(block *hclsyntax.Block) bool { return bridge.Described(block) && syntax.Label(block) > p.name })
		switch {
		case next >= 0:
			doc.InsertBefore(variables[next].Range(), text)
		case len(variables) > 0:
			doc.InsertAfter(variables[len(variables)-1].Range(), text)
		default:
			doc.Append(text)
		}
	}
}
