package adopt

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/engine"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// unitFile gives the terragrunt.hcl of a run.
func unitFile(g *graph.Graph, u newUnit, program engine.Engine) emit.AdoptedUnit {
	file := emit.AdoptedUnit{
		Dir:     u.run.Dir,
		Like:    u.plain.Module.Files[0].Path,
		Binary:  string(program),
		Include: u.copy.Include,
	}
	if u.copy.Cache != "" {
		file.Cache = tree.Rel(u.run.Dir, u.copy.Cache)
	}
	state, inCheckout := localState(g.Tree, u)
	// With no source, Terragrunt copies the unit's directory, or before 1.0 runs in it.
	if inCheckout || needsPlaceholder(u) || u.copy.Top != u.run.Dir || u.run.Root != u.run.Dir {
		file.Source = u.copy.Source()
	}
	if inCheckout {
		file.Items = append(file.Items, state.Block())
	}
	if needsPlaceholder(u) {
		file.Items = append(file.Items, emit.Placeholder(placeholder))
	}
	passArguments(g.Tree, &file, u, inCheckout)
	return file
}

// localState gives the remote_state of a run whose state would otherwise follow it into the copy.
func localState(files *tree.Tree, u newUnit) (emit.LocalState, bool) {
	config := u.plain.Backend
	file, relative := config.RelativeFile()
	fromUnit := func(name string) string { return tree.Rel(u.run.Dir, files.Join(u.run.Root, name)) }
	state := emit.LocalState{Path: fromUnit(cmp.Or(file, backend.LocalFile)), Generate: generatedBackend(u)}
	if config.Type == "local" && config.Workspace != backend.DefaultWorkspace {
		dir := eval.Text(eval.Field(config.Settings, "workspace_dir"))
		state.Workspaces = fromUnit(cmp.Or(dir, backend.LocalWorkspaces))
		return state, true
	}
	return state, relative
}

// Terragrunt looks for the block that a remote_state fills in by these patterns, and fails where it finds none.
var (
	localBlock     = regexp.MustCompile(`backend[ \t]+"local"`)
	localBlockJSON = regexp.MustCompile(`"backend":\s*\{\s*"local"`)
)

// generatedBackend gives a free name for the file in which Terragrunt must write a local backend, or "" if it need
// not. That is for code with no backend, and as an override for one that Terragrunt would not see: backend local {},
// one in a JSON array, and before 1.0 one in a .tofu file.
func generatedBackend(u newUnit) string {
	name := "backend"
	if decl, declared := u.plain.Module.Backend(); declared {
		file := decl.File
		seen := strings.HasSuffix(file.Name, ".tf") && localBlock.Match(file.Src) ||
			strings.HasSuffix(file.Name, ".tf.json") && localBlockJSON.Match(file.Src)
		if _, relative := u.plain.Backend.RelativeFile(); seen || !relative {
			return ""
		}
		name = "backend_override"
	}
	taken := func(file *module.File) bool { return file.Name == name+".tf" || file.Name == name+".tofu" }
	for slices.ContainsFunc(u.plain.Module.Files, taken) {
		name = "terragrunt_" + name
	}
	return name + ".tf"
}

const placeholder = "placeholder.tf"

// needsPlaceholder reports whether all the code is in .tofu files, which Terragrunt 0.67 takes for no code.
func needsPlaceholder(u newUnit) bool {
	isSeen := func(file *module.File) bool { return strings.HasSuffix(strings.TrimSuffix(file.Name, ".json"), ".tf") }
	return !slices.ContainsFunc(u.plain.Module.Files, isSeen) && generatedBackend(u) == ""
}

// addedFiles names what Terragrunt puts beside the code for a unit.
func addedFiles(u newUnit) []string {
	added := []string{path.Base(u.path())}
	if name := generatedBackend(u); name != "" {
		added = append(added, name)
	}
	if needsPlaceholder(u) {
		added = append(added, placeholder)
	}
	return added
}

func (u newUnit) path() string { return path.Join(u.run.Dir, "terragrunt.hcl") }
