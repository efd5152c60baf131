package verify

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/scratch"
	"github.com/tfrewire/tfrewire/internal/tree"
)

const severalStates = "the unit's .terragrunt-cache holds several states. Give it a backend outside the cache."

// shareLocalFiles gives each side of a unit the files outside git that a plain copy would hide from it.
func (v *verifier) shareLocalFiles(p *pair) {
	if !p.complete() {
		return
	}
	if p.moved() {
		v.shareMovedFiles(p)
	}
	name, found := cachedStates(v.Checkout.Tree, p.base, p.base.Dir)
	if len(found) == 0 && p.moved() {
		name, found = cachedStates(v.Checkout.Tree, p.base, p.head.Dir)
	}
	if p.cachedStates = found; len(found) != 1 {
		return
	}
	// Terragrunt copies a unit's files into its cache, which it names after the unit's directory and its source's root.
	v.base.version.Files[path.Join(p.base.Dir, name)] = found[0]
	if !p.moved() && sourceRoot(p.base) == sourceRoot(p.head) {
		v.head.version.Files[path.Join(p.head.Dir, name)] = found[0]
	}
}

// shareMovedFiles puts back, for the base, the ignored files and the state that went along with a directory.
func (v *verifier) shareMovedFiles(p *pair) {
	files := v.Checkout.Tree
	_ = filepath.WalkDir(files.Abs(p.head.Dir), func(abs string, entry fs.DirEntry, err error) error {
		name := files.Join(".", abs)
		if err != nil || entry.IsDir() && (scratch.Omits(name) || name != p.head.Dir && v.head.graph.Unit(name) != nil) {
			return filepath.SkipDir
		}
		former := path.Join(p.base.Dir, tree.Rel(p.head.Dir, name))
		if !entry.IsDir() && (files.Ignored(name) || backend.IsLocalState(name)) && v.base.graph.Tree.Lstat(former) == tree.Missing {
			v.base.version.Files[former] = abs
		}
		return nil
	})
}

// cachedStates finds, in the .terragrunt-cache of dir, the states of a unit whose local backend has a relative path.
func cachedStates(files *tree.Tree, u *graph.Unit, dir string) (name string, found []string) {
	name = path.Clean(cmp.Or(eval.Text(eval.Field(u.Backend.Settings, "path")), backend.LocalFile))
	if u.Backend.Type != "local" || !filepath.IsLocal(name) {
		return name, nil
	}
	_ = filepath.WalkDir(files.Abs(path.Join(dir, tree.TerragruntCache)), func(abs string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == tree.TerraformCache {
			return filepath.SkipDir
		}
		if strings.HasSuffix(filepath.ToSlash(abs), "/"+name) {
			if info, err := os.Stat(abs); err == nil && info.Size() > 0 {
				found = append(found, abs)
			}
		}
		return nil
	})
	return name, found
}

func sourceRoot(u *graph.Unit) string {
	source, _, _ := strings.Cut(u.Source.Text, "?")
	if i := strings.LastIndex(source, "//"); i > 0 && source[i-1] != ':' {
		return source[:i]
	}
	return source
}
