package deliver

import (
	"context"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// objectBuilder builds objects on top of a commit, in memory.
type objectBuilder struct {
	storage *memory.Storage
	base    git.Listing
	// dirs holds the directories that differ from the base.
	dirs git.Listing
}

func newObjectBuilder(base git.Listing) *objectBuilder {
	return &objectBuilder{storage: memory.NewStorage(), base: base, dirs: git.Listing{}}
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

func (b *objectBuilder) encode(value object.Object) (plumbing.Hash, error) {
	encoded, err := hashed(value)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return b.storage.SetEncodedObject(encoded)
}

// set changes one entry; the zero entry removes it.
func (b *objectBuilder) set(name string, to git.Entry) {
	dir, base := git.SplitPath(name)
	if b.dirs[dir] == nil {
		b.dirs[dir] = map[string]git.Entry{}
		maps.Copy(b.dirs[dir], b.base[dir])
	}
	b.dirs[dir][base] = to
	if to.Mode == filemode.Empty {
		delete(b.dirs[dir], base)
	}
}

// update changes files, writes the trees above them, and gives the root's hash.
func (b *objectBuilder) update(files map[string]git.Entry) (plumbing.Hash, error) {
	stale, byDepth := map[string]bool{".": true}, map[int][]string{}
	for name, file := range files {
		b.set(name, file)
		for dir, _ := git.SplitPath(name); !stale[dir]; dir, _ = git.SplitPath(dir) {
			depth := strings.Count(dir, "/")
			stale[dir] = true
			byDepth[depth] = append(byDepth[depth], dir)
		}
	}
	for depth := len(byDepth) - 1; depth >= 0; depth-- {
		if err := b.writeTrees(byDepth[depth]); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	return b.encode(b.tree("."))
}

// writeTrees enters directories of one depth in their parents, and drops the empty ones.
func (b *objectBuilder) writeTrees(dirs []string) error {
	trees, err := parallel.Try(dirs, func(dir string) (*plumbing.MemoryObject, error) { return hashed(b.tree(dir)) })
	if err != nil {
		return err
	}
	for i, dir := range dirs {
		if len(b.dirs[dir]) == 0 {
			b.set(dir, git.Entry{})
			continue
		}
		hash, err := b.storage.SetEncodedObject(trees[i])
		if err != nil {
			return err
		}
		b.set(dir, git.Entry{Mode: filemode.Dir, Hash: hash})
	}
	return nil
}

func (b *objectBuilder) tree(dir string) *object.Tree {
	names, changed := b.dirs[dir]
	if !changed {
		names = b.base[dir]
	}
	entries := make([]object.TreeEntry, 0, len(names))
	for name, file := range names {
		entries = append(entries, object.TreeEntry{Name: name, Mode: file.Mode, Hash: file.Hash})
	}
	sort.Sort(object.TreeEntrySorter(entries))
	return &object.Tree{Entries: entries}
}

// save hands the objects to git as one pack, which appears whole or not at all.
func (b *objectBuilder) save(ctx context.Context, repo git.Repository) error {
	hashes := slices.Collect(maps.Keys(b.storage.Objects))
	plumbing.HashesSort(hashes)
	objects := make([]plumbing.EncodedObject, len(hashes))
	for i, hash := range hashes {
		objects[i] = b.storage.Objects[hash]
	}
	pack, err := encodePack(objects)
	if err != nil {
		return err
	}
	_, err = repo.Feed(ctx, pack, "index-pack", "--stdin")
	return err
}
