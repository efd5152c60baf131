package workcopy

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/engine"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// archive is one instance of an archive_file that packs a directory.
type archive struct {
	address string
	item    *module.Item
	// dir is "" if it is unknown.
	dir      string
	excludes []string
	// skipsLinks says that linked directories are left out.
	skipsLinks bool
}

func (a archive) where() hcl.Range { return a.item.Attr("source_dir").SrcRange }

func (s *Survey) readArchive(in *module.Instance, each module.Each, address string, item *module.Item) {
	text := eval.Text(in.Eval(item.Expr("source_dir"), each))
	if text == "" {
		return
	}
	a := archive{
		address:    address,
		item:       item,
		excludes:   excludesOf(in, each, item),
		skipsLinks: eval.Text(in.Eval(item.Expr("exclude_symlink_directories"), each)) == "true",
	}
	r, affected := s.locate(text, a.where())
	switch {
	case !affected && eval.KnownText(text):
		return
	case !affected:
		s.warnOfPath(text, a.where())
	case !eval.KnownText(text):
		s.read(text, a.where())
	case s.holdsCode(r.path):
		a.dir = r.path
		s.add(r)
		s.addHidden(r, a.packs)
	default:
		// A build may add hidden files that are not there today, such as node_modules/.bin.
		a.dir, r.whole = r.path, true
		s.add(r)
	}
	s.archives = append(s.archives, a)
}

// excludesOf gives the excludes of an archive. Those of a shield count even where the rest is unknown.
func excludesOf(in *module.Instance, each module.Each, item *module.Item) []string {
	excludes := eval.StringsIn(in.Eval(item.Expr("excludes"), each))
	if _, isShield := WithoutExclude(item.Expr("excludes")); isShield {
		excludes = append(excludes, OwnFilesGlob)
	}
	return excludes
}

// packs reports whether a file of the tree would be in the archive.
func (a archive) packs(name string) bool {
	if a.dir == "" || !tree.Within(a.dir, name) {
		return false
	}
	for below := tree.Rel(a.dir, name); below != "."; below = path.Dir(below) {
		if slices.ContainsFunc(a.excludes, func(glob string) bool { return glob == below || matches(glob, below) }) {
			return false
		}
	}
	return true
}

// Packs gives the place of an archive that would hold a file.
func (s *Survey) Packs(name string) (hcl.Range, bool) {
	for _, a := range s.archives {
		if a.packs(name) {
			return a.where(), true
		}
	}
	return hcl.Range{}, false
}

// globsSince is the first version of the archive provider that takes a glob among its excludes.
const globsSince = "2.5.0"

func (s *Survey) archiveFaults(a archive, c Copy) []Fault {
	one := func(remedy, format string, args ...any) []Fault {
		return []Fault{fault(ListsFiles, a.where(), remedy, format, args...)}
	}
	for _, name := range c.Added {
		if a.packs(path.Join(c.Root, name)) {
			return one("Move what is packed into a directory of its own.",
				"%s would pack the unit's %s.", a.address, name)
		}
	}
	if a.skipsLinks && a.dir != "" && slices.ContainsFunc(s.files.Files(a.dir), s.isLinkedDir) {
		return one("Name them in its excludes.",
			"%s leaves out linked directories, and in Terragrunt's copy they are no links.", a.address)
	}
	const cause = "%s would pack the manifests that Terragrunt puts in its copy, and so have a new hash."
	if engine.ProviderBelow(s.unit, s.files, "archive", globsSince) {
		return one("Upgrade the archive provider to "+globsSince+" or later, where excludes may be globs.",
			cause, a.address)
	}
	if slices.Contains(a.excludes, OwnFilesGlob) {
		return nil
	}
	found := one(`Add "`+OwnFilesGlob+`" to its excludes, and apply that.`, cause, a.address)
	// A resource would store its new excludes, and so not plan as before.
	if decl := a.item.Decls[0]; decl.Block.Type == "data" && !decl.File.JSON && len(a.item.Decls) == 1 {
		found[0].Shield = &Shield{File: decl.File.Path, Archive: decl.Block}
	}
	return found
}

func (s *Survey) isLinkedDir(name string) bool { return s.files.Stat(name) == tree.Dir }
