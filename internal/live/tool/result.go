package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// Result is what a run printed. Stdout may hold state and secrets: never log it.
type Result struct {
	Stdout []byte
	// Stderr is the last lines of the standard error, without colour.
	Stderr string
	Code   int
}

// ErrNoJSON says that a run did not print the document that was expected of it.
var ErrNoJSON = errors.New("the command printed no JSON document of the expected form")

// JSON picks Terraform's document out of whatever hooks and run_cmd printed around it: the last top-level
// object whose fields satisfy accept, and an empty one only if there is no other.
func (r Result) JSON(accept func(fields map[string]json.RawMessage) bool) ([]byte, error) {
	var found []byte
	for rest := r.Stdout; ; {
		start := bytes.IndexByte(rest, '{')
		if start < 0 {
			break
		}
		rest = rest[start:]
		var fields map[string]json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(rest))
		if err := decoder.Decode(&fields); err != nil {
			// Skipping what was read keeps a part of a truncated document from passing for the whole.
			rest = rest[max(1, validPrefix(rest, err)):]
			continue
		}
		if accept(fields) && (found == nil || len(fields) > 0) {
			found = rest[:decoder.InputOffset()]
		}
		rest = rest[decoder.InputOffset():]
	}
	if found == nil {
		return nil, ErrNoJSON
	}
	return found, nil
}

// validPrefix counts the bytes of text that were JSON until err.
func validPrefix(text []byte, err error) int {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return int(syntax.Offset) - 1
	}
	return len(text)
}

// HasFields accepts a document with all these fields, such as "format_version" for `show -json`.
func HasFields(names ...string) func(map[string]json.RawMessage) bool {
	return func(fields map[string]json.RawMessage) bool {
		for _, name := range names {
			if fields[name] == nil {
				return false
			}
		}
		return true
	}
}

// IsOutputs accepts the document of `output -json`.
func IsOutputs(fields map[string]json.RawMessage) bool {
	for _, field := range fields {
		var output map[string]json.RawMessage
		if json.Unmarshal(field, &output) != nil || !HasFields("type", "value")(output) {
			return false
		}
	}
	return true
}

const (
	tailBytes = 16 << 10
	tailLines = 40
)

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(data), nil
}

func (t *tail) String() string {
	text := colour.ReplaceAllString(strings.ToValidUTF8(string(t.kept), ""), "")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
