package syntax

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// ParseError is the code of a message about a file that cannot be read or parsed.
const ParseError = "parse-error"

// Locked is the code of a message about a file that git-crypt has not decrypted.
const Locked = "locked-file"

// CheckUnlocked gives an error for the content of a file that git-crypt has not decrypted, and otherwise nil.
func CheckUnlocked(path string, src []byte) *diag.Diagnostic {
	if !bytes.HasPrefix(src, []byte("\x00GITCRYPT\x00")) {
		return nil
	}
	problem := diag.Errorf(Locked, "The file is encrypted by git-crypt",
		"To have it read, unlock it with git-crypt unlock.").In(path, 1)
	return &problem
}

// File is HCL that was read.
type File struct {
	Path string
	Src  []byte
	JSON bool
	// Err is the first error, or nil.
	Err *diag.Diagnostic

	// skimmed lists the types of the top-level blocks of a file that is parsed only on demand, and is otherwise nil.
	skimmed []string
	// earlier is another version of the file, or nil. The two trees share the blocks before the first difference.
	earlier *File
	parsed  sync.Once
	body    *hclsyntax.Body
	indexed sync.Once
	refs    []*Ref
	grouped sync.Once
	byName  map[[2]string][]*Ref
}

// Parse reads src as JSON when the path ends in .json, and as native syntax otherwise.
func Parse(path string, src []byte) *File {
	file := &File{Path: path, Src: src, JSON: strings.HasSuffix(path, ".json")}
	file.Err = cmp.Or(CheckUnlocked(path, src), CheckLimits(path, src))
	if file.Err != nil {
		return file
	}
	if !file.JSON {
		file.skimmed = skim(src)
		if file.skimmed != nil {
			return file
		}
	}
	if problems := file.parse(); problems.HasErrors() {
		first := diag.FromHCL(ParseError, problems[0])
		file.Err = &first
	}
	return file
}

func (f *File) parse() (problems hcl.Diagnostics) {
	if f.JSON {
		f.body, problems = parseJSON(f.Path, f.Src)
		return problems
	}
	parsed, problems := hclsyntax.ParseConfig(f.Src, f.Path, hcl.InitialPos)
	f.body, _ = parsed.Body.(*hclsyntax.Body)
	return problems
}

// Body is never nil: a broken file keeps what the parser recovered. Blocks is cheaper where it serves.
func (f *File) Body() *hclsyntax.Body {
	f.parsed.Do(func() {
		if f.skimmed != nil {
			f.body = build(f.Path, f.Src, f.unchangedBlocks())
		}
		f.earlier = nil
		if f.skimmed != nil && f.body == nil {
			_ = f.parse()
		}
		if f.body == nil {
			f.body = &hclsyntax.Body{}
		}
	})
	return f.body
}

// unchangedBlocks gives the top-level blocks of the earlier version that end before the first byte that differs.
func (f *File) unchangedBlocks() hclsyntax.Blocks {
	if f.earlier == nil || f.earlier.Err != nil {
		return nil
	}
	same := 0
	for same < min(len(f.Src), len(f.earlier.Src)) && f.Src[same] == f.earlier.Src[same] {
		same++
	}
	blocks := f.earlier.Body().Blocks
	for len(blocks) > 0 && blocks[len(blocks)-1].CloseBraceRange.End.Byte > same {
		blocks = blocks[:len(blocks)-1]
	}
	return blocks
}

// MayHold reports whether the file can have a top-level block of this type, without parsing it.
func (f *File) MayHold(kind string) bool { return f.skimmed == nil || slices.Contains(f.skimmed, kind) }

// MayMention reports whether the file can have a reference or a label with all of these names, without parsing it.
func (f *File) MayMention(names ...string) bool {
	return f.JSON || !slices.ContainsFunc(names, func(name string) bool { return !bytes.Contains(f.Src, []byte(name)) })
}

// Blocks lists the top-level blocks of one type whose labels start with the given ones.
func (f *File) Blocks(kind string, labels ...string) []*hclsyntax.Block {
	if !f.MayHold(kind) || f.skimmed != nil && !f.MayMention(labels...) {
		return nil
	}
	return Blocks(f.Body(), kind, labels...)
}

// Local gives the definition of a local, or nil.
func (f *File) Local(name string) *hclsyntax.Attribute {
	for _, block := range f.Body().Blocks {
		if block.Type == "locals" && block.Body.Attributes[name] != nil {
			return block.Body.Attributes[name]
		}
	}
	return nil
}

// Renamed gives the same code under another path. Its ranges keep the old one.
func (f *File) Renamed(path string) *File {
	return &File{Path: path, Src: f.Src, JSON: f.JSON, Err: f.Err, body: f.Body()}
}

// Text gives the source of a range.
func (f *File) Text(where hcl.Range) string { return string(where.SliceBytes(f.Src)) }

// Attributes lists a body's attributes in the order of the source.
func Attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	all := make([]*hclsyntax.Attribute, 0, len(body.Attributes))
	for _, attr := range body.Attributes {
		all = append(all, attr)
	}
	slices.SortFunc(all, func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte)
	})
	return all
}

// LastAttribute gives the last of a body's attributes, or nil.
func LastAttribute(body *hclsyntax.Body) *hclsyntax.Attribute {
	if all := Attributes(body); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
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
