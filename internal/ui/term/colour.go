package term

import (
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal that understands escape sequences.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// Palette paints text. The zero Palette leaves it plain.
type Palette struct {
	Enabled bool
}

// Colours gives the palette for w: plain unless w is a terminal and NO_COLOR is empty.
func Colours(w io.Writer) Palette {
	return Palette{Enabled: os.Getenv("NO_COLOR") == "" && IsTerminal(w)}
}

func (p Palette) paint(code, text string) string {
	if !p.Enabled || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold marks a heading.
func (p Palette) Bold(text string) string { return p.paint("1", text) }

// Dim marks a detail.
func (p Palette) Dim(text string) string { return p.paint("2", text) }

// Red marks an error or a removal.
func (p Palette) Red(text string) string { return p.paint("31", text) }

// Green marks a success or an addition.
func (p Palette) Green(text string) string { return p.paint("32", text) }

// Yellow marks what needs a person.
func (p Palette) Yellow(text string) string { return p.paint("33", text) }

// Cyan marks a place or a command.
func (p Palette) Cyan(text string) string { return p.paint("36", text) }
