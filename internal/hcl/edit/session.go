package edit

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Session gathers edits to a tree. Between two calls of Flush, goroutines may open and edit different files.
type Session struct {
	base, current *tree.Tree
	syntax        *syntax.Cache
	opening       sync.Mutex
	open          map[string]*Doc
	touched       map[string]bool
	// whole holds the files that are replaced or deleted at the next Flush.
	whole  map[string]tree.Change
	tidied memo.Map[string, string]
}

// NewSession starts editing a tree.
func NewSession(files *tree.Tree, cache *syntax.Cache) *Session {
	return &Session{
		base:    files,
		current: files,
		syntax:  cache,
		open:    map[string]*Doc{},
		touched: map[string]bool{},
		whole:   map[string]tree.Change{},
	}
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
		s.whole[path] = tree.Change{Path: path, Delete: true}
	}
}

// Write creates or replaces a file at the next Flush.
func (s *Session) Write(path string, data []byte) {
	s.whole[path] = tree.Change{Path: path, Data: append([]byte{}, data...)}
}

// Flush applies the edits so far. Docs must be opened again afterwards.
func (s *Session) Flush() error {
	docs := slices.DeleteFunc(slices.Collect(maps.Values(s.open)), func(doc *Doc) bool { return !doc.edited() })
	slices.SortFunc(docs, func(a, b *Doc) int { return strings.Compare(a.Path, b.Path) })
	changes, err := parallel.Try(docs, (*Doc).change)
	if err != nil {
		return err
	}
	for _, doc := range docs {
		if s.touched[doc.Path] {
			// This version was made within the session, and is replaced now.
			s.syntax.Forget(doc.File)
		}
		s.touched[doc.Path] = true
	}
	for _, path := range slices.Sorted(maps.Keys(s.whole)) {
		changes = append(changes, s.whole[path])
		s.touched[path] = true
	}
	s.open = map[string]*Doc{}
	s.whole = map[string]tree.Change{}
	if len(changes) > 0 {
		s.current = s.current.With(changes)
	}
	return nil
}

func (d *Doc) change() (tree.Change, error) {
	data, err := d.render()
	if err != nil {
		return tree.Change{}, fmt.Errorf("editing %s: %w", d.Path, err)
	}
	return tree.Change{Path: d.Path, Data: data, Delete: d.DropIfEmpty && holdsNoCode(data)}, nil
}

// Changes flushes, and gives all that differs from the tree that the session started with.
func (s *Session) Changes() ([]tree.Change, error) {
	if err := s.Flush(); err != nil {
		return nil, err
	}
	changes := make([]tree.Change, 0, len(s.touched))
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
	return changes, nil
}
