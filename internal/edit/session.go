package edit

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Session gathers edits to a tree. Between two calls of Flush, goroutines may open and edit different files.
type Session struct {
	base, current *tree.Tree
	syntax        *syntax.Cache
	opening       sync.Mutex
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
	s.opening.Lock()
	doc := s.open[path]
	s.opening.Unlock()
	if doc != nil {
		return doc
	}
	if s.current.Stat(path) == tree.File {
		doc = s.newDoc(s.syntax.Read(s.current, path))
	} else {
		doc = s.newDoc(syntax.Parse(path, nil))
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	s.open[path] = doc
	return doc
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
	docs := slices.DeleteFunc(slices.Collect(maps.Values(s.open)), func(doc *Doc) bool { return !doc.edited() })
	slices.SortFunc(docs, func(a, b *Doc) int { return strings.Compare(a.Path, b.Path) })
	changes, err := parallel.Try(docs, (*Doc).change)
	if err != nil {
		return err
	}
	var parses []func() *syntax.File
	for i, doc := range docs {
		if !changes[i].Delete {
			parses = append(parses, s.syntax.Revise(doc.File, changes[i].Data))
		}
		if s.touched[doc.Path] {
			// This version was made within the step, so nothing else has seen it.
			s.syntax.Forget(doc.File)
		}
		s.touched[doc.Path] = true
	}
	// Whatever comes next reads these, one at a time.
	parallel.Ahead(parses, func(parse func() *syntax.File) { parse().Body() })
	for _, path := range slices.Sorted(maps.Keys(s.deleted)) {
		changes, s.touched[path] = append(changes, tree.Change{Path: path, Delete: true}), true
	}
	if s.open, s.deleted = map[string]*Doc{}, map[string]bool{}; len(changes) > 0 {
		s.current = s.current.With(changes)
	}
	return nil
}

func (d *Doc) change() (tree.Change, error) {
	data, err := d.render()
	if err != nil {
		return tree.Change{}, fmt.Errorf("editing %s: %w", d.Path, err)
	}
	return tree.Change{Path: d.Path, Data: data, Delete: d.DropIfEmpty && len(bytes.Trim(data, " \t\r\n"+syntax.BOM)) == 0}, nil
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
