package relocate

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/tree"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

// record adds the moves to the environment's record.
func (p *planner) record() error {
	environment := p.move.Environment
	record, err := pins.ReadRecord(p.graph.Tree, environment)
	if err != nil {
		return err
	}
	for _, move := range p.result.Moves {
		record.Units[tree.Rel(environment, move.To)] = pins.Moved{From: tree.Rel(environment, move.From)}
	}
	change, err := record.Change(environment)
	p.added[change.Path] = change.Data
	return err
}

// followInTypes renames the units in the record of output types.
func (p *planner) followInTypes() error {
	types, err := typefile.Read(p.graph.Tree)
	if err != nil {
		return err
	}
	renamed := false
	for _, move := range p.result.Moves {
		if outputs, ok := types.Units[move.From]; ok {
			delete(types.Units, move.From)
			types.Units[move.To], renamed = outputs, true
		}
	}
	if renamed && p.graph.Tree.Tracked(typefile.Name) {
		p.edited[typefile.Name], err = types.Bytes()
	}
	return err
}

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
		if edits := p.projectEdits(src, document.Content[0]); len(edits) > 0 {
			var err error
			if p.edited[name], err = edit.Apply(src, edits); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) projectEdits(src []byte, document *yaml.Node) []edit.Edit {
	var edits []edit.Edit
	for _, project := range member(document, "projects").Content {
		written := member(project, "dir")
		dir := path.Clean(written.Value)
		if to := p.move.Path(dir); to != dir {
			edits = append(edits, scalarEdit(src, written, strings.Replace(written.Value, dir, to, 1))...)
		}
		for _, glob := range member(member(project, "autoplan"), "when_modified").Content {
			pattern, negated := strings.CutPrefix(glob.Value, "!")
			if target := p.move.Path(path.Join(dir, pattern)); path.Join(p.move.Path(dir), pattern) != target {
				if pattern = tree.Rel(p.move.Path(dir), target); negated {
					pattern = "!" + pattern
				}
				edits = append(edits, scalarEdit(src, glob, pattern)...)
			}
		}
	}
	return edits
}

// member gives an entry of a mapping, or an empty node. One that an alias shares with other projects is left alone.
func member(mapping *yaml.Node, name string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if len(pair) == 2 && pair[0].Value == name && pair[1].Anchor == "" {
			return pair[1]
		}
	}
	return &yaml.Node{}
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
