package workcopy

import (
	"cmp"
	"maps"
	"path"
	"regexp"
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

// readRoot notes the root's own files, which are hidden if its directory is, and the paths that its variables hold.
func (s *Survey) readRoot() {
	for _, entry := range s.files.List(s.root) {
		loaded := syntax.IsTerraform(entry.Name) || slices.Contains(s.unit.Vars.Files, path.Join(s.root, entry.Name))
		if loaded {
			s.read(entry.Name, hcl.Range{Filename: path.Join(s.root, entry.Name)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.unit.Vars.Set)) {
		if variable := s.unit.Module.Variables()[name]; variable != nil {
			for _, text := range eval.StringsIn(s.unit.Vars.Set[name].Value) {
				s.mention(text, pathName.MatchString(name), variable.Range())
			}
		}
	}
}

func (s *Survey) readInstance(in *module.Instance) {
	s.readCalls(in)
	s.readLookups(in)
	s.readBlocks(in)
	for _, file := range in.Module.Files {
		if file.Linked {
			s.readLink(path.Join(in.Module.Dir, file.Name))
		}
		for _, at := range s.sitesIn(file.File) {
			s.readSite(in, file, at)
		}
	}
}

func (s *Survey) readCalls(in *module.Instance) {
	for _, call := range in.Module.Calls {
		text, isLiteral := syntax.Literal(call.Expr("source"))
		if !isLiteral {
			// OpenTofu takes source = "${local.modules}/app".
			text = eval.Text(in.Eval(call.Expr("source"), module.Each{}))
			s.warn(call.Range(),
				"The source of module.%s is computed, so what that module reads was not seen.", call.Name)
		}
		text = strings.ReplaceAll(text, `\`, "/")
		if !strings.HasPrefix(text, "./") && !strings.HasPrefix(text, "../") && !callsByPath(call) {
			s.readArguments(in, "module."+call.Name, call.Item)
			continue
		}
		if tree.IsAbs(text) {
			continue
		}
		way := path.Join(in.Way(), text)
		dir := s.files.Join(s.root, way)
		s.read(way, call.Range())
		if call.Dir == "" || call.Dir == dir {
			continue
		}
		// Terraform follows a link and goes on from its target. In the copy, the link is a directory.
		s.seesPlace = true
		if resolved, _ := s.files.Resolve(dir); resolved != call.Dir {
			s.faults = append(s.faults, fault(OwnDirectory, call.Range(), "Call the linked module by its real path.",
				"module.%s climbs out of a linked directory. In Terragrunt's copy that is no link, and the call "+
					"would lead to %s.", call.Name, dir))
		}
	}
}

// readLookups notes the local states that are read by a path: the copy has to bring them along.
func (s *Survey) readLookups(in *module.Instance) {
	for _, lookup := range in.Module.Lookups {
		for _, each := range instancesOf(in, lookup.Decls[0].Block) {
			if eval.Text(in.Eval(lookup.Expr("backend"), each)) != "local" {
				continue
			}
			config := in.Eval(lookup.Expr("config"), each)
			s.read(cmp.Or(eval.Text(eval.Field(config, "path")), backend.LocalFile), lookup.Range())
			if dir := eval.Text(eval.Field(config, "workspace_dir")); dir != "" {
				s.read(dir, lookup.Range())
			}
		}
	}
}

func (s *Survey) readSite(in *module.Instance, file *module.File, at site) {
	switch node := at.node.(type) {
	case *hclsyntax.Block:
		s.warnOfCommand(node.DefRange())
	case *hclsyntax.ScopeTraversalExpr:
		s.seesPlace = true
	case *hclsyntax.FunctionCallExpr:
		for _, scope := range at.scopes(in) {
			s.readCall(in, scope, file, at)
		}
	case *hclsyntax.TemplateExpr:
		if !at.mayBePath() {
			return
		}
		meant := anchored(node) || pathName.MatchString(at.attribute())
		for _, scope := range at.scopes(in) {
			s.mention(eval.Text(in.Eval(node, scope)), meant, node.Range())
		}
	}
}

var (
	// pathName matches the names of the arguments and variables that usually hold a path.
	pathName = regexp.MustCompile(`(?i)(file|filename|path|dir|directory|source|chart|context)s?$`)
	fileCall = regexp.MustCompile(`file\w*\(`)
)

func (s *Survey) readCall(in *module.Instance, scope module.Each, file *module.File, at site) {
	call := at.node.(*hclsyntax.FunctionCallExpr)
	if call.Name == "format" || call.Name == "join" {
		s.mention(eval.Text(in.Eval(call, scope)), true, call.Range())
		return
	}
	text := eval.Text(in.Eval(call.Args[0], scope))
	last := call.Args[len(call.Args)-1]
	switch call.Name {
	case "abspath":
		s.seesPlace = true
		s.mention(text, true, call.Range())
	case "fileset":
		s.list(text, eval.Text(in.Eval(last, scope)), file, at)
	default:
		s.read(text, call.Range())
	}
	if call.Name != "templatefile" || !eval.KnownText(text) {
		return
	}
	// A template may read files of its own, from the same working directory.
	if src, _ := s.files.Read(s.files.Join(s.root, text)); fileCall.Match(src) {
		looked := func(name string) { s.read(tree.Rel(s.root, name), call.Range()) }
		files := eval.Files{Tree: s.files, Dir: s.root, Looked: looked}
		_, _ = files.Function(call.Name, []cty.Value{cty.StringVal(text), in.Eval(last, scope)})
	}
}
