package report

import (
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/diff"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// Diff paints a patch for a person to read. The result is no longer a patch: control characters
// are spelled out, so that a file's content cannot drive the terminal, and binary content is left out.
func Diff(patch string, palette term.Palette) string {
	var text strings.Builder
	inHunk, inBinary := false, false
	for line := range strings.Lines(patch) {
		line = words.SafeText(strings.TrimRight(line, "\r\n"))
		switch {
		case inBinary:
			inBinary = line != ""
			continue
		case line == diff.BinaryMarker:
			inBinary, line = true, "Binary content is not shown."
		case strings.HasPrefix(line, "@@"):
			inHunk, line = true, palette.Cyan(line)
		case !inHunk || strings.HasPrefix(line, "diff "):
			inHunk, line = false, palette.Bold(line)
		case strings.HasPrefix(line, "+"):
			line = palette.Green(line)
		case strings.HasPrefix(line, "-"):
			line = palette.Red(line)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
