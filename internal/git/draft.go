package git

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/tfrewire/tfrewire/internal/parallel"
)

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

// hashed encodes a tree or a commit, and works out its hash.
func hashed(value object.Object) (*plumbing.MemoryObject, error) {
	encoded := &plumbing.MemoryObject{}
	err := value.Encode(encoded)
	encoded.Hash()
	return encoded, err
}

func (d *draft) encode(value object.Object) (plumbing.Hash, error) {
	encoded, err := hashed(value)
	if err != nil {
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
	stale, byDepth := map[string]bool{".": true}, map[int][]string{}
	for name, file := range files {
		d.set(name, file)
		for dir, _ := splitPath(name); !stale[dir]; dir, _ = splitPath(dir) {
			depth := strings.Count(dir, "/")
			stale[dir], byDepth[depth] = true, append(byDepth[depth], dir)
		}
	}
	for depth := len(byDepth) - 1; depth >= 0; depth-- {
		if err := d.writeTrees(byDepth[depth]); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	return d.encode(d.tree("."))
}

// writeTrees enters directories of one depth in their parents, and drops the empty ones.
func (d *draft) writeTrees(dirs []string) error {
	trees, err := parallel.Try(dirs, func(dir string) (*plumbing.MemoryObject, error) { return hashed(d.tree(dir)) })
	if err != nil {
		return err
	}
	for i, dir := range dirs {
		if len(d.dirs[dir]) == 0 {
			d.set(dir, entry{})
			continue
		}
		hash, err := d.storage.SetEncodedObject(trees[i])
		if err != nil {
			return err
		}
		d.set(dir, entry{filemode.Dir, hash})
	}
	return nil
}

func (d *draft) tree(dir string) *object.Tree {
	names, changed := d.dirs[dir]
	if !changed {
		names = d.base[dir]
	}
	entries := make([]object.TreeEntry, 0, len(names))
	for name, file := range names {
		entries = append(entries, object.TreeEntry{Name: name, Mode: file.mode, Hash: file.hash})
	}
	sort.Sort(object.TreeEntrySorter(entries))
	return &object.Tree{Entries: entries}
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
