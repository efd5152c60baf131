package syntax

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

// DecodeJSON reads a file of tfrewire's own. Where it cannot, it gives the cause as a sentence without its
// full stop, and the line or else 0. What it did read, such as a version, is set even then.
func DecodeJSON[T any](src []byte, into *T) (cause string, line int) {
	defer func() {
		// go-cty panics on some malformed types.
		if failure := recover(); failure != nil {
			cause = fmt.Sprint("A type is not valid: ", failure)
		}
	}()
	src = bytes.TrimPrefix(src, []byte(BOM))
	lineAt := func(offset int64) int { return 1 + bytes.Count(src[:min(int(offset), len(src))], []byte("\n")) }
	err := json.Unmarshal(src, into)
	if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "It is not JSON: " + err.Error(), lineAt(malformed.Offset)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("It has a JSON %s for %s", mistyped.Value, cmp.Or(mistyped.Field, "the whole file")),
			lineAt(mistyped.Offset)
	}
	if err != nil {
		return "A value is not valid: " + err.Error(), 0
	}
	return "", 0
}
