package pinned

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Map knows the local clone of each mapped repository, and the refs that were read from them.
type Map struct {
	clones map[string]*clone

	mu     sync.Mutex
	mounts map[version]*mount
	// aliases leads from a ref to another that names the same commit, so that the two share one new version.
	aliases map[version]version
	// wanted holds the versions that a source named and that are not read yet.
	wanted   map[version]bool
	problems diag.List
}

type clone struct {
	*git.Clone
	name string
}

// version is one ref of one clone.
type version struct {
	clone *clone
	ref   string
}

func (v version) dir() string {
	return tree.Mounts + "/" + v.clone.name + "@" + cmp.Or(strings.ReplaceAll(v.ref, "/", "~"), "HEAD")
}

// mount is a version that was looked for. Its commit is empty if the clone lacks it.
type mount struct {
	version
	commit string
	// dirs marks the directories that it has.
	dirs map[string]bool
}

// ParsePair splits URL=DIR.
func ParsePair(pair string) (url, dir string, err error) {
	cut := strings.LastIndexByte(pair, '=')
	if cut <= 0 || cut == len(pair)-1 {
		return "", "", diag.Errorf("usage", "Invalid source map", "--source-map takes URL=DIR, not %q.", pair)
	}
	return pair[:cut], pair[cut+1:], nil
}

// Open opens the clones that URL=DIR pairs name.
func Open(ctx context.Context, pairs []string) (*Map, error) {
	m := &Map{clones: map[string]*clone{}, mounts: map[version]*mount{}, wanted: map[version]bool{}}
	byDir, names := map[string]*clone{}, map[string]bool{}
	for _, pair := range pairs {
		url, dir, err := ParsePair(pair)
		if err != nil {
			return nil, err
		}
		opened, err := git.OpenClone(ctx, dir)
		if err != nil {
			return nil, err
		}
		repository := ParseSource(url).Repository
		if byDir[opened.CommonDir] == nil {
			name := path.Base(repository)
			for names[name] {
				name += "_"
			}
			byDir[opened.CommonDir], names[name] = &clone{opened, name}, true
		}
		m.clones[repository] = byDir[opened.CommonDir]
	}
	return m, nil
}

// mounted implements graph.Options.Mounted.
func (m *Map) mounted(text string) string {
	source := ParseSource(text)
	v := version{m.clones[source.Repository], source.Ref}
	if v.clone == nil {
		return ""
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, ok := m.aliases[v]; ok {
		v = first
	}
	found, dir := m.mounts[v], path.Join(v.dir(), source.Subdir)
	if found == nil {
		m.wanted[v] = true
	}
	if found == nil || !found.dirs[dir] {
		return ""
	}
	return dir
}

// Load evaluates a repository with the pinned modules that it reaches, through any number of repositories.
func (m *Map) Load(ctx context.Context, files *tree.Tree, options graph.Options) (*graph.Graph, error) {
	if len(m.clones) > 0 {
		m.mounts, m.aliases, m.problems, options.Mounted = map[version]*mount{}, map[version]version{}, nil, m.mounted
	}
	g, err := parallel.Await(ctx, func() (*graph.Graph, error) { return graph.Load(files, options), nil })
	if err != nil {
		return nil, err
	}
	return m.complete(ctx, g)
}

func (m *Map) complete(ctx context.Context, g *graph.Graph) (*graph.Graph, error) {
	for len(m.wanted) > 0 {
		var changes []tree.Change
		for _, v := range slices.SortedFunc(maps.Keys(m.wanted), func(a, b version) int { return cmp.Compare(a.dir(), b.dir()) }) {
			read, err := m.read(ctx, v)
			if err != nil {
				return nil, err
			}
			changes = append(changes, read...)
		}
		m.wanted = map[version]bool{}
		g = g.Reload(g.Tree.With(changes))
	}
	g.Diagnostics = append(g.Diagnostics, m.problems...).Sorted()
	return g, nil
}

// read mounts a version. A ref that the clone lacks leaves its units not inspected.
func (m *Map) read(ctx context.Context, v version) ([]tree.Change, error) {
	commit, err := v.clone.Resolve(ctx, v.ref)
	if err != nil {
		m.mounts[v] = &mount{version: v}
		m.problems = append(m.problems, diag.Warnf("unknown-ref", "A clone lacks a pinned ref", "%s has no ref %q. Fetch it there, tags included.", v.clone.Dir, v.ref))
		return nil, ctx.Err()
	}
	for _, other := range m.all() {
		if other.clone == v.clone && other.commit == commit && other.ref != "" && v.ref != "" {
			m.aliases[v] = other.version
			return nil, nil
		}
	}
	return m.readCommit(ctx, v, commit)
}

func (m *Map) readCommit(ctx context.Context, v version, commit string) ([]tree.Change, error) {
	files, err := v.clone.Files(ctx, commit, mayMatter)
	return m.register(v, commit, files), err
}

// register records a version, and gives its files at their place in the tree.
func (m *Map) register(v version, commit string, files []tree.Change) []tree.Change {
	found := &mount{version: v, commit: commit, dirs: map[string]bool{}}
	placed := make([]tree.Change, len(files))
	for i, file := range files {
		file.Path = v.dir() + "/" + file.Path
		for dir := file.Path; dir != tree.Mounts; dir = path.Dir(dir) {
			found.dirs[dir] = true
		}
		placed[i] = file
	}
	m.mounts[v] = found
	delete(m.aliases, v)
	return placed
}

// mayMatter spares reading the archives and images of a module repository.
func mayMatter(name string) bool {
	return module.IsCode(path.Base(name)) ||
		slices.Contains([]string{"", ".hcl", ".json", ".tfvars", ".tftpl", ".tmpl", ".tpl", ".txt", ".yaml", ".yml"}, path.Ext(name))
}

// at gives the version that a path lies in, or nil.
func (m *Map) at(name string) *mount {
	for _, found := range m.mounts {
		if found.dir() == graph.MountOf(name) {
			return found
		}
	}
	return nil
}

// all lists the versions that were read, by directory.
func (m *Map) all() []*mount {
	mounts := slices.DeleteFunc(slices.Collect(maps.Values(m.mounts)), func(found *mount) bool { return found.commit == "" })
	slices.SortFunc(mounts, func(a, b *mount) int { return cmp.Compare(a.dir(), b.dir()) })
	return mounts
}
