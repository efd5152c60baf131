package adopt

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

const ignoreFile = ".gitignore"

// cachesShow reports whether git would offer to commit the cache of any new unit. Only the repository's own
// files count, since a colleague has other global ones.
func cachesShow(files *tree.Tree, adoptions []*adoption) bool {
	for _, a := range adoptions {
		if slices.ContainsFunc(a.units, func(u newUnit) bool {
			return !ignoresCache(files, u.run.Dir) || u.copy.Cache != "" && !ignoresCache(files, path.Dir(u.copy.Cache))
		}) {
			return true
		}
	}
	return false
}

func ignoresCache(files *tree.Tree, dir string) bool {
	names := strings.Split(path.Join(dir, tree.TerragruntCache, "hash"), "/")
	var patterns []gitignore.Pattern
	for depth := range len(names) - 1 {
		// Most directories have no such file.
		src, _ := files.Read(path.Join(path.Join(names[:depth]...), ignoreFile))
		for line := range strings.Lines(strings.TrimPrefix(string(src), syntax.BOM)) {
			if line = strings.TrimRight(line, " \r\n"); line != "" && !strings.HasPrefix(line, "#") {
				patterns = append(patterns, gitignore.ParsePattern(line, names[:depth]))
			}
		}
	}
	return gitignore.NewMatcher(patterns).Match(names, true)
}

// ignoringCaches gives the repository's .gitignore with one more line. A new one has the line endings of like.
func ignoringCaches(files *tree.Tree, like string) []byte {
	src, _ := files.Read(ignoreFile)
	sample := src
	if !bytes.Contains(src, []byte("\n")) {
		sample, _ = files.Read(like)
	}
	newline := edit.Newline(sample)
	text := string(src)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	return []byte(text + tree.TerragruntCache + "/" + newline)
}
