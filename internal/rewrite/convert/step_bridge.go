package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// writeBridges gates each selected block, points its references at locals, and declares its variables.
func (s *selection) writeBridges(d *draft.Draft) error {
	for _, site := range s.index.sites {
		if s.bridging[site] {
			s.writeBridge(d, site)
		}
	}
	if err := d.Flush(); err != nil {
		return err
	}
	s.declare(d, s.newVariables(true))
	return nil
}

func (s *selection) writeBridge(d *draft.Draft, site *site) {
	beside := s.index.besideBlock(site)
	for _, doc := range site.docs(d) {
		if block := declares(doc.File, site.name); block != nil {
			site.writeGate(doc, block)
			if beside && !doc.file.Override() {
				doc.InsertAfter(block.Range(), site.locals(site.slots))
			}
		}
		for _, ref := range doc.RefsTo("data", module.RemoteState, site.name) {
			// depends_on = [data.terraform_remote_state.vpc] must name the block, and goes with it.
			if ref.Attribute().Name != "depends_on" {
				uncapture(doc.Doc, ref)
				parsed := parseRef(ref, site.form.Repeat)
				parsed.rewrite(doc.Doc, site.form.Level, site.slotFor(parsed.output).Local)
			}
		}
	}
	for _, dir := range site.homes() {
		if read := site.slotsRead(dir); !beside && len(read) > 0 {
			s.index.modules.AddFile(d, dir, identifier(site.name, "remote")+"_outputs", site.locals(read))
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
	// count = length(var.jobs) becomes count = var.job_arn == null ? length(var.jobs) : 0.
	if own := repetitionOf(block); own != nil {
		doc.AddAbove(own.SrcRange.Start.Byte, bridge.Marker)
		before, after := s.form.Gate(variables, own.Expr)
		doc.Wrap(own.Expr.Range(), before, after)
	} else if s.form.Repeat == module.Single && !doc.file.Override() {
		before, after := s.form.Gate(variables, nil)
		doc.Prepend(block, bridge.Marker+"\ncount = "+before+after)
	}
}

// repetitionOf gives a block's count or for_each, or nil.
func repetitionOf(block *hclsyntax.Block) *hclsyntax.Attribute {
	return cmp.Or(block.Body.Attributes["count"], block.Body.Attributes["for_each"])
}

func (s *site) locals(slots []*slot) string {
	var lines strings.Builder
	for _, read := range slots {
		fmt.Fprintf(&lines, "%s = %s\n", read.Local, s.either(read.Slot))
	}
	return "locals {\n" + bridge.LocalsMarker + "\n" + lines.String() + "}"
}

// declare adds the variables, optional for now. They go in order of name among those of earlier
// runs, so that the file ends the same whichever environment came first.
func (s *selection) declare(d *draft.Draft, variables []*variable) {
	slices.SortStableFunc(variables, func(a, b *variable) int { return cmp.Compare(a.name, b.name) })
	// likeOurs reads every unit that runs a module, and remembers its answers. So they are worked out side by side.
	parallel.Each(dirsOf(variables), func(dir string) {
		for _, m := range s.index.modules.Variants(dir) {
			for name := range m.Variables() {
				s.index.likeOurs(m, name)
			}
		}
	})
	for _, v := range variables {
		follows := func(name string) bool { return name > v.name && s.layout.isOurs(v.dir, name) }
		block := emit.Variable{Name: v.name, Description: s.layout.describe(v), Type: v.kind, Default: "null"}
		s.index.modules.AddVariable(d, v.dir, block, follows)
	}
}
