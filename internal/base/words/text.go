package words

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe makes a name from a repository fit to print on one line. Control characters, marks that
// reorder text and invalid bytes are spelled out; spaces and accents stay.
func Safe(name string) string { return escape(name, "") }

// SafeText is Safe for a message: it keeps newlines and tabs.
func SafeText(text string) string { return escape(text, "\n\t") }

func escape(text, keep string) string {
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&safe, `\x%02x`, text[0])
		case unicode.IsGraphic(r) || strings.ContainsRune(keep, r):
			safe.WriteRune(r)
		default:
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		text = text[size:]
	}
	return safe.String()
}

var bareWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Command spells a command on one line, so that a shell reads back exactly these words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellWord(word)
	}
	return strings.Join(quoted, " ")
}

func shellWord(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	if Safe(word) == word {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var text strings.Builder
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&text, `\%03o`, c)
		} else {
			text.WriteByte(c)
		}
	}
	return "$'" + text.String() + "'"
}
