package unit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

var shellExpansion = regexp.MustCompile("\\$\\{[^}]*\\}|\\$\\([^)]*\\)|\\$\\w+|`[^`]*`")

// wildcards puts a * for each part of a path that is not known offline.
func wildcards(name string) string {
	known, _ := eval.Split(name)
	return shellExpansion.ReplaceAllString(strings.Join(known, "*"), "*")
}

// matching lists the files of the repository that a pattern names, from any of the directories. A * matches within
// one name.
func (u *Unit) matching(pattern string, dirs ...string) []string {
	files := u.loader.Tree
	var found []string
	for _, dir := range dirs {
		if whole := files.Join(dir, pattern); dir != "" && !tree.Outside(whole) {
			found = append(found, glob(files, ".", strings.Split(whole, "/"))...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func glob(files *tree.Tree, at string, names []string) []string {
	if len(names) == 0 {
		if files.Stat(at) == tree.File {
			return []string{at}
		}
		return nil
	}
	var found []string
	for _, entry := range files.List(at) {
		matches, _ := path.Match(names[0], entry.Name)
		if (matches || names[0] == entry.Name) && !tree.IsCache(entry.Name) {
			found = append(found, glob(files, path.Join(at, entry.Name), names[1:])...)
		}
	}
	return found
}

// texts reads the files that can be read.
func (u *Unit) texts(files []string) []string {
	var texts []string
	for _, file := range files {
		if src, err := u.loader.Tree.Read(file); err == nil {
			texts = append(texts, string(src))
		}
	}
	return texts
}
