package syntax

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Cache parses each content once. The zero Cache is ready to use.
type Cache struct {
	files memo.Map[string, *versions]
	// texts is keyed by content, since one generate block may give another text to each of many units.
	texts memo.Map[textKey, *File]
}

// versions are the contents that one file has had, oldest first.
type versions struct {
	mu  sync.Mutex
	all []*File
}

type textKey struct {
	path string
	hash [sha256.Size]byte
}

// Read parses a file of the tree. A file that cannot be read is a broken one.
func (c *Cache) Read(files *tree.Tree, path string) *File {
	src, err := files.Read(path)
	if err != nil {
		problem := diag.Errorf(ParseError, "Cannot read the file",
			"%v. Repair the file, or remove it.", err).In(path, 0)
		return &File{Path: path, Err: &problem}
	}
	known := c.versionsOf(path)
	known.mu.Lock()
	defer known.mu.Unlock()
	if i := slices.IndexFunc(known.all, func(file *File) bool { return bytes.Equal(file.Src, src) }); i >= 0 {
		return known.all[i]
	}
	file := Parse(path, src)
	if len(known.all) > 0 {
		file.earlier = known.all[len(known.all)-1]
	}
	known.all = append(known.all, file)
	return file
}

// Forget drops a version of a file that nothing will read again.
func (c *Cache) Forget(file *File) {
	known := c.versionsOf(file.Path)
	known.mu.Lock()
	defer known.mu.Unlock()
	known.all = slices.DeleteFunc(known.all, func(other *File) bool { return other == file })
}

func (c *Cache) versionsOf(path string) *versions {
	return c.files.Get(path, func() *versions { return &versions{} })
}

// Text parses content that no file holds, such as that of a generate block.
func (c *Cache) Text(path, text string) *File {
	src := []byte(text)
	return c.texts.Get(textKey{path, sha256.Sum256(src)}, func() *File { return Parse(path, src) })
}
