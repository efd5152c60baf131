package clones

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// Version is one ref of one clone. The empty ref is the default branch.
type Version struct {
	Clone *Clone
	Ref   string
	// Published is the version that a registry's source asks for. Such a source has no ref, and cannot be given one.
	Published string
}

// Dir is where the version's files are in the graph's tree.
func (v Version) Dir() string {
	if v.Published != "" {
		return tree.Mounts + "/" + v.Clone.name + "@registry~" + strings.ReplaceAll(v.Published, "/", "~")
	}
	return tree.Mounts + "/" + v.Clone.name + "@" + cmp.Or(strings.ReplaceAll(v.Ref, "/", "~"), "HEAD")
}

// resolve gives the version's commit. A registry publishes the tag v1.2.0, or the tag 1.2.0, as 1.2.0.
func (v Version) resolve(ctx context.Context) (string, error) {
	if v.Published == "" {
		return v.Clone.Resolve(ctx, v.Ref)
	}
	number := strings.TrimPrefix(v.Published, "v")
	if commit, err := v.Clone.Resolve(ctx, "v"+number); err == nil {
		return commit, nil
	}
	return v.Clone.Resolve(ctx, number)
}

// Mount is a version that was looked for.
type Mount struct {
	Version
	// Commit is empty if the clone lacks the ref.
	Commit string
	// dirs marks the directories that it has.
	dirs map[string]bool
}

// mounts is the versions that one evaluation has asked for.
type mounts struct {
	clones *Map

	// mu guards wanted, since units are evaluated in parallel.
	mu        sync.Mutex
	byVersion map[Version]*Mount
	// aliases leads from a ref to another that names the same commit, so that the two share one new version.
	aliases map[Version]Version
	// wanted holds the versions that a source named and that are not read yet.
	wanted   map[Version]bool
	problems diag.List
}

func newMounts(clones *Map) *mounts {
	return &mounts{
		clones:    clones,
		byVersion: map[Version]*Mount{},
		aliases:   map[Version]Version{},
		wanted:    map[Version]bool{},
	}
}

func (m *mounts) clone() *mounts {
	next := newMounts(m.clones)
	maps.Copy(next.byVersion, m.byVersion)
	maps.Copy(next.aliases, m.aliases)
	next.problems = slices.Clone(m.problems)
	return next
}

// install has an evaluation look for remote modules among these mounts.
func (m *mounts) install(options graph.Options) graph.Options {
	if len(m.clones.byRepository) > 0 {
		options.Mounted = m.dirOf
	}
	return options
}

// dirOf gives the directory at which a source can be read, or "". It notes a version that has yet to be read.
func (m *mounts) dirOf(text string) string {
	parsed := source.Parse(text)
	clone := m.clones.byRepository[parsed.Repository()]
	if clone == nil {
		return ""
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	version := m.canonical(Version{Clone: clone, Ref: parsed.Ref, Published: parsed.Version()})
	mount := m.byVersion[version]
	if mount == nil {
		m.wanted[version] = true
		return ""
	}
	dir := path.Join(version.Dir(), parsed.Dir())
	if !mount.dirs[dir] {
		return ""
	}
	return dir
}

func (m *mounts) canonical(version Version) Version {
	if first, ok := m.aliases[version]; ok {
		return first
	}
	return version
}

// readWanted mounts the wanted versions, and gives their files.
func (m *mounts) readWanted(ctx context.Context) ([]tree.Change, error) {
	wanted := slices.SortedFunc(maps.Keys(m.wanted), func(a, b Version) int { return cmp.Compare(a.Dir(), b.Dir()) })
	clear(m.wanted)
	var all []tree.Change
	for _, version := range wanted {
		files, err := m.read(ctx, version)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

// read mounts a version. A ref that the clone lacks leaves its units not inspected.
func (m *mounts) read(ctx context.Context, version Version) ([]tree.Change, error) {
	commit, err := version.resolve(ctx)
	if err != nil {
		m.byVersion[version] = &Mount{Version: version}
		m.problems = append(m.problems, diag.Warnf("unknown-ref", "A clone lacks a pinned ref",
			"%s has no ref %q. Fetch it there, tags included.", version.Clone.Dir, cmp.Or(version.Ref, version.Published)))
		return nil, ctx.Err()
	}
	// ?ref=v1 and ?ref=v1.0.0 may be one commit. A source with no ref stays apart, since it cannot be given a new one.
	for _, other := range m.all() {
		if other.Clone == version.Clone && other.Commit == commit && other.Ref != "" && version.Ref != "" {
			m.aliases[version] = other.Version
			return nil, nil
		}
	}
	return m.readCommit(ctx, version, commit)
}

func (m *mounts) readCommit(ctx context.Context, version Version, commit string) ([]tree.Change, error) {
	files, err := version.Clone.Files(ctx, commit, mayMatter)
	if err != nil {
		return nil, err
	}
	return m.add(version, commit, files), nil
}

// add records a version, and gives its files at their place in the tree.
func (m *mounts) add(version Version, commit string, files []tree.Change) []tree.Change {
	mount := &Mount{Version: version, Commit: commit, dirs: map[string]bool{}}
	placed := make([]tree.Change, len(files))
	for i, file := range files {
		file.Path = version.Dir() + "/" + file.Path
		for dir := file.Path; dir != tree.Mounts; dir = path.Dir(dir) {
			mount.dirs[dir] = true
		}
		placed[i] = file
	}
	m.byVersion[version] = mount
	delete(m.aliases, version)
	return placed
}

// dataExtensions are those of the files that a module is likely to read.
var dataExtensions = []string{"", ".hcl", ".json", ".tfvars", ".tftpl", ".tmpl", ".tpl", ".txt", ".yaml", ".yml"}

// mayMatter spares reading the archives and images of a module repository.
func mayMatter(name string) bool {
	return syntax.IsTerraform(path.Base(name)) || slices.Contains(dataExtensions, path.Ext(name))
}

// all lists the versions that were found, by directory.
func (m *mounts) all() []*Mount {
	var found []*Mount
	for _, mount := range m.byVersion {
		if mount.Commit != "" {
			found = append(found, mount)
		}
	}
	slices.SortFunc(found, func(a, b *Mount) int { return cmp.Compare(a.Dir(), b.Dir()) })
	return found
}
