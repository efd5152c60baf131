package verify

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// doubt is how much something may read beyond the paths that are known.
type doubt uint8

const (
	noDoubt doubt = iota
	// anyData is for a script, a template or a module that opens a file: anything but code.
	anyData
	// anyFile is for a configuration that could not be followed.
	anyFile
)

// inputs is what a plan reads.
type inputs struct {
	// paths holds files, links and directories, the last with all below them.
	paths map[string]bool
	doubt doubt
	// config is the part that Terragrunt reads, and so evaluates for a dependent unit too.
	config *inputs
}

func newInputs() *inputs { return &inputs{paths: map[string]bool{}} }

// covers reports whether name is one of the paths or lies below one.
func (in *inputs) covers(name string) bool {
	for ; !in.paths[name]; name = path.Dir(name) {
		if name == "." {
			return false
		}
	}
	return true
}

func (in *inputs) merge(other *inputs) {
	maps.Copy(in.paths, other.paths)
	in.doubt = max(in.doubt, other.doubt)
}

// add records a path, where each link on the way to it leads, and where those below it do.
func (in *inputs) add(files *tree.Tree, name string) {
	if in.paths[name] {
		return
	}
	in.paths[name] = true
	for dir := name; dir != "." && path.Base(dir) != ".."; dir = path.Dir(dir) {
		if resolved, err := files.Resolve(path.Dir(dir)); err == nil && files.Lstat(dir) == tree.Link {
			link := path.Join(resolved, path.Base(dir))
			if _, err := files.Resolve(link); err == nil {
				in.add(files, path.Join(files.Join(resolved, files.Readlink(link)), name[len(dir):]))
			}
			in.paths[link] = true
			return
		}
	}
	if !tree.Outside(name) && files.Lstat(name) == tree.Dir {
		in.addLinks(files, name)
	}
}

func (in *inputs) addLinks(files *tree.Tree, dir string) {
	for _, entry := range files.List(dir) {
		switch name := path.Join(dir, entry.Name); {
		case entry.Kind == tree.Link:
			in.add(files, name)
		case entry.Kind == tree.Dir && !scratch.Omits(entry.Name) && !files.Ignored(name):
			in.addLinks(files, name)
		}
	}
}

// inputsOf gives what the plan of a unit reads on this side, apart from its dependencies.
func (s *side) inputsOf(u *graph.Unit) *inputs {
	return s.units.Get(u, func() *inputs {
		files, in := s.graph.Tree, newInputs()
		in.config = configInputs(files, u)
		in.merge(in.config)
		in.add(files, u.Dir)
		for _, file := range u.Vars.Files {
			in.add(files, file)
		}
		if dir := source.Parse(u.Source.Text).Path(); !eval.KnownText(dir) {
			in.doubt = anyFile
		} else if dir != "" && (source.IsLocal(dir) || u.Inspected() && !source.Mounted(u.ModuleDir())) {
			in.add(files, files.Join(u.Dir, dir))
		}
		if u.Module != nil {
			s.addCode(in, u.Module, map[string]bool{})
		}
		if slices.ContainsFunc(u.ExtraArgs, mayNameFile) || len(u.Arguments("init")) > 0 || !u.Vars.Rest.IsNull() {
			in.doubt = max(in.doubt, anyData)
		}
		return in
	})
}

// mayNameFile holds for arguments that could open more than var files, as -backend-config does.
func mayNameFile(args unit.ExtraArgs) bool {
	return !args.Env.IsNull() || slices.ContainsFunc(args.Arguments, func(word string) bool {
		return !eval.KnownText(word) || strings.Contains(word, "backend-config")
	})
}

// addCode records a module and those that it calls, at any depth.
func (s *side) addCode(in *inputs, m *module.Module, seen map[string]bool) {
	in.merge(s.modules.Get(m, func() *inputs {
		own := newInputs()
		own.doubt = codeDoubt(m)
		if !source.Mounted(m.Dir) {
			own.add(s.graph.Tree, m.Dir)
		}
		return own
	}))
	for _, call := range m.Calls {
		if text, ok := syntax.Literal(call.Expr("source")); !ok {
			in.doubt = anyFile
		} else if source.IsLocal(text) && !source.Mounted(m.Dir) {
			in.add(s.graph.Tree, s.graph.Tree.Join(m.Dir, text))
		}
		if called := s.graph.Modules[call.Dir]; called != nil && !seen[call.Dir] {
			seen[call.Dir] = true
			s.addCode(in, called, seen)
		}
	}
}

// codeDoubt looks for a way out of the module's directory: a path that climbs, or a file function whose path comes
// from elsewhere.
func codeDoubt(m *module.Module) doubt {
	if m.Broken != nil {
		return anyFile
	}
	found := noDoubt
	for _, file := range m.Files {
		syntax.Visit(file.Body(), func(node hclsyntax.Node) {
			switch node := node.(type) {
			case *hclsyntax.FunctionCallExpr:
				if eval.ReadsFile(node.Name) && len(node.Args) > 0 &&
					(file.JSON || !strings.Contains(file.Text(node.Args[0].Range()), "path.module")) {
					found = anyData
				}
			case *hclsyntax.LiteralValueExpr:
				if text, _ := syntax.Literal(node); strings.Contains(text, "..") && !strings.HasPrefix(text, "../") {
					found = anyData
				}
			}
		})
	}
	for address := range m.Resources() {
		readsFiles := []string{"data.external.", "data.local_", "data.archive_", "data.sops_", "helm_"}
		if slices.ContainsFunc(readsFiles, func(kind string) bool { return strings.HasPrefix(address, kind) }) {
			found = anyData
		}
	}
	return found
}

func configInputs(files *tree.Tree, u *graph.Unit) *inputs {
	in, followed := newInputs(), map[*hclsyntax.FunctionCallExpr]bool{}
	for _, read := range u.Reads {
		in.add(files, read.Path)
		followed[read.Call] = true
	}
	for _, name := range []string{"terragrunt.values.hcl", unit.FileNames[0], unit.AutoIncludeFile} {
		in.add(files, path.Join(u.Dir, name))
	}
	for _, config := range u.Configs() {
		in.add(files, config.File.Path)
		in.doubt = max(in.doubt, configDoubt(config.File, followed))
	}
	if u.Broken != nil {
		in.doubt = anyFile
	}
	return in
}

func configDoubt(file *syntax.File, followed map[*hclsyntax.FunctionCallExpr]bool) doubt {
	found := noDoubt
	syntax.Visit(file.Body(), func(node hclsyntax.Node) {
		switch node := node.(type) {
		case *hclsyntax.Block:
			if strings.HasSuffix(node.Type, "_hook") {
				found = max(found, anyData)
			}
		case *hclsyntax.FunctionCallExpr:
			reads := eval.ReadsFile(node.Name) || strings.HasPrefix(node.Name, "read_") ||
				node.Name == "sops_decrypt_file"
			if reads && !followed[node] {
				found = anyFile
			} else if node.Name == "run_cmd" || node.Name == "templatefile" {
				found = max(found, anyData)
			}
		}
	})
	return found
}
