package convert

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/tree"
)

func (a *Analysis) variablesFile(dir string) string { return a.fileFor(dir, "variable") }

// fileFor is where the module in dir gets new variables or outputs: where it has most, unless others share that file.
func (a *Analysis) fileFor(dir, kind string) string {
	return a.chosenFiles.Get([2]string{dir, kind}, func() string { return a.chooseFile(dir, kind) })
}

func (a *Analysis) chooseFile(dir, kind string) string {
	variants := a.variants[dir]
	best, most := "", 0
	for _, file := range variants[0].Files {
		count := len(file.Blocks(kind))
		if file.Name == kind+"s"+a.extension(dir) {
			count = 1 << 30
		}
		everywhere := !slices.ContainsFunc(variants, func(m *module.Module) bool {
			return !slices.ContainsFunc(m.Files, func(other *module.File) bool { return other.File == file.File })
		})
		if count > most && everywhere && strings.HasSuffix(file.Name, a.extension(dir)) && !a.linked[file.Path] &&
			!file.Override() && !file.Shadowed && file.Err == nil && a.cannotWrite(file.Path) == nil {
			best, most = file.Path, count
		}
	}
	return cmp.Or(best, a.newFile(dir, kind+"s"))
}

// extension is .tofu for a module that has nothing else.
func (a *Analysis) extension(dir string) string {
	files := a.variants[dir][0].Files
	if len(files) == 0 || slices.ContainsFunc(files, func(file *module.File) bool { return !strings.HasSuffix(file.Name, ".tofu") }) {
		return ".tf"
	}
	return ".tofu"
}

// newFile gives a path in dir that no file of the module has, in any unit.
func (a *Analysis) newFile(dir, stem string) string {
	for ; ; stem += "_remote" {
		taken := slices.ContainsFunc(a.variants[dir], func(m *module.Module) bool {
			return slices.ContainsFunc(m.Files, func(file *module.File) bool { return strings.HasPrefix(file.Name, stem+".") })
		})
		if name := path.Join(dir, stem+a.extension(dir)); !taken && !strings.HasSuffix(stem, "_override") && a.graph.Tree.Lstat(name) == tree.Missing {
			return name
		}
	}
}
