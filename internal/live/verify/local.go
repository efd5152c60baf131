package verify

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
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
	if p.run != nil {
		v.shareUnitState(p)
		return
	}
	name, found := cachedStates(v.Checkout.Tree, p.base, p.base.Dir)
	if len(found) == 0 && p.moved() {
		name, found = cachedStates(v.Checkout.Tree, p.base, p.head.Dir)
	}
	p.cachedStates = found
	if len(found) != 1 {
		return
	}
	// Terragrunt copies a unit's files into its cache, which it names after the unit's directory and its source's root.
	v.base.version.Files[path.Join(p.base.Dir, name)] = found[0]
	if !p.moved() && source.Parse(p.base.Source.Text).Address == source.Parse(p.head.Source.Text).Address {
		v.head.version.Files[path.Join(p.head.Dir, name)] = found[0]
	}
}

// shareMovedFiles puts back, for the base, the ignored files and the state that went along with a directory.
func (v *verifier) shareMovedFiles(p *pair) {
	files := v.Checkout.Tree
	_ = filepath.WalkDir(files.Abs(p.head.Dir), func(abs string, entry fs.DirEntry, err error) error {
		name := files.Join(".", abs)
		if err != nil ||
			entry.IsDir() && (scratch.Omits(name) || name != p.head.Dir && v.head.graph.Unit(name) != nil) {
			return filepath.SkipDir
		}
		former := path.Join(p.formerDir(), tree.Rel(p.head.Dir, name))
		if !entry.IsDir() && (files.Ignored(name) || backend.IsLocalState(name)) &&
			v.base.graph.Tree.Lstat(former) == tree.Missing {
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
	cache := files.Abs(path.Join(dir, tree.TerragruntCache))
	_ = filepath.WalkDir(cache, func(abs string, entry fs.DirEntry, err error) error {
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
