package check

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// outsideValues holds the signs that scripts, pipelines or people give variables to a run.
type outsideValues struct {
	// passed marks the names that some file spells as TF_VAR_name or -var name=.
	passed map[string]bool
	// files lists, by name, the var files that set it and that no unit loads by itself.
	files map[string][]string
	graph *graph.Graph
}

var (
	passedName  = regexp.MustCompile(`TF_VAR_([\w-]+)|-var[= ]+["']?([\w-]+)=`)
	varFileName = regexp.MustCompile(`\.tfvars(\.json|\.example|\.sample|\.template|\.dist)?$`)
)

func findOutsideValues(g *graph.Graph) *outsideValues {
	found := &outsideValues{passed: map[string]bool{}, files: map[string][]string{}, graph: g}
	loaded := map[string]bool{}
	for _, u := range g.Roots {
		for _, file := range u.Vars.Files {
			loaded[file] = true
		}
	}
	files := g.Tree.Files(".")
	for i, names := range parallel.Map(files, func(file string) []string { return passedIn(g.Tree, file) }) {
		for _, name := range names {
			found.passed[name] = true
		}
		if file := files[i]; varFileName.MatchString(file) && !loaded[file] {
			for name := range g.Syntax.Read(g.Tree, file).Body().Attributes {
				found.files[name] = append(found.files[name], file)
			}
		}
	}
	return found
}

func passedIn(files *tree.Tree, file string) (names []string) {
	if syntax.IsTerraform(path.Base(file)) || strings.HasSuffix(file, ".tfstate") {
		return nil
	}
	src, _ := files.Read(file)
	if !bytes.Contains(src, []byte("TF_VAR_")) && !bytes.Contains(src, []byte("-var")) {
		return nil
	}
	for _, match := range passedName.FindAllSubmatch(src, -1) {
		names = append(names, string(match[1])+string(match[2]))
	}
	return names
}

// supplies reports whether something suggests that the unit's runs get the variable. Another unit's var file does not.
func (o *outsideValues) supplies(u *graph.Unit, name string) bool {
	for _, file := range o.files[name] {
		if owner := o.graph.Unit(path.Dir(file)); owner == nil || tree.Within(owner.Dir, u.Dir) {
			return true
		}
	}
	return o.passed[name]
}
