package verify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// The notes that stand for a value.
const (
	noteUnknown   = "(known after apply)"
	noteAbsent    = "(absent)"
	noteSensitive = "(sensitive)"
)

// leaves is a value taken apart: the JSON of each primitive and empty collection, by its path.
type leaves map[string]string

// flatten takes decoded JSON. Every path starts with a dot or a bracket, and that of the whole is empty.
func flatten(value any) leaves {
	found := leaves{}
	found.add("", value)
	return found
}

func (l leaves) add(path string, value any) {
	if object, ok := value.(map[string]any); ok && len(object) > 0 {
		for key, field := range object {
			l.add(path+step(key), field)
		}
	} else if list, ok := value.([]any); ok && len(list) > 0 {
		for i, element := range list {
			l.add(path+step(i), element)
		}
	} else {
		l[path] = encode(value)
	}
}

func encode(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	// What was decoded from JSON always encodes.
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// step spells a key or an index.
func step(key any) string {
	name, ok := key.(string)
	switch {
	case !ok:
		return fmt.Sprintf("[%v]", key)
	case syntax.IsIdentifier(name):
		return "." + name
	}
	return "[" + strconv.Quote(name) + "]"
}

// marked lists the paths that are true in one of a plan's masks, such as after_unknown.
func marked(mask any) []string {
	var paths []string
	for path, text := range flatten(mask) {
		if text == "true" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// below reports whether path is top or a part of it.
func below(top, path string) bool {
	rest, ok := strings.CutPrefix(path, top)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (l leaves) at(path string) string {
	if text, ok := l[path]; ok {
		return text
	}
	return noteAbsent
}
