package roots

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// workspaceUse is the evidence that a root is run in workspaces.
type workspaceUse struct {
	// sign follows "It", and is "" for a root that shows none.
	sign  string
	where hcl.Range
	// stored are the workspaces that have a local state, and named those that code mentions.
	stored, named []string
	// tagged says that the backend selects its workspaces by tags, so that roots cannot share their names.
	tagged bool
	// partners are the roots that this one reads in its own workspace, and those that read it in theirs.
	partners []*study
}

func (w *workspaceUse) note(sign string, where hcl.Range) {
	if w.sign == "" {
		w.sign, w.where = sign, where
	}
}

func (s *study) findWorkspaceUse() workspaceUse {
	var use workspaceUse
	s.findStoredWorkspaces(&use)
	selection := path.Join(s.dir, tree.TerraformCache, "environment")
	if text, err := s.files.Read(selection); err == nil {
		if name := strings.TrimSpace(string(text)); name != "" && name != backend.DefaultWorkspace {
			use.note("has the workspace "+name+" selected", hcl.Range{Filename: selection})
			use.named = append(use.named, name)
		}
	}
	_, root := s.bare.evaluate(s.loader)
	s.findWorkspaceReads(&use, root, s.code, map[string]bool{s.dir: true})
	if decl, declared := s.code.Backend(); declared {
		for _, name := range []string{"workspace_dir", "workspace_key_prefix"} {
			if attr := decl.Block.Body.Attributes[name]; attr != nil {
				use.note("sets "+name, attr.SrcRange)
			}
		}
		// workspaces { prefix = "vpc-" }
		for _, block := range syntax.Blocks(decl.Block.Body, "workspaces") {
			if block.Body.Attributes["name"] == nil {
				use.note("names no one workspace in its backend", block.DefRange())
				use.tagged = block.Body.Attributes["prefix"] == nil
			}
		}
	}
	return use
}

func (s *study) findStoredWorkspaces(use *workspaceUse) {
	if s.bare.Backend.Type != "local" {
		return
	}
	inAny := s.bare.Backend
	inAny.Workspace = workspacePlaceholder
	location, _ := backend.Locate(s.files, inAny)
	if !eval.KnownText(location.Key) {
		return
	}
	dir := path.Dir(path.Dir(location.Key))
	for _, entry := range s.files.List(dir) {
		if entry.Kind == tree.Dir {
			use.note("has workspaces in "+dir, hcl.Range{Filename: dir})
			use.stored = append(use.stored, entry.Name)
		}
	}
	if len(use.stored) > 0 && s.files.Stat(s.bare.Location.Key) == tree.File {
		use.stored = append(use.stored, backend.DefaultWorkspace)
	}
}

// findWorkspaceReads looks for terraform.workspace in a module, and in those that it calls.
func (s *study) findWorkspaceReads(use *workspaceUse, root *module.Instance, m *module.Module, seen map[string]bool) {
	for _, file := range m.Files {
		if !file.MayMention("workspace") {
			continue
		}
		for _, ref := range slices.Concat(file.RefsTo("terraform", "workspace"), file.RefsTo("tofu", "workspace")) {
			use.note("reads terraform.workspace", ref.Expr.Range())
			if m == root.Module {
				use.named = append(use.named, workspacesAround(root, ref)...)
			}
		}
	}
	for _, call := range m.Calls {
		if call.Dir != "" && !seen[call.Dir] {
			seen[call.Dir] = true
			s.findWorkspaceReads(use, root, s.loader.Load(call.Dir), seen)
		}
	}
}

// workspacesAround gives the names that code expects where it reads the workspace.
func workspacesAround(root *module.Instance, ref *syntax.Ref) []string {
	var names []string
	switch parent := parentOf(ref).(type) {
	case *hclsyntax.IndexExpr:
		// local.sizes[terraform.workspace]
		names = keysOf(root, parent.Collection)
	case *hclsyntax.FunctionCallExpr:
		// lookup(var.sizes, terraform.workspace, var.sizes["default"]), where "default" is only the fallback
		if parent.Name == "lookup" && len(parent.Args) > 1 {
			names = slices.DeleteFunc(keysOf(root, parent.Args[0]), func(name string) bool {
				return name == backend.DefaultWorkspace && len(parent.Args) > 2
			})
		}
	case *hclsyntax.BinaryOpExpr:
		// terraform.workspace == "prod"
		for _, side := range []hclsyntax.Expression{parent.LHS, parent.RHS} {
			if name, ok := syntax.Literal(side); ok && name != "" && name != backend.DefaultWorkspace {
				names = append(names, name)
			}
		}
	case *hclsyntax.Attribute:
		// locals { env = terraform.workspace }
		inLocals := ref.Block() != nil && ref.Block().Type == "locals"
		if inLocals && ref.Name(0) != "local" {
			for _, use := range root.Module.Uses("local", parent.Name) {
				names = append(names, workspacesAround(root, use.Ref)...)
			}
		}
	}
	return names
}

// parentOf gives the node that holds a reference, looking through parentheses and "${...}".
func parentOf(ref *syntax.Ref) hclsyntax.Node {
	for _, node := range slices.Backward(ref.Parents) {
		if expr, ok := node.(hclsyntax.Expression); !ok || syntax.Bare(expr) != ref.Expr {
			return node
		}
	}
	return nil
}

func keysOf(root *module.Instance, expr hclsyntax.Expression) []string {
	var keys []string
	if value := root.Eval(expr, module.Each{}); eval.IsMapping(value) {
		fields, _ := eval.Fields(value)
		for key := range fields {
			keys = append(keys, key)
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return !eval.KnownText(key) })
}

// noteWorkspacesRead finds the roots that never mention their workspaces, and that other roots read in one:
//
//	data "terraform_remote_state" "vpc" {
//	  workspace = terraform.workspace
func noteWorkspacesRead(studies []*study) {
	for _, reader := range studies {
		for _, lookup := range reader.code.Lookups {
			if lookup.Attr("workspace") != nil {
				reader.noteWorkspaceRead(lookup, studies)
			}
		}
	}
}

func (s *study) noteWorkspaceRead(lookup *module.Item, studies []*study) {
	for _, run := range s.runs {
		// A reader that is itself unexplained is in some workspace other than the default.
		unsure := s.workspaces.sign != "" && s.block.Workspace == nil
		if unsure {
			run.Workspace = workspacePlaceholder
		}
		_, root := run.evaluate(s.loader)
		value := func(name string) cty.Value { return root.Eval(lookup.Expr(name), module.Each{}) }
		workspace := eval.Text(value("workspace"))
		if workspace == "" || workspace == backend.DefaultWorkspace || !eval.KnownText(workspace) {
			continue
		}
		inDefault, _ := backend.Locate(s.files,
			backend.Config{Type: eval.Text(value("backend")), Settings: value("config"), Dir: s.dir})
		for _, producer := range studies {
			if !producer.bare.Location.Same(inDefault) {
				continue
			}
			producer.workspaces.note("is read in a workspace by "+s.dir, lookup.Attr("workspace").SrcRange)
			if strings.Contains(workspace, workspacePlaceholder) {
				producer.workspaces.partners = append(producer.workspaces.partners, s)
				s.workspaces.partners = append(s.workspaces.partners, producer)
			} else {
				producer.workspaces.named = append(producer.workspaces.named, workspace)
			}
		}
	}
}
