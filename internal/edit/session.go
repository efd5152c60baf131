package edit

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Session gathers edits to a tree. It is for one goroutine.
type Session struct {
	base, current *tree.Tree
	syntax        *syntax.Cache
	open          map[string]*Doc
	touched       map[string]bool
	deleted       map[string]bool
	tidied        memo.Map[string, string]
}

// NewSession starts editing a tree.
func NewSession(files *tree.Tree, cache *syntax.Cache) *Session {
	return &Session{base: files, current: files, syntax: cache, open: map[string]*Doc{}, touched: map[string]bool{}, deleted: map[string]bool{}}
}

// Tree is the tree as of the last Flush.
func (s *Session) Tree() *tree.Tree { return s.current }

// File opens a file, whose links must be resolved. One that does not exist starts empty.
func (s *Session) File(path string) *Doc {
	if s.open[path] == nil {
		if s.current.Stat(path) == tree.File {
			s.open[path] = s.newDoc(s.syntax.Read(s.current, path))
		} else {
			s.open[path] = s.newDoc(syntax.Parse(path, nil))
		}
	}
	return s.open[path]
}

// FileLike is File, where a new file takes the line endings and indentation of another.
func (s *Session) FileLike(path, sibling string) *Doc {
	doc := s.File(path)
	if len(doc.Src) == 0 {
		doc.style = s.File(sibling).style
	}
	return doc
}

// Template opens the code inside a template of a file: a heredoc's lines, or the whole of a template file.
// The Doc's Err is set when that code does not parse.
func (s *Session) Template(path string, span hcl.Range) *Doc {
	host := s.File(path)
	for _, inner := range host.inner {
		if inner.start == span.Start.Byte {
			return inner
		}
	}
	inner := s.newDoc(syntax.Parse(path, skeleton(host.Src, span)))
	inner.start, inner.end, inner.embedded = span.Start.Byte, span.End.Byte, true
	inner.original, inner.style.newline = host.Src, host.style.newline
	host.inner = append(host.inner, inner)
	return inner
}

// Delete removes files or links at the next Flush.
func (s *Session) Delete(paths ...string) {
	for _, path := range paths {
		s.deleted[path] = true
	}
}

// Flush applies the edits so far. Docs must be opened again afterwards.
func (s *Session) Flush() error {
	type outcome struct {
		change tree.Change
		err    error
	}
	var docs []*Doc
	for _, path := range slices.Sorted(maps.Keys(s.open)) {
		if s.open[path].edited() {
			docs = append(docs, s.open[path])
		}
	}
	var changes []tree.Change
	for _, done := range parallel.Map(docs, func(doc *Doc) outcome {
		data, err := doc.render()
		if err == nil {
			// Whatever comes next parses these, and would do it one at a time.
			s.syntax.Revise(doc.File, data).Body()
		}
		return outcome{tree.Change{Path: doc.Path, Data: data, Delete: doc.DropIfEmpty && len(bytes.Trim(data, " \t\r\n"+syntax.BOM)) == 0}, err}
	}) {
		if done.err != nil {
			return fmt.Errorf("editing %s: %w", done.change.Path, done.err)
		}
		changes = append(changes, done.change)
	}
	for _, doc := range docs {
		if s.touched[doc.Path] {
			// This version was made within the step, so nothing else has seen it.
			s.syntax.Forget(doc.File)
		}
		s.touched[doc.Path] = true
	}
	for _, path := range slices.Sorted(maps.Keys(s.deleted)) {
		changes, s.touched[path] = append(changes, tree.Change{Path: path, Delete: true}), true
	}
	if s.open, s.deleted = map[string]*Doc{}, map[string]bool{}; len(changes) > 0 {
		s.current = s.current.With(changes)
	}
	return nil
}

// Step flushes, and gives all changes since the last Step.
func (s *Session) Step() ([]tree.Change, error) {
	if err := s.Flush(); err != nil {
		return nil, err
	}
	var changes []tree.Change
	for _, path := range slices.Sorted(maps.Keys(s.touched)) {
		before, missing := s.base.Read(path)
		after, gone := s.current.Read(path)
		switch {
		case gone != nil && missing == nil:
			changes = append(changes, tree.Change{Path: path, Delete: true})
		case gone == nil && (missing != nil || !bytes.Equal(before, after)):
			changes = append(changes, tree.Change{Path: path, Data: after})
		}
	}
	s.base, s.touched = s.current, map[string]bool{}
	return changes, nil
}
