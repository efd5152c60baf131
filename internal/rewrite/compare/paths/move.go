package paths

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Move is a renaming of files and directories. It is safe for concurrent use, once its fields are set.
type Move struct {
	// Before and After are the tree without and with the renames, and with no repair.
	Before, After *tree.Tree
	// Paths gives the new path of a directory, or of a file that stays behind. The longest match wins.
	Paths map[string]string
	// States holds the paths of local states, which this checkout may lack.
	States map[string]bool
	// VarFiles holds the var files that units name, which this checkout may lack too.
	VarFiles map[string]bool
	// Needs lists what Terragrunt must copy with the module of a source, by the directory of that.
	Needs map[string][]string
	// Ignores reports whether git would ignore a file, whether or not it exists in this checkout.
	Ignores func(name string) bool

	// Hint is nil for most moves.
	Hint *RegionHint

	meanings memo.Map[question, bool]
}

// RegionHint says that a move does nothing but put a directory between an environment and its units. Repairs can
// then name the region instead of each unit, and a path to a unit of unknown name is taken to go there too:
//
//	config_path = "../${get_env("PRODUCER")}"
type RegionHint struct {
	Environment string
	// Regions are the directories that units go into, in order. There is at least one.
	Regions []string
}

// Still is the move of nothing.
func Still(files *tree.Tree) *Move {
	return &Move{Before: files, After: files, Ignores: files.Ignored}
}

// Path gives the new place of a path of the tree.
func (m *Move) Path(name string) string { return tree.Translate(m.Paths, name) }

// Former gives the old path of what is at name after the move.
func (m *Move) Former(name string) string {
	former, matched := name, ""
	for from, to := range m.Paths {
		if len(to) > len(matched) && tree.Within(to, name) {
			former = from + name[len(to):]
			matched = to
		}
	}
	return former
}

// Moves reports whether a path changes.
func (m *Move) Moves(name string) bool { return m.Path(name) != name }

// RegionOf gives the directory just below the environment that a moved path goes into, or "" with no hint.
func (m *Move) RegionOf(name string) string {
	if m.Hint == nil {
		return ""
	}
	region, _, _ := strings.Cut(tree.Rel(m.Hint.Environment, m.Path(name)), "/")
	return region
}

// Root is the absolute path of the repository.
func (m *Move) Root() string { return m.Before.Abs(".") }

// Follow rewrites the absolute paths in a value to where they will lead.
func (m *Move) Follow(value cty.Value) cty.Value {
	followed, _ := cty.Transform(value, func(_ cty.Path, element cty.Value) (cty.Value, error) {
		text, _ := eval.String(element)
		if !strings.Contains(text, m.Root()) {
			return element, nil
		}
		tokens := m.text().tokens(text)
		for i := 1; i < len(tokens); i += 2 {
			name := m.Before.Join(".", tokens[i])
			if m.Moves(name) || !m.walkable(".", tokens[i]) {
				tokens[i] = m.Before.Abs(m.Path(name))
			}
		}
		return cty.StringVal(strings.Join(tokens, "")), nil
	})
	return followed
}

// mayExist tells a path from text that only looks like one.
func (m *Move) mayExist(name string) bool {
	_, listed := m.Paths[name]
	return listed || m.States[name] || m.VarFiles[name] || m.Before.Lstat(name) != tree.Missing
}

// walkable reports whether the system could follow a path after the move. "stage/app/../vpc" cleans to
// "stage/vpc", but it cannot be opened once stage/app is gone.
func (m *Move) walkable(base, text string) bool {
	const climb = "/.."
	for at := 0; ; at += len(climb) {
		next := strings.Index(text[at:], climb)
		if next < 0 {
			return true
		}
		at += next
		// A directory above the base is still there, even if all else in it has moved.
		passed := m.Before.Join(base, text[:at])
		if m.Moves(passed) && !tree.Within(passed, base) {
			return false
		}
	}
}

// Detours reports whether a path has gained a climb out of a directory that is not there. ".state/eu/../app" cleans
// to ".state/app", but the system cannot follow it, and the local backend then takes the state for a new one.
func (m *Move) Detours(base, was, now string) bool {
	return strings.Count(now, "/..") > strings.Count(was, "/..") && m.climbsFromNowhere(base, now)
}

func (m *Move) climbsFromNowhere(base, text string) bool {
	parts := strings.Split(text, "/")
	for i, part := range parts {
		if part != ".." || i == 0 || parts[i-1] == ".." {
			continue
		}
		passed := m.Before.Join(base, strings.Join(parts[:i], "/"))
		// Terragrunt makes its cache, and nothing is known of what lies outside the repository.
		isSeen := eval.KnownText(passed) && !tree.Outside(passed) && !tree.IsAbs(passed) &&
			!strings.Contains(passed, tree.TerragruntCache)
		if isSeen && m.After.Stat(passed) == tree.Missing {
			return true
		}
	}
	return false
}
