package diff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// slide moves each run of added or removed lines to where a reader expects it. A new block below another is otherwise
// shown from the other's last line:
//
//	   source = "../app"
//	+}
//	+
//	+dependency "vpc" {
//	+  config_path = "../vpc"
//	 }
func slide(before string, edits []udiff.Edit) {
	for i, edit := range edits {
		limit := len(before)
		if i+1 < len(edits) {
			limit = edits[i+1].Start
		}
		edits[i] = slideDown(before[:limit], edit)
	}
}

// slideDown gives the lowest equal edit that ends in a blank line, or else the lowest of all.
func slideDown(before string, edit udiff.Edit) udiff.Edit {
	best, endsBlank := edit, false
	for {
		// One of the two is empty, or the edit is a replacement and stays.
		run := before[edit.Start:edit.End] + edit.New
		if edit.Start < edit.End && edit.New != "" || !strings.HasSuffix(run, "\n") {
			return best
		}
		if isBlank := strings.HasSuffix(run, "\n\n") || strings.HasSuffix(run, "\n\r\n"); isBlank || !endsBlank {
			best, endsBlank = edit, isBlank
		}
		first := run[:strings.IndexByte(run, '\n')+1]
		if !strings.HasPrefix(before[edit.End:], first) {
			return best
		}
		edit.Start += len(first)
		edit.End += len(first)
		if edit.New != "" {
			edit.New = edit.New[len(first):] + first
		}
	}
}
