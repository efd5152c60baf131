package git

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Entry is one name in a git tree.
type Entry struct {
	Mode filemode.FileMode
	Hash plumbing.Hash
}

// Listing is a commit's entries, by directory and then by name.
type Listing map[string]map[string]Entry

// SplitPath gives the directory of a path, as a Listing names it, and its last element.
func SplitPath(name string) (dir, base string) {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i], name[i+1:]
	}
	return ".", name
}

// At gives the entry at a path, or the zero Entry.
func (l Listing) At(name string) Entry {
	dir, base := SplitPath(name)
	return l[dir][base]
}

// Mode gives the mode of a path, which is empty where there is nothing.
func (l Listing) Mode(name string) filemode.FileMode { return l.At(name).Mode }

func requireSHA1(hash string) error {
	if plumbing.IsHash(hash) {
		return nil
	}
	return diag.Errorf("sha256-repository", "SHA-256 repositories are not supported",
		"tfrewire writes only SHA-1 objects. Run it in that repository with --no-commit, "+
			"and commit the result with git.")
}

func (r Repository) list(ctx context.Context, commit string) (Listing, error) {
	out, err := r.Run(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	files := Listing{".": {}}
	for _, record := range Records(out) {
		about, name, _ := strings.Cut(record, "\t")
		mode, err := filemode.New(about[:6])
		if err != nil {
			return nil, err
		}
		// The names are copied, or they would keep all of git's output in memory.
		dir, base := SplitPath(name)
		if files[dir] == nil {
			files[strings.Clone(dir)] = map[string]Entry{}
		}
		files[dir][strings.Clone(base)] = Entry{mode, plumbing.NewHash(about[strings.LastIndexByte(about, ' ')+1:])}
	}
	return files, nil
}

// Read gives the content of objects, in the order asked.
func (r Repository) Read(ctx context.Context, hashes []plumbing.Hash) ([][]byte, error) {
	if len(hashes) == 0 {
		return nil, nil
	}
	var input bytes.Buffer
	for _, hash := range hashes {
		input.WriteString(hash.String() + "\n")
	}
	out, err := r.Feed(ctx, input.Bytes(), "cat-file", "--batch", "--buffer")
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(hashes))
	for i, hash := range hashes {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("object %s is missing", hash)
		}
		contents[i], out = rest[:size:size], rest[size+1:]
	}
	return contents, nil
}
