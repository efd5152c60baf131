package prune

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/tftest"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// repository is who reads what.
type repository struct {
	graph   *graph.Graph
	modules *emit.Modules
	tests   []*tftest.File
	// runners lists the roots that run each module, and holders the modules that have each file of code.
	runners map[string][]*graph.Unit
	holders map[string][]string
	// users lists the roots that include or read each Terragrunt file or var file, by its path with links resolved.
	users map[string][]*graph.Unit
	// flagged gives, by a variable's name, a script that passes it with -var. named gives any file that reads an
	// input by its name.
	flagged, named map[string]string

	// refused gives what the proof found in a unit or a module, and held why a variable stays for a -var.
	refused map[string]string
	held    map[Declaration]string
}

func survey(g *graph.Graph) *repository {
	r := &repository{
		graph:   g,
		modules: emit.NewModules(g, func(name string) bool { return emit.MayEdit(g, name) }),
		tests:   tftest.Find(g),
		runners: map[string][]*graph.Unit{},
		holders: map[string][]string{},
		users:   map[string][]*graph.Unit{},
		flagged: map[string]string{},
		named:   map[string]string{},
		refused: map[string]string{},
		held:    map[Declaration]string{},
	}
	for _, u := range g.Roots {
		r.addRoot(u)
	}
	for _, dir := range r.modules.Dirs() {
		for _, m := range r.modules.Variants(dir) {
			for _, file := range m.Files {
				if !slices.Contains(r.holders[file.Path], dir) {
					r.holders[file.Path] = append(r.holders[file.Path], dir)
				}
			}
		}
	}
	for _, name := range g.Tree.Files(".") {
		r.addMentions(name)
	}
	return r
}

func (r *repository) addRoot(u *graph.Unit) {
	r.runners[u.ModuleDir()] = append(r.runners[u.ModuleDir()], u)
	files := slices.Clone(u.Vars.Files)
	for _, config := range u.Configs() {
		files = append(files, config.File.Path)
	}
	for _, name := range files {
		// A link that loops leads to no file to prune.
		resolved, _ := r.graph.Tree.Resolve(name)
		r.users[resolved] = append(r.users[resolved], u)
	}
}

var (
	varFlag = regexp.MustCompile(`-var[\s=,"'\\]+([\w-]+)=`)
	// A hook sees the inputs as TF_VAR_env, and another config as include.root.inputs.env.
	inputByName = regexp.MustCompile(`(?:TF_VAR_|\binputs(?:\.|\[\s*"|\s*,\s*"))([\w-]+)`)
)

func (r *repository) addMentions(name string) {
	if syntax.IsTerraform(path.Base(name)) && path.Ext(name) == ".json" || path.Ext(name) == ".md" {
		return
	}
	// What cannot be read is too large to be a script.
	text, _ := r.graph.Tree.Read(name)
	if bytes.Contains(text, []byte("-var")) && len(r.users[name]) == 0 {
		for _, match := range varFlag.FindAllSubmatch(text, -1) {
			r.flagged[string(match[1])] = name
		}
	}
	isConfig := path.Ext(name) == ".hcl"
	if bytes.Contains(text, []byte("TF_VAR_")) || isConfig && bytes.Contains(text, []byte("inputs")) {
		for _, match := range inputByName.FindAllSubmatch(text, -1) {
			r.named[string(match[1])] = name
		}
	}
}
