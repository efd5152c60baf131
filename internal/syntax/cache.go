package syntax

import (
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Cache parses each content once. The zero Cache is ready to use.
type Cache struct {
	read memo.Map[readKey, *File]
	text memo.Map[[2]string, *File]
}

// readKey relies on a tree giving the same slice for the same content.
type readKey struct {
	path  string
	first *byte
}

func keyOf(path string, src []byte) readKey {
	if len(src) == 0 {
		return readKey{path: path}
	}
	return readKey{path, &src[0]}
}

// Read parses a file of the tree. A file that cannot be read is a broken one.
func (c *Cache) Read(files *tree.Tree, path string) *File {
	src, err := files.Read(path)
	if err != nil {
		problem := diag.Errorf(ParseError, "Cannot read the file", "%v. Repair the file, or remove it.", err).In(path, 0)
		return &File{Path: path, Err: &problem}
	}
	return c.read.Get(keyOf(path, src), func() *File { return Parse(path, src) })
}

// Revise announces src, which a tree is about to hold in place of an earlier version. The first Read of it
// parses only what changed, unless parse has done so by then.
func (c *Cache) Revise(earlier *File, src []byte) (parse func() *File) {
	return c.read.Defer(keyOf(earlier.Path, src), func() *File { return Reparse(earlier, src) })
}

// Forget drops a version of a file that nothing will read again.
func (c *Cache) Forget(file *File) { c.read.Delete(keyOf(file.Path, file.Src)) }

// Text parses content that no file holds, such as that of a generate block.
func (c *Cache) Text(path, text string) *File {
	return c.text.Get([2]string{path, text}, func() *File { return Parse(path, []byte(text)) })
}
