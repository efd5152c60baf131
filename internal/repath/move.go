package repath

import (
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Move is a renaming of directories inside one environment.
type Move struct {
	// Before and After are the tree without and with the renames, and with no repair.
	Before, After *tree.Tree
	Environment   string
	// Regions names the directories, just below the environment, that things move into.
	Regions []string
	// Paths gives the new path of a directory, or of a file that stays behind. The longest match wins.
	Paths map[string]string
	// States holds the paths of local states, which this checkout may lack.
	States map[string]bool
	// Ignores reports whether git would ignore a file, whether or not it exists in this checkout.
	Ignores func(name string) bool

	meanings memo.Map[[2]string, bool]
}

// Path gives the new place of a path of the tree.
func (m *Move) Path(name string) string {
	if !tree.Within(m.Environment, name) {
		return name
	}
	for dir := name; dir != m.Environment && dir != "."; dir = path.Dir(dir) {
		if to, ok := m.Paths[dir]; ok {
			return to + name[len(dir):]
		}
	}
	return name
}

// Moves reports whether a path changes.
func (m *Move) Moves(name string) bool { return m.Path(name) != name }

// regionOf gives the directory just below the environment that a moved path goes into.
func (m *Move) regionOf(name string) string {
	region, _, _ := strings.Cut(tree.Rel(m.Environment, m.Path(name)), "/")
	return region
}

// mayExist tells a path from text that only looks like one.
func (m *Move) mayExist(name string) bool {
	_, listed := m.Paths[name]
	return listed || m.States[name] || m.Before.Lstat(name) != tree.Missing
}

// inGit reports whether Terragrunt can find the repository's root, for which it asks git.
func (m *Move) inGit() bool { return m.Before.Lstat(".git") != tree.Missing }

func (m *Move) root() string { return m.Before.Abs(".") }

// follow rewrites the absolute paths in a value to where they will lead.
func (m *Move) follow(value cty.Value) cty.Value {
	followed, _ := cty.Transform(value, func(_ cty.Path, element cty.Value) (cty.Value, error) {
		text, _ := eval.String(element)
		if !strings.Contains(text, m.root()) {
			return element, nil
		}
		tokens := Matcher{move: m}.tokens(text)
		for i := 1; i < len(tokens); i += 2 {
			if name := m.Before.Join(".", tokens[i]); m.Moves(name) || !m.walkable(".", tokens[i]) {
				tokens[i] = m.Before.Abs(m.Path(name))
			}
		}
		return cty.StringVal(strings.Join(tokens, "")), nil
	})
	return followed
}

// walkable reports whether the system could follow a path after the move: it cannot climb out of a directory that is gone.
func (m *Move) walkable(base, text string) bool {
	for at := 0; ; at += len("/..") {
		i := strings.Index(text[at:], "/..")
		if i < 0 {
			return true
		}
		if at += i; m.Moves(m.Before.Join(base, text[:at])) {
			return false
		}
	}
}

// grewByRegion reports whether now is was with a region put in, as a path of a moved unit is.
func (m *Move) grewByRegion(was, now string) bool {
	for _, region := range m.Regions {
		for _, name := range []string{region, strings.ReplaceAll(region, "-", "_")} {
			for at := 0; at+len(name) < len(now); at++ {
				if strings.HasPrefix(now[at:], name) && now[:at]+now[at+len(name)+1:] == was {
					return true
				}
			}
		}
	}
	return false
}
