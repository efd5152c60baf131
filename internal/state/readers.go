package state

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/term"
)

// readers is whatever in the repository reads states by their location.
type readers struct {
	// lookups are those whose values are used. An unused one cannot go stale, and finds the old state still there.
	lookups []*graph.Lookup
	// unseen names the code that could hold more.
	unseen []string
}

// publicModule matches an address in the public registry, whose modules cannot know a repository's keys.
var publicModule = regexp.MustCompile(`^(registry\.(terraform|opentofu)\.(io|org)/)?[\w-]+/[\w-]+/\w+(//.*)?$`)

func newReaders(g *graph.Graph) *readers {
	r := &readers{}
	for _, u := range g.Roots {
		for _, reach := range u.Reaches {
			if reach.Used && !reach.Converted {
				r.lookups = append(r.lookups, reach.Lookups...)
			}
			if reach.Problem != nil {
				r.unseen = append(r.unseen, reach.Address()+" in "+u.Dir+", whose instances are not known")
			}
		}
		if u.Role == graph.Terragrunt && (!u.Inspected() || u.Broken != nil || len(u.Cut) > 0) {
			r.unseen = append(r.unseen, "the module of "+u.Dir+", which was not inspected")
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		r.addUnseen(g.Modules[dir])
	}
	return r
}

func (r *readers) addUnseen(m *module.Module) {
	if m.Broken != nil {
		r.unseen = append(r.unseen, m.Broken.File+", which does not parse")
	}
	for _, call := range m.Calls {
		if source, _ := syntax.Literal(call.Expr("source")); call.Dir == "" && !module.IsLocalSource(source) && !publicModule.MatchString(source) {
			r.unseen = append(r.unseen, "module."+call.Name+" in "+m.Dir+", which was not inspected")
		}
	}
}

// certain describes the lookups that read a location or that name its unit, which may be nil. It gives "" for none.
func (r *readers) certain(u *graph.Unit, location backend.Location) string {
	var names []string
	for _, lookup := range r.lookups {
		if lookup.Location.Same(location) || u != nil && lookup.Producer == u {
			names = append(names, describe(lookup))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "The old key is read by " + few(names) + ", which would go stale without an error. Run tfrewire convert, or point the lookup at the new key."
}

// possible describes what might read a unit's state, or gives "".
func (r *readers) possible(u *graph.Unit) string {
	var names []string
	for _, lookup := range r.lookups {
		unsupported := lookup.Problem != nil && lookup.Problem.Reason == graph.UnsupportedBackend && lookup.Location.Backend != u.Location.Backend
		if lookup.Producer == nil && !unsupported && lookup.Location.CouldBe(u.Location) {
			names = append(names, describe(lookup)+", whose location is not known")
		}
	}
	if names = append(names, r.unseen...); len(names) == 0 {
		return ""
	}
	return "The old key may be read by " + few(names) + ". Settle that with --var, --source-map or the config, or check it and pass --assume-no-readers."
}

func describe(lookup *graph.Lookup) string {
	where := lookup.Reach.Block.Range()
	return fmt.Sprintf("%s in %s (%s:%d)", lookup.Address(), lookup.Reach.Unit.Dir, where.Filename, where.Start.Line)
}

// few uses semicolons, since the names hold commas.
func few(names []string) string { return strings.Join(term.First(names, 3), "; ") }
