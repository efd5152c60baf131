package relocate

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// followInAtlantis moves the projects' directories, and repairs the paths that start from them.
func (p *planner) followInAtlantis() error {
	for _, name := range []string{"atlantis.yaml", "atlantis.yml"} {
		src, missing := p.graph.Tree.Read(name)
		if missing != nil || !p.graph.Tree.Writable(name) {
			continue
		}
		var document yaml.Node
		if err := yaml.Unmarshal(src, &document); err != nil || len(document.Content) == 0 {
			p.report(diag.Warnf("atlantis", "Cannot read the Atlantis projects", "The file is not valid YAML, so its directories were left as they are. Change them by hand.").In(name, 0))
			continue
		}
		if edits := p.projectEdits(name, src, document.Content[0]); len(edits) > 0 {
			var err error
			if p.edited[name], err = edit.Apply(src, edits); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) projectEdits(name string, src []byte, document *yaml.Node) []edit.Edit {
	// Through an alias, several projects can share one scalar.
	var scalars []*yaml.Node
	wanted := map[*yaml.Node][]string{}
	want := func(scalar *yaml.Node, value string) {
		if wanted[scalar] == nil {
			scalars = append(scalars, scalar)
		}
		if !slices.Contains(wanted[scalar], value) {
			wanted[scalar] = append(wanted[scalar], value)
		}
	}
	for _, project := range member(document, "projects").Content {
		written := member(project, "dir")
		dir := path.Clean(written.Value)
		want(written, strings.Replace(written.Value, dir, p.move.Path(dir), 1))
		for _, glob := range member(member(project, "autoplan"), "when_modified").Content {
			want(resolved(glob), p.watched(dir, resolved(glob).Value))
		}
	}
	var edits []edit.Edit
	for _, scalar := range scalars {
		if values := wanted[scalar]; len(values) > 1 {
			p.report(diag.Warnf("atlantis", "Atlantis projects share a path that now differs",
				"Its projects need %s. Give the moved ones a list of their own.", strings.Join(values, " and ")).In(name, scalar.Line))
		} else if values[0] != scalar.Value {
			edits = append(edits, scalarEdit(src, scalar, values[0])...)
		}
	}
	return edits
}

// watched respells a glob that starts from a project's directory.
func (p *planner) watched(dir, glob string) string {
	pattern, _ := strings.CutPrefix(glob, "!")
	target := p.move.Path(path.Join(dir, pattern))
	if path.Join(p.move.Path(dir), pattern) == target {
		return glob
	}
	return strings.TrimSuffix(glob, pattern) + tree.Rel(p.move.Path(dir), target)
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

// scalarEdit replaces a scalar's text, and leaves its quotes and its line as they are.
func scalarEdit(src []byte, node *yaml.Node, value string) []edit.Edit {
	lines := strings.SplitAfter(string(src), "\n")
	if node.Kind != yaml.ScalarNode || node.Line < 1 || node.Line > len(lines) {
		return nil
	}
	line := []rune(lines[node.Line-1])
	column := min(node.Column-1, len(line))
	at := strings.Index(string(line[column:]), node.Value)
	if at < 0 {
		return nil
	}
	at += len(strings.Join(lines[:node.Line-1], "")) + len(string(line[:column]))
	return []edit.Edit{{Start: at, End: at + len(node.Value), Text: value}}
}
