package syntax

import (
	"crypto/sha256"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Cache parses each content once. The zero Cache is ready to use.
type Cache struct {
	parsed memo.Map[version, *File]
}

// version is one content of a file.
type version struct {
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
	return c.parse(path, src)
}

// Forget drops a version of a file that nothing will read again.
func (c *Cache) Forget(file *File) { c.parsed.Delete(version{file.Path, sha256.Sum256(file.Src)}) }

// Text parses content that no file holds, such as that of a generate block.
func (c *Cache) Text(path, text string) *File { return c.parse(path, []byte(text)) }

func (c *Cache) parse(path string, src []byte) *File {
	return c.parsed.Get(version{path, sha256.Sum256(src)}, func() *File { return Parse(path, src) })
}
