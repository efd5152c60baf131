package graph

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/module"
)

// NotInspected is the code of the message about a unit whose module cannot be read.
const NotInspected = "not-inspected"

// Doubt is a file whose use of modules cannot be worked out.
type Doubt struct {
	Problem diag.Diagnostic
	// dirs are the modules that it is known to lead to, and words the path elements that its sources mention.
	dirs, words []string
}

// MayUse reports whether the file could run or call the module in dir directly.
func (d Doubt) MayUse(dir string) bool {
	return slices.Contains(d.dirs, dir) || slices.Contains(d.words, path.Base(dir))
}

var (
	sourceLine = regexp.MustCompile(`\bsource"?\s*[=:].*`)
	mainBranch = regexp.MustCompile(`\bref=(main|master|develop|trunk|HEAD)(&|$)`)
	pathWord   = regexp.MustCompile(`[^/"?\s{}]+`)
)

func doubtAbout(problem diag.Diagnostic, texts ...[]byte) Doubt {
	doubt := Doubt{Problem: problem}
	for _, text := range texts {
		for _, line := range sourceLine.FindAllString(string(text), -1) {
			doubt.words = append(doubt.words, pathWord.FindAllString(line, -1)...)
		}
	}
	return doubt
}

// report collects the messages about the repository, and the doubts that they leave.
func (g *Graph) report() {
	add := func(owner string, problems ...diag.Diagnostic) {
		for _, problem := range problems {
			if !g.Options.Config.Excludes(owner) {
				g.Diagnostics = append(g.Diagnostics, problem.With(diag.Warning))
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		for _, file := range g.Modules[dir].Files {
			if file.Err != nil {
				add(dir, *file.Err)
				g.Doubts = append(g.Doubts, doubtAbout(*file.Err, file.Src))
			}
		}
	}
	for _, u := range g.Roots {
		if u.Stack == "" {
			add(u.Dir, u.Problems...)
		}
		add(u.Dir, g.doubtUnit(u)...)
		if u.Module != nil && u.Module.Broken != nil {
			add(u.Dir, *u.Module.Broken)
		}
		if u.Role == Terragrunt && slices.ContainsFunc(u.Reaches, readsRelativeState) {
			add(u.Dir, diag.Warnf("relative-state", "A local state path is relative",
				"Terraform runs in .terragrunt-cache, for every unit since Terragrunt 1.0. The path was resolved from %s, as its author presumably meant.", u.Dir).In(u.Own.File.Path, 0))
		}
	}
	g.Diagnostics = g.Diagnostics.Sorted()
}

func readsRelativeState(r *Reach) bool {
	return slices.ContainsFunc(r.Lookups, func(lookup *Lookup) bool { return lookup.relative })
}

func (g *Graph) doubtUnit(u *Unit) diag.List {
	var problems diag.List
	for _, cut := range u.Cut {
		problem := diag.Warnf(string(Limit), "Cannot follow a module call", "In %s, %v. The lookups below it are kept.", u.Dir, cut.Err).At(cut.Call.Range())
		problems, g.Doubts = append(problems, problem), append(g.Doubts, Doubt{Problem: problem, dirs: []string{cut.Call.Dir}})
	}
	if u.Role != Terragrunt || u.Inspected() && u.Broken == nil {
		return problems
	}
	source, remedy := u.Source.Text, "Pass --source-map URL=DIR to read it from a local clone."
	switch {
	case !eval.KnownText(source):
		remedy = "Give the values that the source needs."
	case module.IsLocalSource(source):
		remedy = "That directory does not exist: correct the source."
	}
	unread := diag.Warnf(NotInspected, "A unit's module was not inspected", "The source is %s, so any lookups in it are not listed. %s",
		eval.Show(source), remedy).In(u.Own.File.Path, 0)
	if !u.Inspected() {
		problems = append(problems, unread)
	}
	// A remote source that follows a main branch may be this very repository's.
	address, query, _ := strings.Cut(source, "?")
	floating := !u.Inspected() && !module.IsLocalSource(source) && !strings.HasPrefix(source, "tfr:") && (!strings.Contains(query, "ref=") || mainBranch.MatchString(query))
	switch {
	case u.Broken != nil:
		g.Doubts = append(g.Doubts, u.sourceDoubt(*u.Broken))
	case !eval.KnownText(source) && !strings.Contains(source, "ref="):
		g.Doubts = append(g.Doubts, u.sourceDoubt(unread))
	case floating:
		_, subdir, _ := strings.Cut(strings.Replace(address, "://", ":", 1), "//")
		g.Doubts = append(g.Doubts, Doubt{Problem: unread, dirs: []string{path.Clean(subdir)}})
	}
	return problems
}

// sourceDoubt guesses widely at what a unit runs: whatever its files' sources mention, or its own name.
func (u *Unit) sourceDoubt(problem diag.Diagnostic) Doubt {
	var texts [][]byte
	for _, layer := range u.Own.Layers() {
		texts = append(texts, layer.File.Src)
	}
	doubt := doubtAbout(problem, append(texts, []byte("source = "+u.Source.Text))...)
	if u.Source.Text == "" || !eval.KnownText(u.Source.Text) {
		doubt.words = append(doubt.words, path.Base(u.Dir))
	}
	return doubt
}
