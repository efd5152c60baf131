package move

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// IgnoredRead is a file that git ignores, that a unit reads, and that lies in a directory that moves.
// Every checkout has its own, and must copy it.
type IgnoredRead struct {
	Unit string `json:"unit"`
	From string `json:"from"`
	To   string `json:"to"`
}

// String is how a commit's message and a report name the file.
func (r IgnoredRead) String() string { return r.From + " -> " + r.To }

// ignorer says what git ignores, also among the files that only other checkouts have.
type ignorer struct {
	files    *tree.Tree
	patterns memo.Map[string, []gitignore.Pattern]
}

func newIgnorer(files *tree.Tree) *ignorer { return &ignorer{files: files} }

func (i *ignorer) ignores(name string) bool {
	if tree.Outside(name) || i.files.Lstat(name) != tree.Missing {
		return i.files.Ignored(name)
	}
	return gitignore.NewMatcher(i.above(path.Dir(name))).Match(strings.Split(name, "/"), false)
}

// above gives the patterns in force in a directory, weakest first.
func (i *ignorer) above(dir string) []gitignore.Pattern {
	return i.patterns.Get(dir, func() []gitignore.Pattern {
		var patterns []gitignore.Pattern
		var domain []string
		if dir != "." {
			patterns = slices.Clone(i.above(path.Dir(dir)))
			domain = strings.Split(dir, "/")
		}
		src, _ := i.files.Read(path.Join(dir, ".gitignore"))
		for line := range strings.Lines(string(src)) {
			line = strings.TrimRight(line, "\r\n")
			if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
				patterns = append(patterns, gitignore.ParsePattern(line, domain))
			}
		}
		return patterns
	})
}

func findIgnoredReads(m *mapping, files inventory) []IgnoredRead {
	var reads []IgnoredRead
	for _, u := range m.graph.Units {
		for _, name := range filesRead(m, u, files.copies) {
			if m.Moves(name) && (m.Ignores(name) || files.copies[name] != "") {
				reads = append(reads, IgnoredRead{m.Path(u.Dir), eval.Show(name), eval.Show(m.Path(name))})
			}
		}
	}
	return reads
}

// filesRead lists the files that a unit reads, or would if they were there.
func filesRead(m *mapping, u *graph.Unit, copies map[string]string) []string {
	names := slices.Clone(u.Vars.Files)
	for _, read := range u.Reads {
		names = append(names, read.Path)
	}
	for _, args := range u.ExtraArgs {
		for _, name := range slices.Concat(args.RequiredVarFiles, args.OptionalVarFiles) {
			names = append(names, m.Before.Join(u.Dir, name))
		}
	}
	// Terraform loads these by itself, and a module may read the files of its unit by name.
	for from := range copies {
		if path.Dir(from) == u.Dir && (syntax.IsTerraform(path.Base(from)) || mentionedIn(u.Module, path.Base(from))) {
			names = append(names, from)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func mentionedIn(m *module.Module, name string) bool {
	return m != nil && slices.ContainsFunc(m.Files, func(file *module.File) bool {
		return bytes.Contains(file.Src, []byte(name+`"`))
	})
}
