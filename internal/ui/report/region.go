package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/rewrite/region"
)

var whyKept = map[region.Reason]string{
	region.OfState:    "says where a state is",
	region.OfAlias:    "is an aliased provider's",
	region.OfShared:   "is a global unit's",
	region.IsBound:    "is bound to that region",
	region.IsOneOfSet: "is one of several regions",
	region.IsCompared: "is in a comparison",
	region.HasNoTwin:  "leads to something that the new region lacks",
	region.IsSealed:   "the file is encrypted, or outside git",
}

// Region words the addition of a region for a terminal.
func Region(r region.Result) string {
	const mostListed = 20
	if len(r.Units) == 0 && len(r.Unwired) > 0 {
		return fmt.Sprintf("%s is there, but a unit in it may not get its region.\n", words.Safe(r.Dir)) +
			section("The directory does not decide the region of these. The warnings say why:", r.Unwired, mostListed)
	}
	if len(r.Units) == 0 {
		return fmt.Sprintf("%s is ready for units. To copy some from %s, add --copy GLOB.\n",
			words.Safe(r.Dir), words.Safe(r.From))
	}
	var text strings.Builder
	made := 0
	for _, unit := range r.Units {
		remark := ""
		switch {
		case unit.Existed:
			remark = " (there already, and left as it is)"
		case unit.NeededBy != "":
			remark = " (needed by " + unit.NeededBy + ")"
		}
		if !unit.Existed {
			made++
		}
		text.WriteString(words.Safe(unit.From+" -> "+unit.To+remark) + "\n")
	}
	var kept, order []string
	for _, name := range r.Kept {
		kept = append(kept, fmt.Sprintf("%s:%d: %s", name.File, name.Line,
			strings.TrimSpace(name.Text+" "+whyKept[name.Reason])))
	}
	for i, group := range r.Order {
		order = append(order, fmt.Sprintf("%d. %s", i+1, strings.Join(group, ", ")))
	}
	text.WriteString(section("These still name "+words.Safe(r.From)+":", kept, mostListed))
	text.WriteString(section("Do not apply these yet. They are not known to be in "+words.Safe(r.Region)+
		", and the warnings say why:", r.Unwired, mostListed))
	apply := "Apply in this order."
	if len(r.Findings) > 0 {
		apply = "Once the errors are settled, apply in this order."
	}
	text.WriteString(section(apply+" A unit cannot plan until those that it depends on are applied:",
		order, math.MaxInt))
	fmt.Fprintf(&text, "\n%s copied into %s. Every existing unit plans as before.\n",
		words.Count(made, "unit"), words.Safe(r.Region))
	if len(r.Findings) > 0 {
		fmt.Fprintf(&text, "Apply nothing yet: settle the %s above, and run tfrewire check.\n",
			words.Count(len(r.Findings), "error"))
	}
	return text.String()
}
