package git

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Clone is a local repository that modules are pinned to. Only its objects and refs are used, never
// its work tree or index, so it may be dirty, bare, or the repository that is being converted.
type Clone struct {
	// Dir is the absolute path of the directory that was opened.
	Dir string
	// CommonDir is the same for every work tree of one repository.
	CommonDir string
}

// Repo runs git in the clone.
func (c *Clone) Repo() Repository { return Repository{Dir: c.Dir} }

// OpenClone opens the repository whose top is dir.
func OpenClone(ctx context.Context, dir string) (*Clone, error) {
	abs, err := realDir(dir)
	if err != nil {
		return nil, err
	}
	// The ceiling keeps a plain directory from passing for the repository around it.
	out, err := Repository{Dir: abs}.With("GIT_CEILING_DIRECTORIES="+filepath.Dir(abs)).Run(ctx, "rev-parse",
		"--git-common-dir")
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), diag.Errorf("not-a-repository", "Not a git repository",
			"%s must be the top of a clone, so that modules can be read at their pinned refs.\n\n%v", dir, err))
	}
	if !filepath.IsAbs(out) {
		out = filepath.Join(abs, out)
	}
	return &Clone{Dir: abs, CommonDir: filepath.Clean(out)}, nil
}

// Resolve gives the commit that a source's ref names: a tag, a branch or a hash. Terraform gets
// origin's branch, so that wins over a local one. An empty ref is the default branch.
func (c *Clone) Resolve(ctx context.Context, ref string) (string, error) {
	candidates := []string{Tags + ref, "refs/remotes/origin/" + ref, Heads + ref, ref}
	if ref == "" {
		candidates = []string{"refs/remotes/origin/HEAD", "HEAD"}
	} else if plumbing.ReferenceName(Heads+ref).Validate() != nil {
		// "v1^" and "@{1}" mean something to git here, and nothing to Terraform.
		candidates = nil
	}
	for _, candidate := range candidates {
		if hash, err := c.Repo().Peek(ctx, candidate+"^{commit}"); err != nil {
			return "", err
		} else if hash != "" {
			return hash, requireSHA1(hash)
		}
	}
	return "", diag.Errorf("unknown-ref", "The pinned ref is not in the clone",
		"%s has no tag, branch or commit %q. Run `git fetch --tags` there; a shallow clone needs --unshallow too.",
		c.Dir, ref)
}

// Files gives the files and links of a commit whose paths keep accepts, in order of path.
func (c *Clone) Files(ctx context.Context, commit string, keep func(name string) bool) ([]tree.Change, error) {
	all, err := c.Repo().list(ctx, commit)
	if err != nil {
		return nil, c.unreadable(ctx, commit, err)
	}
	var names []string
	for dir, entries := range all {
		for base, file := range entries {
			if name := path.Join(dir, base); file.Mode.IsFile() && CheckPath(name) == nil && keep(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	hashes := make([]plumbing.Hash, len(names))
	for i, name := range names {
		hashes[i] = all.At(name).Hash
	}
	contents, err := c.Repo().Read(ctx, hashes)
	if err != nil {
		return nil, c.unreadable(ctx, commit, err)
	}
	files := make([]tree.Change, len(names))
	for i, name := range names {
		files[i] = tree.Change{Path: name, Data: contents[i]}
		if all.Mode(name) == filemode.Symlink {
			files[i] = tree.Change{Path: name, Link: string(contents[i])}
		}
	}
	return files, nil
}

func (c *Clone) unreadable(ctx context.Context, commit string, err error) error {
	return cmp.Or[error](ctx.Err(), diag.Errorf("incomplete-clone", "The clone lacks files of the pinned commit",
		"%v\n\ntfrewire never fetches. If %s is a partial clone, check out %.12s there once, or use a full clone.",
		err, c.Dir, commit))
}

// CommitInfo is what a commit says about itself.
type CommitInfo struct {
	Message string
	Parents []string
}

// Commit reads the commit with this hash.
func (c *Clone) Commit(ctx context.Context, hash string) (CommitInfo, error) {
	commit, err := c.Decode(ctx, hash)
	if err != nil {
		return CommitInfo{}, err
	}
	info := CommitInfo{Message: commit.Message}
	for _, parent := range commit.ParentHashes {
		info.Parents = append(info.Parents, parent.String())
	}
	return info, nil
}

// Decode reads the commit with this hash, as go-git holds one.
func (c *Clone) Decode(ctx context.Context, hash string) (*object.Commit, error) {
	data, err := c.Repo().Feed(ctx, nil, "cat-file", "commit", "--end-of-options", hash)
	if err != nil {
		return nil, err
	}
	encoded, commit := &plumbing.MemoryObject{}, &object.Commit{}
	encoded.SetType(plumbing.CommitObject)
	if _, err := encoded.Write(data); err != nil {
		return nil, err
	}
	return commit, commit.Decode(encoded)
}

// RemoteURLs lists the addresses of the clone's remotes, each once.
func (c *Clone) RemoteURLs(ctx context.Context) ([]string, error) {
	out, err := c.Repo().Run(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(push)?url$`)
	if err != nil && !AnsweredNo(err) {
		return nil, err
	}
	urls := map[string]bool{}
	for _, record := range Records(out) {
		_, url, _ := strings.Cut(record, "\n")
		urls[url] = true
	}
	return slices.Sorted(maps.Keys(urls)), nil
}
