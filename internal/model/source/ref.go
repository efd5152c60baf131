package source

import (
	"regexp"
	"slices"
	"strings"
)

// refParameter stops at a quote, since it is also used on code, and at a subdirectory that follows the ref.
var refParameter = regexp.MustCompile(`([?&]ref=)((?:[^&"/]|/[^&"/])*)`)

// HasRef reports whether a source, or a piece of the code that builds one, names a ref.
func HasRef(text string) bool { return refParameter.MatchString(text) }

// RefParameter gives the ref as it is written, with what introduces it, as in "?ref=v1". It is "" where there is none.
func RefParameter(text string) string { return refParameter.FindString(text) }

// WithRef gives the source at another ref. One that names none stays as it is.
func WithRef(text, ref string) string {
	return refParameter.ReplaceAllString(text, "${1}"+strings.ReplaceAll(ref, "$", "$$"))
}

// FindRef gives the bytes of the ref in the code of a source. It reports false unless there is exactly one.
func FindRef(code []byte) (start, end int, found bool) {
	matches := refParameter.FindAllSubmatchIndex(code, 2)
	if len(matches) != 1 {
		return 0, 0, false
	}
	start, end = matches[0][4], matches[0][5]
	return start, end, start < end
}

// Floats reports whether a repository's source follows a main branch, and so changes with every merge there.
func (s Source) Floats() bool {
	return !s.Registry() && slices.Contains([]string{"", "main", "master", "develop", "trunk", "HEAD"}, s.Ref)
}
