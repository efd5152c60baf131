package words

import (
	"fmt"
	"slices"
	"strings"
)

// Count gives "1 file" or "2 files", for a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// First gives the first few of a list, and then an entry that counts the rest.
func First(items []string, most int) []string {
	if more := len(items) - most; more > 0 {
		return append(slices.Clone(items[:most]), fmt.Sprintf("and %d more", more))
	}
	return items
}

// Some is First on one line.
func Some(names []string, most int) string {
	if first := First(names, most); len(names) > most {
		return strings.Join(first[:most], ", ") + " " + first[most]
	}
	return strings.Join(names, ", ")
}

// Listed indents names, one to a line.
func Listed(names []string) string {
	var text strings.Builder
	for _, name := range names {
		text.WriteString("  " + Safe(name) + "\n")
	}
	return text.String()
}

// Paragraph sets lines off from the text before them, and gives "" for none.
func Paragraph(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n" + strings.Join(lines, "\n") + "\n"
}
