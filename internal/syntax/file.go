package syntax

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// ParseError is the code of a message about a file that cannot be read or parsed.
const ParseError = "parse-error"

// File is parsed HCL. Body is never nil: a broken file keeps what the parser recovered.
type File struct {
	Path string
	Src  []byte
	Body *hclsyntax.Body
	JSON bool
	// Err is the first error, or nil.
	Err *diag.Diagnostic

	indexed sync.Once
	refs    []*Ref
}

// Parse reads src as JSON when the path ends in .json, and as native syntax otherwise.
func Parse(path string, src []byte) *File {
	file := &File{Path: path, Src: src, JSON: strings.HasSuffix(path, ".json")}
	if file.Err = CheckLimits(path, src); file.Err != nil {
		file.Body = &hclsyntax.Body{}
		return file
	}
	var problems hcl.Diagnostics
	if file.JSON {
		file.Body, problems = parseJSON(path, src)
	} else {
		var parsed *hcl.File
		parsed, problems = hclsyntax.ParseConfig(src, path, hcl.InitialPos)
		file.Body, _ = parsed.Body.(*hclsyntax.Body)
	}
	if problems.HasErrors() {
		first := diag.FromHCL(ParseError, problems[0])
		file.Err = &first
	}
	return file
}

// Text gives the source of a range.
func (f *File) Text(where hcl.Range) string { return string(where.SliceBytes(f.Src)) }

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

// Read parses a file of the tree. A file that cannot be read is a broken one.
func (c *Cache) Read(files *tree.Tree, path string) *File {
	src, err := files.Read(path)
	if err != nil {
		problem := diag.Errorf(ParseError, "Cannot read the file", "%v. Repair the file, or remove it.", err).In(path, 0)
		return &File{Path: path, Body: &hclsyntax.Body{}, Err: &problem}
	}
	key := readKey{path: path}
	if len(src) > 0 {
		key.first = &src[0]
	}
	return c.read.Get(key, func() *File { return Parse(path, src) })
}

// Text parses content that no file holds, such as that of a generate block.
func (c *Cache) Text(path, text string) *File {
	return c.text.Get([2]string{path, text}, func() *File { return Parse(path, []byte(text)) })
}

// Attributes lists a body's attributes in the order of the source.
func Attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte)
	})
}

// Blocks lists a body's blocks of one type whose labels start with the given ones.
func Blocks(body *hclsyntax.Body, kind string, labels ...string) []*hclsyntax.Block {
	var found []*hclsyntax.Block
	for _, block := range body.Blocks {
		if block.Type == kind && len(block.Labels) >= len(labels) && slices.Equal(block.Labels[:len(labels)], labels) {
			found = append(found, block)
		}
	}
	return found
}

// Label gives a block's first label, or "".
func Label(block *hclsyntax.Block) string {
	if len(block.Labels) == 0 {
		return ""
	}
	return block.Labels[0]
}
