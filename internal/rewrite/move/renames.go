package move

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// rename is a file of code that moves.
type rename struct {
	from, to      string
	before, after []byte
	// lines counts the bytes of the old content, by line.
	lines map[string]int
}

// unclearRenames finds the files that are less than clearly like what they were, or as much like another that moves.
func unclearRenames(g *graph.Graph, changes []tree.Change) []rename {
	files, uses := g.Tree, findFileUses(g)
	byName := map[string][]rename{}
	var all []rename
	for _, change := range changes {
		if !takesComment(files, change, uses) {
			continue
		}
		before, err := files.Read(change.From)
		if err != nil {
			continue
		}
		r := rename{from: change.From, to: change.Path, before: before, after: before, lines: countLines(before)}
		if change.Data != nil {
			r.after = change.Data
		}
		all = append(all, r)
		byName[path.Base(r.from)] = append(byName[path.Base(r.from)], r)
	}
	return slices.DeleteFunc(all, func(r rename) bool {
		lines := countLines(r.after)
		own := likeness(r, lines, len(r.after))
		return own >= clearLikeness && !slices.ContainsFunc(byName[path.Base(r.from)], func(other rename) bool {
			return other.from != r.from && likeness(other, lines, len(r.after)) >= own
		})
	})
}

// takesComment reports whether a change renames a file that may be marked: Terragrunt's, or Terraform's if the move
// edits it anyway. Any other .hcl file, such as a Nomad job, is somebody's data.
func takesComment(files *tree.Tree, change tree.Change, uses fileUses) bool {
	if change.From == "" || files.Lstat(change.From) == tree.Link || uses.isData(change.From) {
		return false
	}
	extension := path.Ext(change.Path)
	return extension == ".hcl" && uses.configs[change.From] || extension == ".tf" && change.Data != nil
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
func renameNote(m *mapping, r rename) []byte {
	text := fmt.Sprintf("# tfrewire is moving %s to %s.\n", words.Safe(r.from), words.Safe(r.to))
	line := m.withLineEndings(text)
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
