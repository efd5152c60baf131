package git

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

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

// draft builds objects on top of a commit, in memory.
type draft struct {
	storage *memory.Storage
	base    listing
	// dirs holds the directories that differ from the base.
	dirs listing
}

func newDraft(base listing) *draft {
	return &draft{storage: memory.NewStorage(), base: base, dirs: listing{}}
}

// hashedBlob gives an object that has worked out its hash already.
func hashedBlob(data []byte) *plumbing.MemoryObject {
	blob := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	_, _ = blob.Write(data) // It only appends to a slice.
	blob.Hash()
	return blob
}

func (d *draft) encode(value object.Object) (plumbing.Hash, error) {
	encoded := d.storage.NewEncodedObject()
	if err := value.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return d.storage.SetEncodedObject(encoded)
}

// set changes one entry; the zero entry removes it.
func (d *draft) set(name string, to entry) {
	dir, base := splitPath(name)
	if d.dirs[dir] == nil {
		d.dirs[dir] = map[string]entry{}
		maps.Copy(d.dirs[dir], d.base[dir])
	}
	if d.dirs[dir][base] = to; to.mode == filemode.Empty {
		delete(d.dirs[dir], base)
	}
}

// update changes files, writes the trees above them, and gives the root's hash.
func (d *draft) update(files map[string]entry) (plumbing.Hash, error) {
	stale := map[string]bool{".": true}
	for name, file := range files {
		d.set(name, file)
		for dir := path.Dir(name); !stale[dir]; dir = path.Dir(dir) {
			stale[dir] = true
		}
	}
	delete(stale, ".")
	// In reverse order, a directory comes before its parent.
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(stale))) {
		if len(d.dirs[dir]) == 0 {
			d.set(dir, entry{})
			continue
		}
		hash, err := d.tree(dir)
		if err != nil {
			return hash, err
		}
		d.set(dir, entry{filemode.Dir, hash})
	}
	return d.tree(".")
}

func (d *draft) tree(dir string) (plumbing.Hash, error) {
	names, changed := d.dirs[dir]
	if !changed {
		names = d.base[dir]
	}
	entries := make([]object.TreeEntry, 0, len(names))
	for name, file := range names {
		entries = append(entries, object.TreeEntry{Name: name, Mode: file.mode, Hash: file.hash})
	}
	sort.Sort(object.TreeEntrySorter(entries))
	return d.encode(&object.Tree{Entries: entries})
}

// save hands the objects to git as one pack, which appears whole or not at all.
func (d *draft) save(ctx context.Context, repo repository) error {
	var pack bytes.Buffer
	hashes := slices.Collect(maps.Keys(d.storage.Objects))
	plumbing.HashesSort(hashes)
	if _, err := packfile.NewEncoder(&pack, d.storage, false).Encode(hashes, 0); err != nil {
		return err
	}
	_, err := repo.feed(ctx, pack.Bytes(), "index-pack", "--stdin")
	return err
}
