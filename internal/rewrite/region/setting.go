package region

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// settingSite is the expression that gives one setting of a unit's backend.
type settingSite struct {
	file *syntax.File
	// target is the path to edit, since file may be a link.
	target  string
	setting string
	expr    hclsyntax.Expression
	// byTerragrunt says that Terragrunt evaluates the file, so the setting can ask which unit it is for.
	byTerragrunt bool
	// generated says that the expression is in a heredoc, of which Terragrunt evaluates only the interpolations.
	generated bool
}

// findSetting gives the first of the named settings. It looks where init does, strongest first: in a -backend-config
// file, in remote_state, and in the backend block.
func findSetting(g *graph.Graph, u *graph.Unit, names ...string) (settingSite, bool) {
	for _, argument := range u.Arguments("init") {
		if name, isConfig := strings.CutPrefix(argument, "-backend-config="); isConfig {
			file := g.Syntax.Read(g.Tree, g.Tree.Join(u.Dir, name))
			if site, found := settingInBody(file, file.Body(), names); found {
				return site, true
			}
		}
	}
	if state := u.RemoteState; state != nil {
		for _, block := range state.In.File.Blocks("remote_state") {
			if site, found := settingInConfig(state.In.File, block.Body.Attributes["config"], names); found {
				return site, true
			}
		}
	}
	decl, declared := g.Loader.LoadFor(u.Unit, cmp.Or(u.ModuleDir(), u.Dir)).Backend()
	if !declared {
		return settingSite{}, false
	}
	if decl.File.Origin != module.Generated {
		return settingInBody(decl.File.File, decl.Block.Body, names)
	}
	for _, generate := range u.Generates {
		if generate.Label == decl.File.Label {
			return settingInGenerated(generate.Contents.In.File, generate.Contents.Expr, names)
		}
	}
	return settingSite{}, false
}

func settingInBody(file *syntax.File, body *hclsyntax.Body, names []string) (settingSite, bool) {
	for _, setting := range names {
		if attr := body.Attributes[setting]; attr != nil {
			return settingSite{file: file, setting: setting, expr: attr.Expr}, true
		}
	}
	for _, block := range syntax.Blocks(body, "workspaces") {
		return settingInBody(file, block.Body, names)
	}
	return settingSite{}, false
}

// settingInConfig also looks into a merge, and a local: config = merge(local.backend, { key = "app" })
func settingInConfig(file *syntax.File, config *hclsyntax.Attribute, names []string) (settingSite, bool) {
	if config == nil {
		return settingSite{}, false
	}
	objects := []hclsyntax.Expression{syntax.Bare(config.Expr)}
	if call, ok := objects[0].(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" {
		objects = call.Args
	}
	for _, setting := range names {
		for _, object := range slices.Backward(objects) {
			if entry := syntax.Entry(module.Contents(file, object), setting); entry != nil {
				return settingSite{file: file, setting: setting, expr: entry.ValueExpr, byTerragrunt: true}, true
			}
		}
	}
	return settingSite{}, false
}

// settingInGenerated looks in a heredoc that writes a backend block. Its ranges are those of the host.
func settingInGenerated(host *syntax.File, contents hclsyntax.Expression, names []string) (settingSite, bool) {
	code := embeddedCode(host, module.Contents(host, contents))
	if code == nil {
		return settingSite{}, false
	}
	for _, terraform := range code.Blocks("terraform") {
		backends := slices.Concat(syntax.Blocks(terraform.Body, "backend"), syntax.Blocks(terraform.Body, "cloud"))
		for _, block := range backends {
			site, found := settingInBody(host, block.Body, names)
			site.byTerragrunt, site.generated = true, true
			return site, found
		}
	}
	return settingSite{}, false
}

// where is the expression's range. In JSON the parser gives that of a string's content, shifted by its quote.
func (s settingSite) where() hcl.Range {
	where := s.expr.Range()
	if s.file.JSON {
		where.End.Byte = where.Start.Byte + len(jsonString.Find(s.file.Src[where.Start.Byte:]))
	}
	return where
}

var jsonString = regexp.MustCompile(`^"(\\.|[^"\\])*"`)
