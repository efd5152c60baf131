package tree

import (
	"path"
	"path/filepath"
	"strings"
)

// IsAbs reports whether a path from a configuration is absolute on this system or on Unix.
func IsAbs(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

// Outside reports whether a path of the tree leaves the root.
func Outside(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

// Within reports whether name is dir or lies below it.
func Within(dir, name string) bool {
	if dir == "." {
		return !Outside(name)
	}
	return strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/')
}

// Rel gives the way from dir to name, both paths of the tree, with forward slashes.
func Rel(dir, name string) string {
	rel, err := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(name))
	if err != nil {
		return name
	}
	return filepath.ToSlash(rel)
}

// Translate replaces the longest start of a name that is a key of dirs.
func Translate(dirs map[string]string, name string) string {
	if len(dirs) == 0 {
		return name
	}
	for dir := name; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if to, ok := dirs[dir]; ok && strings.HasPrefix(name, dir) {
			return to + name[len(dir):]
		}
	}
	return name
}
