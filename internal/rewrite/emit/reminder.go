package emit

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
)

// Reminder is the comment above an input that is written out with one entry for each of a variable's.
func Reminder(variable string) string {
	return "# One entry for each of var." + variable + ": keep the two in step."
}

// RemoveReminders removes the lines that are the Reminder of a variable. A reworded one is a person's, and stays.
func RemoveReminders(doc *edit.Doc, variable string) {
	start := 0
	for line := range bytes.Lines(doc.Src) {
		end := start + len(line)
		if string(bytes.TrimSpace(line)) == Reminder(variable) {
			doc.Replace(hcl.Range{Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: end}}, "")
		}
		start = end
	}
}
