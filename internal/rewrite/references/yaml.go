package references

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// yamlFile is a YAML file that is being edited by byte ranges.
type yamlFile struct {
	src       []byte
	documents []*yaml.Node
	// lines holds the offset of each line.
	lines []int
	edits []edit.Edit
}

func parseYAML(src []byte) (*yamlFile, error) {
	text := bytes.TrimPrefix(src, []byte(syntax.BOM))
	y := &yamlFile{src: src}
	at := len(src) - len(text)
	for line := range bytes.Lines(text) {
		y.lines = append(y.lines, at)
		at += len(line)
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return y, nil
		} else if err != nil {
			return nil, err
		}
		y.documents = append(y.documents, document.Content...)
	}
}

func (y *yamlFile) bytes() ([]byte, error) { return edit.Apply(y.src, y.edits) }

// offset gives the place from which a node's text can be looked for: past its anchor, and a block's header.
func (y *yamlFile) offset(node *yaml.Node) int {
	if node.Line < 1 || node.Line > len(y.lines) {
		return len(y.src)
	}
	at := y.lines[node.Line-1]
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return y.lineEnd(at)
	}
	line := []rune(string(y.src[at:y.lineEnd(at)]))
	at += len(string(line[:min(node.Column-1, len(line))]))
	if anchor := "&" + node.Anchor; bytes.HasPrefix(y.src[at:], []byte(anchor)) {
		at += len(anchor)
	}
	return at
}

// lineEnd gives the end of the text of the line that holds an offset.
func (y *yamlFile) lineEnd(at int) int {
	if i := bytes.IndexAny(y.src[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(y.src)
}

// span finds the text of a scalar inside its quotes, and reports whether it stands on its line as it reads.
func (y *yamlFile) span(scalar *yaml.Node) (start, end int, found bool) {
	at := y.offset(scalar)
	i := bytes.Index(y.src[at:y.lineEnd(at)], []byte(scalar.Value))
	return at + i, at + i + len(scalar.Value), scalar.Kind == yaml.ScalarNode && scalar.Value != "" && i >= 0
}

func quoteOf(scalar *yaml.Node) string {
	return map[yaml.Style]string{yaml.DoubleQuotedStyle: `"`, yaml.SingleQuotedStyle: "'"}[scalar.Style]
}

// plainSafe quotes a value that could not stand without quotes.
func plainSafe(value string) string {
	if strings.ContainsAny(value[:1], "*!&?|>%@") || strings.ContainsAny(value, "[]{},:#") {
		return `"` + value + `"`
	}
	return value
}

// replace changes a scalar's text, and leaves its quotes and its line as they are. It reports whether it could.
func (y *yamlFile) replace(scalar *yaml.Node, value string) bool {
	start, end, found := y.span(scalar)
	if found && value != scalar.Value {
		if quoteOf(scalar) == "" {
			value = plainSafe(value)
		}
		y.edits = append(y.edits, edit.Edit{Start: start, End: end, Text: value})
	}
	return found
}

// addAfter adds items to a list, after one that they are quoted and indented like. It reports whether it could.
func (y *yamlFile) addAfter(list, item *yaml.Node, values []string) bool {
	start, end, found := y.span(item)
	if !found || len(values) == 0 {
		return len(values) == 0
	}
	quote := quoteOf(item)
	at, separator := end+len(quote), ", "
	if list.Style&yaml.FlowStyle == 0 {
		before := string(y.src[y.lines[item.Line-1]:start])
		margin := strings.Repeat(" ", max(0, strings.LastIndex(before, "- ")))
		at, separator = y.lineEnd(end), edit.Newline(y.src)+margin+"- "
	}
	text := ""
	for _, value := range values {
		if quote == "" {
			value = plainSafe(value)
		}
		text += separator + quote + value + quote
	}
	y.edits = append(y.edits, edit.Edit{Start: at, End: at, Text: text})
	return true
}

// add adds items at the end of a list, and reports whether it could.
func (y *yamlFile) add(list *yaml.Node, values []string) bool {
	if len(list.Content) > 0 {
		return y.addAfter(list, list.Content[len(list.Content)-1], values)
	}
	at := y.offset(list)
	if !bytes.HasPrefix(y.src[at:], []byte("[")) {
		return false
	}
	var items []string
	for _, value := range values {
		items = append(items, plainSafe(value))
	}
	y.edits = append(y.edits, edit.Edit{Start: at + 1, End: at + 1, Text: strings.Join(items, ", ")})
	return true
}

// texts lists the values of a list's items.
func texts(list *yaml.Node) []string {
	var values []string
	for _, item := range list.Content {
		values = append(values, resolved(item).Value)
	}
	return values
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// member gives an entry of a mapping or of one that it merges, or an empty node.
func member(mapping *yaml.Node, name string) *yaml.Node {
	found := &yaml.Node{}
	for _, source := range append(merged(resolved(mapping)), resolved(mapping)) {
		for pair := range slices.Chunk(resolved(source).Content, 2) {
			if len(pair) == 2 && pair[0].Value == name {
				found = resolved(pair[1])
			}
		}
	}
	return found
}

// merged lists the mappings that the key << brings in, weakest first.
func merged(mapping *yaml.Node) []*yaml.Node {
	var sources []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch {
		case len(pair) < 2 || pair[0].Value != "<<":
		case pair[1].Kind == yaml.SequenceNode:
			sources = append(sources, pair[1].Content...)
		default:
			sources = append(sources, pair[1])
		}
	}
	slices.Reverse(sources)
	return sources
}
