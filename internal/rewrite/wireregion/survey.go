package wireregion

import (
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// survey is what the step knows of the repository before it edits anything.
type survey struct {
	graph *graph.Graph
	// inAnyEnv is the repository with every get_env unknown.
	inAnyEnv func() *graph.Graph
	// members are the environment's units that are in a region.
	members []member
	homes   []*home
	// globals are the environment's global directories that find no region.hcl.
	globals []string
	// local is the name under which a region.hcl holds its region.
	local string
	// viewers holds those of each Terragrunt file, by its path with links resolved.
	viewers map[string][]viewer
	// before is the probe of the repository as it is, but for the region files that it lacks.
	before probe
	// users holds the answers of usersOf.
	users map[string][]*graph.Unit
	// templates remembers where in a generate block each provider's argument comes from.
	templates map[templateKey][]site
}

// member is a unit in a region.
type member struct {
	*graph.Unit
	home     *home
	carriers []carrier
}

// viewer is a file as one unit evaluates it.
type viewer struct {
	unit   *graph.Unit
	config *unit.Config
}

func newSurvey(g *graph.Graph, options Options) *survey {
	s := &survey{
		graph: g, inAnyEnv: sync.OnceValue(g.InAnyEnv),
		viewers: map[string][]viewer{}, templates: map[templateKey][]site{},
	}
	for _, u := range g.Units {
		for _, config := range u.Configs() {
			name := s.resolved(config.File.Path)
			s.viewers[name] = append(s.viewers[name], viewer{u, config})
		}
		if tree.Within(options.Env, u.Dir) && !u.Excluded && u.Runs() && u.Stack == "" {
			s.place(u, options)
		}
	}
	s.local = s.chooseLocal()
	s.before = s.probe(g.Tree.With(s.missingFiles()))
	return s
}

// place makes a unit a member of its home, or notes its global directory.
func (s *survey) place(u *graph.Unit, options Options) {
	where := placeOf(s.graph, u, options)
	switch {
	case where.Dir == "":
	case where.Global():
		if fileAbove(s.graph.Tree, u.Dir) == "" && !slices.Contains(s.globals, where.Dir) {
			s.globals = append(s.globals, where.Dir)
		}
	default:
		i := slices.IndexFunc(s.homes, func(h *home) bool { return h.dir == where.Dir })
		if i < 0 {
			i = len(s.homes)
			s.homes = append(s.homes, newHome(s.graph, where))
		}
		s.members = append(s.members, member{Unit: u, home: s.homes[i], carriers: carriersOf(s.graph, u)})
	}
}

// placeOf also knows a directory with a name of the repository's own, such as stage/dublin, by its region.hcl.
func placeOf(g *graph.Graph, u *graph.Unit, options Options) region.Place {
	if where := region.PlaceOf(g, u); where.Dir != "" {
		return where
	}
	for dir := path.Dir(u.Dir); dir != options.Env && tree.Within(options.Env, dir); dir = path.Dir(dir) {
		if path.Base(dir) == options.GlobalDir {
			return region.Place{Dir: dir}
		}
		if name, value := regionLocal(g, path.Join(dir, region.File)); name != "" {
			return region.Place{Dir: dir, Region: region.Normal(value)}
		}
	}
	return region.Place{}
}

func (s *survey) resolved(name string) string {
	if resolved, err := s.graph.Tree.Resolve(name); err == nil {
		return resolved
	}
	return name
}

func (s *survey) parse(name string) *syntax.File { return s.graph.Syntax.Read(s.graph.Tree, name) }

// homeOf gives the home that holds a unit, or nil.
func (s *survey) homeOf(u *graph.Unit) *home {
	for _, h := range s.homes {
		if tree.Within(h.dir, u.Dir) {
			return h
		}
	}
	return nil
}

func (s *survey) isGlobal(u *graph.Unit) bool {
	return slices.ContainsFunc(s.globals, func(dir string) bool { return tree.Within(dir, u.Dir) })
}

// quiet evaluates in a file, and does not count a failure among the unit's problems.
type quiet struct{ *unit.Config }

// Failed implements eval.Scope.
func (quiet) Failed(diag.Diagnostic) {}

func evalIn(config *unit.Config, expr hclsyntax.Expression) cty.Value {
	return eval.Expr(quiet{config}, expr)
}

// evalText evaluates source as if it stood in a file. No source is null.
func evalText(config *unit.Config, source string) cty.Value {
	expr, err := syntax.ParseExpression(config.File.Path, []byte(source))
	if source == "" || err != nil {
		return eval.Null
	}
	return evalIn(config, expr)
}

// knownText gives a string that holds no unknown, and "" for any other value.
func knownText(value cty.Value) string {
	if text, isString := eval.String(value); isString && eval.KnownText(text) {
		return text
	}
	return ""
}
