package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
)

const contextLines = 3

// Side is a file before or after a change. The zero Side is a file that does not exist.
type Side struct {
	Path string
	Mode filemode.FileMode
	// Data is the content, or a link's target. A plain rename may leave it out on both sides.
	Data []byte
}

// File is the change to one file.
type File struct {
	Old, New Side
}

// Unified renders the changes in the order of their paths, each path below the directory prefix.
func Unified(files []File, prefix string) (string, error) {
	var patches []File
	for _, file := range files {
		patches = append(patches, file.below(prefix).split()...)
	}
	slices.SortStableFunc(patches, func(a, b File) int {
		// Of two patches to one path, the deletion has no new path, and so comes first.
		return cmp.Or(cmp.Compare(a.path(), b.path()), cmp.Compare(a.New.Path, b.New.Path))
	})
	texts, err := parallel.Try(patches, func(file File) (string, error) {
		hunks, err := file.hunks()
		return file.header() + hunks, err
	})
	return strings.Join(texts, ""), err
}

// path is the file's new path, or the old one if it is deleted.
func (f File) path() string { return cmp.Or(f.New.Path, f.Old.Path) }

func (f File) below(prefix string) File {
	for _, side := range []*Side{&f.Old, &f.New} {
		if side.Path != "" {
			side.Path = path.Join(prefix, side.Path)
		}
	}
	return f
}

// split gives the patches that a change needs: git cannot turn a file into a link with one.
func (f File) split() []File {
	switch {
	case f.Old.Path == f.New.Path && f.Old.Mode == f.New.Mode && bytes.Equal(f.Old.Data, f.New.Data):
		return nil
	case f.Old.Path != "" && f.New.Path != "" && (f.Old.Mode == filemode.Symlink) != (f.New.Mode == filemode.Symlink):
		return []File{{Old: f.Old}, {New: f.New}}
	}
	return []File{f}
}

func (f File) header() string {
	var text strings.Builder
	fmt.Fprintf(&text, "diff --git %s %s\n", quote("a/"+cmp.Or(f.Old.Path, f.New.Path)), quote("b/"+f.path()))
	switch {
	case f.Old.Path == "":
		return text.String() + fmt.Sprintf("new file mode %o\n", uint32(f.New.Mode))
	case f.New.Path == "":
		return text.String() + fmt.Sprintf("deleted file mode %o\n", uint32(f.Old.Mode))
	case f.Old.Mode != f.New.Mode:
		fmt.Fprintf(&text, "old mode %o\nnew mode %o\n", uint32(f.Old.Mode), uint32(f.New.Mode))
	}
	if f.Old.Path != f.New.Path {
		if bytes.Equal(f.Old.Data, f.New.Data) {
			text.WriteString("similarity index 100%\n")
		}
		fmt.Fprintf(&text, "rename from %s\nrename to %s\n", quote(f.Old.Path), quote(f.New.Path))
	}
	return text.String()
}

func (f File) hunks() (string, error) {
	if bytes.Equal(f.Old.Data, f.New.Data) {
		return "", nil
	}
	if f.isBinary() {
		return f.literal(), nil
	}
	before, after := string(f.Old.Data), string(f.New.Data)
	edits := udiff.Lines(before, after)
	slide(before, edits)
	text, err := udiff.ToUnified(label("a/", f.Old.Path), label("b/", f.New.Path), before, edits, contextLines)
	if err != nil {
		return "", fmt.Errorf("comparing the versions of %s: %w", f.path(), err)
	}
	return text, nil
}

// label names a side above the hunks. As in git, a tab marks the end of a name that holds a space.
func label(side, name string) string {
	switch {
	case name == "":
		return "/dev/null"
	case strings.Contains(name, " "):
		return quote(side+name) + "\t"
	}
	return quote(side + name)
}

// quote spells a path as git does by default, so that a header is always one line of ASCII.
func quote(name string) string {
	var text strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			text.Write([]byte{'\\', c})
		case c < ' ' || c > '~':
			fmt.Fprintf(&text, `\%03o`, c)
		default:
			text.WriteByte(c)
		}
	}
	if text.Len() == len(name) {
		return name
	}
	return `"` + text.String() + `"`
}
