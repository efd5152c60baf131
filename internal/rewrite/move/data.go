package move

import (
	"bytes"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// fileUses says which files Terragrunt evaluates, and which something takes byte for byte.
type fileUses struct {
	configs map[string]bool
	// data holds files, and the directories that are packed whole.
	data map[string]bool
}

func findFileUses(g *graph.Graph) fileUses {
	uses := fileUses{configs: map[string]bool{}, data: map[string]bool{}}
	packs := map[*module.Module][]hclsyntax.Expression{}
	for _, u := range g.Roots {
		for _, config := range u.Configs() {
			uses.configs[config.File.Path] = true
		}
		for _, read := range u.Reads {
			if name := read.Call.Name; eval.ReadsFile(name) && name != "fileexists" && name != "fileset" {
				uses.data[read.Path] = true
			}
		}
		if u.Root == nil {
			continue
		}
		if _, known := packs[u.Module]; !known {
			packs[u.Module] = packedDirs(u.Module)
		}
		for _, expr := range packs[u.Module] {
			if dir := eval.Text(u.Root.Eval(expr, module.Each{})); dir != "" {
				uses.data[g.Tree.Join(u.Dir, dir)] = true
			}
		}
	}
	return uses
}

// packArguments name a directory whose whole content a provider or a well-known module hashes:
//
//	data "archive_file" "code" { source_dir = path.module }
var packArguments = []string{"source_dir", "source_path"}

func packedDirs(m *module.Module) []hclsyntax.Expression {
	var dirs []hclsyntax.Expression
	for _, file := range m.Files {
		if !slices.ContainsFunc(packArguments, func(name string) bool { return bytes.Contains(file.Src, []byte(name)) }) {
			continue
		}
		for _, block := range file.Body().Blocks {
			for _, name := range packArguments {
				if attr := block.Body.Attributes[name]; attr != nil {
					dirs = append(dirs, attr.Expr)
				}
			}
		}
	}
	return dirs
}

// isData reports whether even a comment in a file could change a plan.
func (u fileUses) isData(name string) bool {
	for ; name != "." && !tree.Outside(name); name = path.Dir(name) {
		if u.data[name] {
			return true
		}
	}
	return u.data["."]
}
