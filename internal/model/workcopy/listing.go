package workcopy

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// ownFiles are the files that Terragrunt keeps in a copy. The manifests are in every directory.
var ownFiles = []string{
	".terragrunt-source-manifest", ".terragrunt-module-manifest", ".terragrunt-source-version",
	".terragrunt-init-required",
}

// listing is one evaluation of a call of fileset.
type listing struct {
	site
	file *module.File
	// dir is where the search starts, or "" if that is unknown. glob starts there, and has * for what is unknown.
	dir, glob string
}

func (s *Survey) list(dir, pattern string, file *module.File, at site) {
	known, _ := eval.Split(pattern)
	base, glob := doublestar.SplitPattern(strings.Join(known, "*"))
	l := listing{site: at, file: file, glob: glob}
	text := path.Join(dir, base)
	r, affected := s.locate(text, at.node.Range())
	switch {
	case affected:
		s.add(r)
		if eval.KnownText(text) {
			l.dir = r.path
		} else {
			glob = "**/" + glob
		}
		s.addHidden(r, func(name string) bool { return matches(glob, tree.Rel(r.path, name)) })
	case eval.KnownText(text):
		return
	default:
		s.warnOfPath(text, at.node.Range())
	}
	s.listings = append(s.listings, l)
}

func (l listing) faults(c Copy) []Fault {
	call := l.node.(*hclsyntax.FunctionCallExpr)
	const remedy = "Narrow the pattern to the files that are meant."
	// An archive had better exclude whatever Terragrunt adds.
	if syntax.Label(l.block()) == "archive_file" && l.attribute() == "excludes" {
		return nil
	}
	holdsRoot := l.dir != "" && tree.Within(l.dir, c.Root)
	for _, name := range c.Added {
		if holdsRoot && matches(l.glob, tree.Rel(l.dir, path.Join(c.Root, name))) {
			return []Fault{fault(ListsFiles, call.Range(), remedy, "This fileset would find the unit's %s.", name)}
		}
	}
	lastName := l.glob[strings.LastIndex(l.glob, "/")+1:]
	findsOwn := slices.ContainsFunc(ownFiles, func(name string) bool {
		return matches(lastName, name) || matches(l.glob, name) || matches(l.glob, "any/"+name)
	})
	// A plain run of fileset(path.module, "**/*.yaml") would find the copies that Terragrunt has left in the root.
	findsCache := l.dir != "" && tree.Within(l.dir, c.Unit) && strings.HasPrefix(l.glob, "**")
	if !findsOwn && !findsCache || l.filtered() {
		return nil
	}
	found := fault(ListsFiles, call.Range(), remedy,
		"This fileset would find Terragrunt's own files, whose names start with .terragrunt-.")
	if !l.file.JSON {
		found.Shield = &Shield{File: l.file.Path, Call: call, Iterated: l.iterated()}
	}
	return []Fault{found}
}

// filtered reports whether the call is that of a for expression which leaves Terragrunt's files out.
func (l listing) filtered() bool {
	loop, ok := l.parents[len(l.parents)-1].(*hclsyntax.ForExpr)
	return ok && loop.CondExpr != nil && strings.Contains(l.file.Text(loop.CondExpr.Range()), ".terragrunt-")
}

// iterated reports whether the set is only gone through, so that the type of an empty one cannot matter.
func (l listing) iterated() bool {
	switch parent := l.parents[len(l.parents)-1].(type) {
	case *hclsyntax.ForExpr:
		return true
	case *hclsyntax.Attribute:
		return parent.Name == "for_each"
	}
	return false
}
