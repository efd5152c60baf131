package wireregion

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// origin is an expression of Terraform code from which a provider's argument has its value.
type origin struct {
	in   *module.Instance
	file *module.File
	expr hclsyntax.Expression
	// name is that of the argument or the local that holds it.
	name compare.Name
}

// providerWays gives the ways to make a provider's argument follow.
func (s *survey) providerWays(m member, c carrier, f form) []way {
	if c.expr == nil {
		return s.envWays(m, c.argument, f)
	}
	start := origin{in: c.in, file: c.file, expr: c.expr, name: compare.ProviderArgument(c.provider, c.argument)}
	variable, from := trace(start, m.home)
	if variable != "" {
		value, _ := region.RootOf(s.graph, m.Unit).Var(variable)
		own := formOf(knownText(value), m.home)
		own.env = f.env
		return s.variableWays(m, variable, own)
	}
	var ways []way
	if _, isLiteral := syntax.Literal(from.expr); isLiteral && from == start && c.file.Origin == module.Generated {
		for _, st := range s.templateSites(m, c, f) {
			ways = append(ways, way{st})
		}
	}
	// A module that another calls has no inputs of its own.
	if from.in.Parent != nil {
		return ways
	}
	return append(ways, s.codeWays(m, c, from, f)...)
}

// trace follows an expression through locals and calls, to the variable of the unit's module that gives its region.
// Where there is none, it gives the last expression that serves nothing which must keep its region.
func trace(from origin, h *home) (variable string, last origin) {
	for _, ref := range syntax.RefsIn(from.expr) {
		name := ref.Name(1)
		if !ref.Is("var") && !ref.Is("local") || ref.Name(2) != "" {
			continue
		}
		if regionIn(knownText(from.in.Eval(ref.Expr, module.Each{}))) != h.region {
			continue
		}
		switch call := from.in.Call; {
		case ref.Is("local"):
			local := from.in.Module.Locals[name]
			variable, last = trace(origin{from.in, local.File, local.Expr, compare.Local(name)}, h)
			if variable != "" || !from.in.Module.HasUse(keepsRegion, "local", name) {
				return variable, last
			}
		case from.in.Parent == nil:
			return name, from
		case call.Expr(name) != nil:
			return trace(origin{from.in.Parent, call.Decls[0].File, call.Expr(name), compare.Argument(call.Name, name)}, h)
		}
	}
	return "", from
}

// codeWays has code read a variable, which an input then sets: one that it has for the region already, or a new one
// whose default keeps the other units as they are.
func (s *survey) codeWays(m member, c carrier, from origin, f form) []way {
	expr := s.written(from, c)
	if expr == nil {
		return nil
	}
	where := expr.Range()
	edit := site{
		kind: code, file: from.file.Path, start: where.Start.Byte, end: where.End.Byte,
		form: form{suffix: f.suffix}, old: s.parse(from.file.Path).Text(where), name: from.name,
	}
	users := s.usersOf(from.file.Path)
	declaring := func(name string) int {
		return len(slices.DeleteFunc(slices.Clone(users), func(u *graph.Unit) bool {
			return region.RootOf(s.graph, u).Module.Variables()[name] == nil
		}))
	}
	var ways []way
	add := func(name string, declares bool) {
		edit.variable, edit.declares = name, declares
		for _, w := range s.variableWays(m, name, form{env: f.env}) {
			ways = append(ways, append(way{edit}, w...))
		}
	}
	for _, other := range m.carriers {
		if other.variable != "" && knownText(other.value) == m.home.value && declaring(other.variable) == len(users) {
			add(other.variable, false)
		}
	}
	names := []string{"aws_region", "region", "provider_region"}
	if !strings.HasPrefix(c.provider, "aws") {
		names = names[1:]
	}
	// A module that cannot be read may well declare a usual name.
	if slices.ContainsFunc(users, func(u *graph.Unit) bool { return !u.Inspected() }) {
		names = []string{"default_provider_region"}
	}
	for _, name := range names {
		if declaring(name) == 0 {
			add(name, true)
		}
	}
	return ways
}

// written gives an expression as its file has it, or nil. That of generated code lies elsewhere in the template.
func (s *survey) written(from origin, c carrier) hclsyntax.Expression {
	if from.file.Origin != module.Generated || from.file.Reader == "file" {
		return from.expr
	}
	doc := emit.Open(draft.New(s.graph), from.file)
	if doc == nil || doc.Err != nil || from.expr != c.expr {
		return nil
	}
	blocks := slices.DeleteFunc(syntax.Blocks(doc.Body(), "provider", c.provider), func(block *hclsyntax.Block) bool {
		return block.Body.Attributes["alias"] != nil
	})
	if len(blocks) != 1 || blocks[0].Body.Attributes[c.argument] == nil {
		return nil
	}
	return blocks[0].Body.Attributes[c.argument].Expr
}

// usersOf lists the roots whose own module has a file.
func (s *survey) usersOf(name string) []*graph.Unit {
	if s.users == nil {
		s.users = map[string][]*graph.Unit{}
		for _, u := range s.graph.Roots {
			for _, file := range region.RootOf(s.graph, u).Module.Files {
				s.users[file.Path] = append(s.users[file.Path], u)
			}
		}
	}
	return s.users[name]
}
