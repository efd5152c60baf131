package git

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/diag"
)

// entry is one name in a git tree.
type entry struct {
	mode filemode.FileMode
	hash plumbing.Hash
}

// listing is a commit's entries, by directory and then by name.
type listing map[string]map[string]entry

func splitPath(name string) (dir, base string) {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i], name[i+1:]
	}
	return ".", name
}

func (l listing) at(name string) entry {
	dir, base := splitPath(name)
	return l[dir][base]
}

func (l listing) mode(name string) filemode.FileMode { return l.at(name).mode }

func requireSHA1(hash string) error {
	if plumbing.IsHash(hash) {
		return nil
	}
	return diag.Errorf("sha256-repository", "SHA-256 repositories are not supported",
		"tfrewire writes only SHA-1 objects. Run it in that repository with --no-commit, and commit the result with git.")
}

func (r repository) list(ctx context.Context, commit string) (listing, error) {
	out, err := r.run(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	files := listing{".": {}}
	for _, record := range records(out) {
		about, name, _ := strings.Cut(record, "\t")
		mode, err := filemode.New(about[:6])
		if err != nil {
			return nil, err
		}
		dir, base := splitPath(name)
		if files[dir] == nil {
			files[dir] = map[string]entry{}
		}
		files[dir][base] = entry{mode, plumbing.NewHash(about[strings.LastIndexByte(about, ' ')+1:])}
	}
	return files, nil
}

// read gives the content of objects, in the order asked.
func (r repository) read(ctx context.Context, hashes []plumbing.Hash) ([][]byte, error) {
	if len(hashes) == 0 {
		return nil, nil
	}
	var input bytes.Buffer
	for _, hash := range hashes {
		input.WriteString(hash.String() + "\n")
	}
	out, err := r.feed(ctx, input.Bytes(), "cat-file", "--batch", "--buffer")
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
