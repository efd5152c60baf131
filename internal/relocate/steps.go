package relocate

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// addSteps makes the move one commit. If git would not take some file for a rename of the right one, a
// comment goes into it in a commit before, and out of it in a commit after.
func (p *planner) addSteps() {
	name, changes := path.Base(p.move.Environment), p.changes()
	var mark, unmark []tree.Change
	for _, r := range p.unclearRenames(changes) {
		change := &changes[r.index]
		note := p.renameNote(r)
		mark = append(mark, tree.Change{Path: change.From, Data: withNote(r.before, note)})
		unmark = append(unmark, tree.Change{Path: change.Path, Data: r.after})
		change.Data = withNote(r.after, note)
	}
	p.result.Plan.Add("Mark the files of "+name+" that are about to move",
		"Git finds renames by content, and these files are too small or too alike\nfor that. A comment tells them apart until they have moved.", mark)
	p.result.Plan.Add(fmt.Sprintf("Move %s into %s", name, strings.Join(p.move.Regions, ", ")), p.message(), changes)
	p.result.Plan.Add("Unmark the moved files of "+name, "The comments were only there for `git log --follow`.", unmark)
}

func (p *planner) message() string {
	var text strings.Builder
	pinned := p.result.pinned()
	fmt.Fprintf(&text, "Move %s of %s, and repair the paths\nout of them and into them. No state moves", term.Count(len(p.result.Moves), "unit"), p.move.Environment)
	if pinned > 0 {
		fmt.Fprintf(&text, ": pins hold %s\nuntil `tfrewire state move`", term.Count(pinned, "old state key"))
	}
	text.WriteString(".\n")
	if len(p.result.Ignored) > 0 {
		text.WriteString("\nUnits read these files, which git ignores. Copy yours to the new path:\n\n")
		for _, read := range p.result.Ignored {
			fmt.Fprintf(&text, "  %s\n", read)
		}
	}
	return strings.TrimSpace(text.String())
}

// rename is a file of code that moves.
type rename struct {
	// index is its place among the changes.
	index         int
	from, to      string
	before, after []byte
	// lines counts the bytes of the old content, by line.
	lines map[string]int
}

// unclearRenames finds the files that are less than clearly like what they were, or as much like another that moves.
func (p *planner) unclearRenames(changes []tree.Change) []rename {
	byName := map[string][]rename{}
	var all []rename
	for i, change := range changes {
		before, err := p.graph.Tree.Read(change.From)
		if extension := path.Ext(change.Path); change.From == "" || err != nil || p.graph.Tree.Lstat(change.From) == tree.Link ||
			extension != ".hcl" && (extension != ".tf" || change.Data == nil) || strings.HasSuffix(change.Path, ".lock.hcl") {
			continue
		}
		r := rename{index: i, from: change.From, to: change.Path, before: before, after: before, lines: countLines(before)}
		if change.Data != nil {
			r.after = change.Data
		}
		all, byName[path.Base(r.from)] = append(all, r), append(byName[path.Base(r.from)], r)
	}
	return slices.DeleteFunc(all, func(r rename) bool {
		lines := countLines(r.after)
		own := likeness(r, lines, len(r.after))
		return own >= clearLikeness && !slices.ContainsFunc(byName[path.Base(r.from)], func(other rename) bool {
			return other.from != r.from && likeness(other, lines, len(r.after)) >= own
		})
	})
}

// clearLikeness leaves a margin over git's half, since git counts a little differently.
const clearLikeness = 0.55

func countLines(src []byte) map[string]int {
	lines := map[string]int{}
	for line := range strings.Lines(string(src)) {
		lines[line] += len(strings.ReplaceAll(line, "\r", ""))
	}
	return lines
}

// likeness is git's measure: the bytes that two files share, in whole lines, over the size of the larger.
func likeness(source rename, lines map[string]int, size int) float64 {
	shared := 0
	for line, count := range lines {
		shared += min(count, source.lines[line])
	}
	return float64(shared) / float64(max(size, len(source.before), 1))
}

// renameNote is a comment that only this file has, long enough to outweigh the lines that change.
func (p *planner) renameNote(r rename) []byte {
	line := p.styled(fmt.Sprintf("# tfrewire is moving %s to %s.\n", term.Safe(r.from), term.Safe(r.to)))
	size := max(len(r.before), len(r.after))
	changed := int(float64(size) * (1 - likeness(r, countLines(r.after), len(r.after))))
	return bytes.Repeat(line, 1+2*changed/len(line))
}

func withNote(src, note []byte) []byte {
	if body, marked := bytes.CutPrefix(src, []byte(syntax.BOM)); marked {
		return slices.Concat([]byte(syntax.BOM), note, body)
	}
	return slices.Concat(note, src)
}
