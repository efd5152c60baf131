package split

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// filesBelow lists the files and links below dir, ignored or not, but for caches and local states.
func filesBelow(files *tree.Tree, dir string) []string {
	var names []string
	for _, entry := range files.List(dir) {
		name := path.Join(dir, entry.Name)
		switch {
		case tree.IsCache(entry.Name) || entry.Name == ".git" || entry.Name == backend.LocalWorkspaces:
		case entry.Kind == tree.Dir:
			names = append(names, filesBelow(files, name)...)
		case !backend.IsLocalState(name):
			names = append(names, name)
		}
	}
	return names
}

// filesFor picks, of the files in the module's directory, those that a half gets. Which script a provisioner runs is
// in no plan, so this errs towards both. What neither half names, such as a README, goes to the rest.
func (v *Division) filesFor(s side, dir string, names []string) []string {
	own, others := v.pathsNamedBy(s, dir), v.pathsNamedBy(s.other(), dir)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		rel := tree.Rel(dir, name)
		isAtTop := path.Dir(rel) == "."
		switch {
		case isAtTop && (syntax.IsTerraform(rel) || strings.HasPrefix(rel, ".") || path.Ext(rel) == ".hcl" && !isTest(rel)):
			return false
		case own.names(rel) || slices.Contains(v.unit.Vars.Files, name):
			return false
		case !v.graph.Tree.Tracked(name):
			return !own.computed
		case others.names(rel):
			return !own.computed
		case own.isBeside(rel) || others.isBeside(rel):
			// scripts/run.sh may read scripts/lib.sh.
			return !own.isBeside(rel) && !own.computed
		}
		return s != rest && (!own.computed || path.Ext(rel) == ".md")
	})
}

func isTest(name string) bool {
	return strings.Contains(name, ".tftest.") || strings.Contains(name, ".tofutest.")
}

// namedPaths are the words of some code that could be paths from its directory.
type namedPaths struct {
	words []string
	// computed says that the code may open a file that it does not name.
	computed bool
}

var (
	pathWord = regexp.MustCompile(`[\w./@+-]+`)
	// computedPath matches "${path.module}/${var.file}", fileset(path.module, "*") and file(var.policy).
	computedPath = regexp.MustCompile(`path\.(module|root|cwd)(\}/[$*]|\}"|[^}])|file\w*\(\s*[a-z]`)
)

// pathsNamedBy reads a half's code, the local modules that it calls, and the unit's Terragrunt files.
func (v *Division) pathsNamedBy(s side, dir string) namedPaths {
	var texts []string
	for _, p := range v.partsOf(s) {
		texts = append(texts, p.text())
		if name, isCall := strings.CutPrefix(p.address, "module."); isCall {
			texts = append(texts, v.calledBelow(v.module.Call(name), dir, nil)...)
		}
	}
	named := namedPaths{computed: slices.ContainsFunc(texts, computedPath.MatchString)}
	for _, config := range v.unit.Configs() {
		texts = append(texts, string(config.File.Src))
	}
	for _, word := range pathWord.FindAllString(strings.Join(texts, " "), -1) {
		if word = strings.TrimLeft(strings.TrimPrefix(word, "./"), "/"); word != "" {
			named.words = append(named.words, word)
		}
	}
	return named
}

// calledBelow lists, from dir, the modules that a call leads to at any depth.
func (v *Division) calledBelow(call *module.Call, dir string, seen []string) []string {
	if call.Dir == "" || slices.Contains(seen, call.Dir) {
		return nil
	}
	found := []string{tree.Rel(dir, call.Dir) + "/"}
	for _, nested := range v.graph.Loader.Load(call.Dir).Calls {
		found = append(found, v.calledBelow(nested, dir, append(slices.Clone(seen), call.Dir))...)
	}
	return found
}

// names reports whether a word is the file, a directory above it, or the start of a path that goes on computed, as
// in "policies/user-${each.key}.json".
func (n namedPaths) names(file string) bool {
	return slices.ContainsFunc(n.words, func(word string) bool {
		isStart := strings.ContainsAny(word[len(word)-1:], "/-_.") && strings.HasPrefix(file, word)
		return isStart || tree.Within(word, file) && word != "."
	})
}

// isBeside reports whether a word names another file in the same directory.
func (n namedPaths) isBeside(file string) bool {
	return path.Dir(file) != "." && slices.ContainsFunc(n.words, func(word string) bool {
		return path.Dir(word) == path.Dir(file)
	})
}
