package graph

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// sourceDoubts finds the modules that a unit may run besides the one, if any, that was read for it.
func (g *Graph) sourceDoubts(u *Unit) []doubt.Doubt {
	text := u.Source.Text
	found := doubt.Doubt{Hides: doubt.Calls, Range: wholeFile(u.Own.File.Path)}
	if u.Source.Expr != nil {
		found.Range = u.Source.Expr.Range()
	}
	switch {
	case u.Broken != nil:
		found = unparsed(u.Broken)
	// The source of a template starts from wherever a stack puts its copy:
	//
	//	source = "../../../modules//app"
	case strings.HasPrefix(text, "../") && (u.Stack != "" || len(g.found.stacks) > 0 && !u.Inspected()):
		found.Cause = "It is the source of a stack's template, and starts from where the unit is generated"
		found.Remedy = "Pass the module's variables there by hand, and then remove the block."
	case u.Inspected():
		return nil
	case !eval.KnownText(text) && !source.HasRef(text):
		found.Cause = "The source depends on " + originsOf(text)
		found.Remedy = "Give the values that the source needs, and run again."
	// A remote source that follows a main branch may be this very repository's.
	case !source.IsLocal(text) && source.Parse(text).Floats():
		found.Cause = "The source names no tag, and may be this repository"
		found.Remedy = "Pin it, or pass --source-map URL=DIR, and run again."
		found.Called.Dirs = []string{path.Clean(source.Parse(text).Subdir)}
		return []doubt.Doubt{found}
	default:
		return nil
	}
	guessSource(&found, u.Unit)
	return []doubt.Doubt{found}
}

// guessSource guesses widely at what a unit runs: whatever its files' sources mention, or its own name.
func guessSource(found *doubt.Doubt, u *unit.Unit) {
	for _, layer := range u.Own.Layers() {
		found.AddSources(string(layer.File.Src))
	}
	found.AddSources("source = " + u.Source.Text)
	if u.Source.Text == "" || !eval.KnownText(u.Source.Text) {
		found.Called.Words = append(found.Called.Words, path.Base(u.Dir))
	}
}

// callDoubts finds the calls, in the files of these origins, whose source OpenTofu computes:
//
//	source = "${local.modules}/bucket"
func (g *Graph) callDoubts(m *module.Module, origins ...module.Origin) []doubt.Doubt {
	var found []doubt.Doubt
	for _, call := range m.Calls {
		expr := call.Expr("source")
		if call.Dir != "" || expr == nil || !slices.Contains(origins, call.Decls[0].File.Origin) {
			continue
		}
		if _, literal := syntax.Literal(expr); literal {
			continue
		}
		computed := doubt.Doubt{
			Hides:  doubt.Calls,
			Range:  expr.Range(),
			Cause:  "The source of module." + call.Name + " is computed",
			Remedy: "Write it out, and run again.",
		}
		// Any caller may set a variable, so only locals count as known.
		anyCaller := &module.Run{Loader: g.Loader, Dir: m.Dir, Abstract: true}
		text := eval.Text(anyCaller.Root(m).Eval(expr, module.Each{}))
		known, _ := eval.Split(text)
		start, end := known[0], known[len(known)-1]
		switch {
		case source.HasRef(text) || start != "" && !strings.HasPrefix(start, "."):
			continue
		case len(known) == 1:
			computed.Called.Dirs = []string{g.Loader.Local(m.Dir, text)}
		case strings.Contains(strings.TrimRight(end, "/"), "/"):
			computed.Called.Words = []string{path.Base(end)}
		// "../stores/${var.kind}"
		case start != "":
			computed.Called.Dirs = g.modulesStartingWith(path.Join(m.Dir, start+"*"))
		default:
			computed.Called.All = true
		}
		found = append(found, computed)
	}
	return found
}

// modulesStartingWith lists the modules whose directories start as a pattern does, up to its last character.
func (g *Graph) modulesStartingWith(pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.Modules)), func(dir string) bool {
		return !strings.HasPrefix(dir, strings.TrimSuffix(pattern, "*"))
	})
}

// secondConfigs finds the files that no unit reads and that Terragrunt can be told to run, as in
// terragrunt plan --config terragrunt-dr.hcl.
func (g *Graph) secondConfigs() []doubt.Doubt {
	read := map[string]bool{}
	for _, u := range slices.Concat(g.Units, g.templates) {
		for _, config := range u.Configs() {
			read[config.File.Path] = true
		}
	}
	var found []doubt.Doubt
	for _, name := range g.found.others {
		if read[name] || !g.couldRun(name) {
			continue
		}
		u := g.UnitLoader(path.Dir(name)).Load(name)
		second := doubt.Doubt{
			Hides:  doubt.Calls | doubt.Inputs,
			Range:  wholeFile(name),
			Cause:  "No unit reads that config, and Terragrunt can run it with --config",
			Remedy: "Give it a directory of its own as terragrunt.hcl, or delete it, and run again.",
			Module: g.moduleDir(u),
		}
		second.Names = slices.Sorted(maps.Keys(u.Vars(second.Module, nil).Set))
		second.Called.Dirs = []string{second.Module}
		if second.Module == "" && !source.HasRef(u.Source.Text) {
			guessSource(&second, u)
		}
		for _, generate := range u.Generates {
			second.AddCode(generate.Contents.Text)
		}
		found = append(found, second)
	}
	return found
}

// couldRun tells a config from a file of shared settings. Only one that is run, or read, can include another.
func (g *Graph) couldRun(name string) bool {
	file := g.Syntax.Read(g.Tree, name)
	dir := path.Dir(name)
	if len(file.Blocks("include")) > 0 {
		return true
	}
	runs := slices.ContainsFunc(file.Blocks("terraform"), func(block *hclsyntax.Block) bool {
		return block.Body.Attributes["source"] != nil
	})
	hasState := len(file.Blocks("remote_state")) > 0
	return runs && (hasState || g.byDir[dir] != nil) || hasState && g.Modules[dir] != nil
}

// isOtherConfig reports whether a file that is no unit's own could be given to --config.
func isOtherConfig(name string) bool {
	special := []string{"terragrunt.stack.hcl", "terragrunt.values.hcl", "terragrunt.autoinclude.hcl"}
	return strings.HasSuffix(name, ".hcl") && !strings.HasPrefix(name, ".") && !slices.Contains(special, name) &&
		!strings.HasSuffix(name, ".tftest.hcl") && !strings.HasSuffix(name, ".tofutest.hcl")
}

func originsOf(text string) string { return eval.Origins(cty.StringVal(text)).String() }
