package picture

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// fills are the colours of the states, which page/style.css repeats.
var fills = map[State]string{
	Done:         "#d3f0df",
	Ready:        "#d6e6fd",
	Blocked:      "#fde3b8",
	Accepted:     "#e6defa",
	NotInspected: "#e4e7ec",
	Plain:        "#d5f1f4",
	Left:         "#f9dcdc",
	OutOfScope:   "#ffffff",
	NotAUnit:     "#ffffff",
}

// line is how an edge is drawn.
type line struct {
	colour, label string
	dashed        bool
}

func (e Edge) line() line {
	l, labels := line{colour: "#1a8f55", dashed: e.Lookups > 0}, []string{}
	if e.Lookups > 0 {
		l.colour = "#2f6fde"
		labels = append(labels, words.Count(e.Lookups, "lookup"))
	}
	if !e.Declared && !e.Plain {
		l.colour = "#c9690c"
		labels = append(labels, "undeclared")
	}
	if e.CrossRegion {
		labels = append(labels, "cross-region")
	}
	if e.Cycle {
		l.colour = "#d12f3f"
		labels = append(labels, "cycle")
	}
	l.label = strings.Join(labels, ", ")
	return l
}

// node is a unit as a diagram shows it, inside its environment's box.
type node struct {
	id    int
	label string
	state State
}

// boxes groups the nodes by environment, and gives the id of each directory. Those in no environment are under "".
func (p *Picture) boxes() (boxes map[string][]node, ids map[string]int) {
	boxes, ids = map[string][]node{}, map[string]int{}
	for id, u := range p.Units {
		label := u.Dir
		if u.Environment != "" && u.Environment != u.Dir {
			label = tree.Rel(u.Environment, u.Dir)
		}
		if u.State != Done && u.State != Ready {
			label += " (" + string(u.State) + ")"
		}
		if u.RegionMismatch {
			label += " (region-mismatch)"
		}
		boxes[u.Environment] = append(boxes[u.Environment], node{id, label, u.State})
		ids[u.Dir] = id
	}
	return boxes, ids
}

// Graphviz reads backslash escapes and HTML entities inside a quoted label.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotText(name string) string { return `"` + dotEscaper.Replace(words.Safe(name)) + `"` }

// DOT gives the picture for Graphviz.
func (p *Picture) DOT() string {
	var text strings.Builder
	text.WriteString("// tfrewire graph, version 1\ndigraph units {\n  rankdir=RL\n  fontname=Helvetica\n" +
		"  node [shape=box, style=\"rounded,filled\", fontname=Helvetica]\n  edge [fontname=Helvetica, fontsize=10]\n")
	boxes, ids := p.boxes()
	for i, environment := range slices.Sorted(maps.Keys(boxes)) {
		if environment == "" {
			text.WriteString("  subgraph others {\n")
		} else {
			fmt.Fprintf(&text, "  subgraph cluster_%d {\n    label=%s\n", i, dotText(p.title(environment)))
		}
		for _, n := range boxes[environment] {
			fmt.Fprintf(&text,
				"    n%d [label=%s, tooltip=%s, fillcolor=%q]\n",
				n.id, dotText(n.label), dotText(p.Units[n.id].Dir), fills[n.state])
		}
		text.WriteString("  }\n")
	}
	for _, edge := range p.Edges {
		l, style := edge.line(), "solid"
		if l.dashed {
			style = "dashed"
		}
		fmt.Fprintf(&text,
			"  n%d -> n%d [style=%s, color=%q, label=%q]\n", ids[edge.From], ids[edge.To], style, l.colour, l.label)
	}
	return text.String() + "}\n"
}

// mermaidText spells as an entity whatever could be syntax, HTML, Markdown or an icon's name.
func mermaidText(name string) string {
	var text strings.Builder
	for _, r := range words.Safe(name) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" /.-()", r) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "#%d;", r)
		}
	}
	return `"` + text.String() + `"`
}

// MermaidMaxEdges is the most edges that Mermaid draws unless it is configured for more.
const MermaidMaxEdges = 500

// Mermaid gives the picture as a flowchart.
func (p *Picture) Mermaid() string {
	var text strings.Builder
	text.WriteString("flowchart RL\n  %% tfrewire graph, version 1\n")
	boxes, ids := p.boxes()
	class, used := func(state State) string { return strings.ReplaceAll(string(state), "-", "_") }, map[State]bool{}
	for i, environment := range slices.Sorted(maps.Keys(boxes)) {
		margin := "  "
		if environment != "" {
			margin = "    "
			fmt.Fprintf(&text, "  subgraph e%d[%s]\n", i, mermaidText(p.title(environment)))
		}
		for _, n := range boxes[environment] {
			used[n.state] = true
			fmt.Fprintf(&text, "%sn%d[%s]:::%s\n", margin, n.id, mermaidText(n.label), class(n.state))
		}
		if environment != "" {
			text.WriteString("  end\n")
		}
	}
	p.writeMermaidEdges(&text, ids)
	for _, state := range slices.Sorted(maps.Keys(used)) {
		fmt.Fprintf(&text, "  classDef %s fill:%s,color:#1c2430\n", class(state), fills[state])
	}
	return text.String()
}

func (p *Picture) writeMermaidEdges(text *strings.Builder, ids map[string]int) {
	byColour := map[string][]string{}
	for i, edge := range p.Edges {
		l, arrow := edge.line(), "-->"
		if l.dashed {
			arrow = "-.->"
		}
		if l.label != "" {
			arrow += `|"` + l.label + `"|`
		}
		fmt.Fprintf(text, "  n%d %s n%d\n", ids[edge.From], arrow, ids[edge.To])
		byColour[l.colour] = append(byColour[l.colour], fmt.Sprint(i))
	}
	for _, colour := range slices.Sorted(maps.Keys(byColour)) {
		fmt.Fprintf(text, "  linkStyle %s stroke:%s\n", strings.Join(byColour[colour], ","), colour)
	}
}
