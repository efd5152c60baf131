package relocate

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// IgnoredRead is a file that git ignores, that a unit reads, and that lies in a directory that moves.
// Every checkout has its own, and must copy it.
type IgnoredRead struct {
	Unit string `json:"unit"`
	From string `json:"from"`
	To   string `json:"to"`
}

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
			patterns, domain = slices.Clone(i.above(path.Dir(dir))), strings.Split(dir, "/")
		}
		src, _ := i.files.Read(path.Join(dir, ".gitignore"))
		for line := range strings.Lines(string(src)) {
			if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
				patterns = append(patterns, gitignore.ParsePattern(line, domain))
			}
		}
		return patterns
	})
}

func (p *planner) findIgnoredReads() {
	for _, u := range p.graph.Units {
		for _, name := range p.ignoredReads(u) {
			if p.move.Moves(name) {
				p.result.Ignored = append(p.result.Ignored, IgnoredRead{p.move.Path(u.Dir), eval.Show(name), eval.Show(p.move.Path(name))})
			}
		}
	}
}

// ignoredReads lists the files outside git that a unit reads, or would if they were there.
func (p *planner) ignoredReads(u *graph.Unit) []string {
	names := slices.Clone(u.Vars.Files)
	for _, read := range u.Reads {
		names = append(names, read.Path)
	}
	for _, args := range u.ExtraArgs {
		for _, name := range slices.Concat(args.RequiredVarFiles, args.OptionalVarFiles) {
			names = append(names, p.graph.Tree.Join(u.Dir, name))
		}
	}
	// Terraform loads these by itself, and a module may read the files of its unit by name.
	for from := range p.files.copies {
		if path.Dir(from) == u.Dir && (module.IsCode(path.Base(from)) || mentionedIn(u.Module, path.Base(from))) {
			names = append(names, from)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !p.move.Ignores(name) && p.files.copies[name] == "" })
}

func mentionedIn(m *module.Module, name string) bool {
	return m != nil && slices.ContainsFunc(m.Files, func(file *module.File) bool { return bytes.Contains(file.Src, []byte(name+`"`)) })
}
