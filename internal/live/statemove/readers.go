package statemove

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// readers is whatever in the repository reads states by their location.
type readers struct {
	// lookups are those whose values are used. An unused one cannot go stale, and finds the old state still there.
	lookups []*graph.Lookup
	// bridged are converted in their units, and are still read where Terraform runs alone, or by other repositories.
	bridged []*graph.Lookup
	// unseen names the code that could hold more.
	unseen []string
}

func newReaders(g *graph.Graph) *readers {
	r := &readers{}
	for _, u := range g.Roots {
		for _, reach := range u.AllReaches() {
			if reach.Used && !reach.Converted {
				r.lookups = append(r.lookups, reach.Lookups...)
			}
			if reach.Converted && (u.Adopted() || isInPublicModule(g, reach)) {
				r.bridged = append(r.bridged, reach.Lookups...)
			}
			if reach.Problem != nil {
				r.unseen = append(r.unseen, reach.Address()+" in "+u.Dir+", whose instances are not known")
			}
		}
		// A module of the public registry knows nothing of this repository's states.
		unread := !u.Inspected() && !isPublic(u.Source.Text)
		if u.Role == graph.Terragrunt && (unread || u.Broken != nil || len(u.Cut) > 0) {
			r.unseen = append(r.unseen, "the module of "+u.Dir+", which was not inspected")
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		r.addUnseen(g.Modules[dir])
	}
	for _, file := range g.Tree.Files(".") {
		if path.Base(file) == "terragrunt.stack.hcl" {
			r.addRemoteUnits(g, file)
		}
	}
	return r
}

func isInPublicModule(g *graph.Graph, reach *graph.Reach) bool {
	return slices.ContainsFunc(g.Above(reach.Instance.Module.Dir), g.Options.Config.IsPublic)
}

// isPublic recognises a unit's source such as tfr:///terraform-aws-modules/vpc/aws?version=5.8.1.
func isPublic(text string) bool {
	address, fromRegistry := strings.CutPrefix(text, "tfr://")
	return fromRegistry && source.Parse(strings.TrimPrefix(address, "/")).Public()
}

// addRemoteUnits notes the units and stacks that a stack takes from another repository.
func (r *readers) addRemoteUnits(g *graph.Graph, stack string) {
	dir := path.Dir(stack)
	config := g.UnitLoader(dir).Load(stack).Own
	for _, block := range slices.Concat(config.File.Blocks("unit"), config.File.Blocks("stack")) {
		location := source.Parse(eval.Text(config.Attribute(block.Body, "source"))).Path()
		// A stack often names its own repository by URL.
		isOwn := slices.ContainsFunc(g.Units, func(u *graph.Unit) bool {
			return u.Stack != "" && strings.HasSuffix(strings.TrimSuffix(location, "/"), "/"+u.Dir)
		})
		isLocal := eval.KnownText(location) && g.Tree.Stat(g.Tree.Join(dir, location)) == tree.Dir
		if !isOwn && !isLocal {
			r.unseen = append(r.unseen,
				fmt.Sprintf("the %s %q of %s, which was not inspected", block.Type, syntax.Label(block), stack))
		}
	}
}

// of says what keeps a unit's state at its old key, or gives "".
func (r *readers) of(u *graph.Unit, j *job, options Options) string {
	if certain := r.certain(u, j, options); certain != "" || options.AssumeNoReaders {
		return certain
	}
	return r.possible(j.rekey.From)
}

func (r *readers) addUnseen(m *module.Module) {
	if m.Broken != nil {
		r.unseen = append(r.unseen, m.Broken.File+", which does not parse")
	}
	for _, call := range m.Calls {
		text, _ := syntax.Literal(call.Expr("source"))
		if call.Dir == "" && !source.IsLocal(text) && !source.Parse(text).Public() {
			r.unseen = append(r.unseen, "module."+call.Name+" in "+m.Dir+", which was not inspected")
		}
	}
}

// certain describes the lookups that read a job's old key or that name its unit, which may be nil. It gives "" for
// none, and where they are to be repointed, for which the job keeps them.
func (r *readers) certain(u *graph.Unit, j *job, options Options) string {
	var names []string
	for _, lookup := range r.lookups {
		if lookup.Location.Same(j.rekey.From) || u != nil && lookup.Producer == u {
			j.readers = append(j.readers, lookup)
			names = append(names, describe(lookup))
		}
	}
	if len(names) == 0 || options.RepointLookups {
		return ""
	}
	return "The old key is read by " + few(names) + ", which would go stale without an error. " +
		"Run tfrewire convert, or point the lookup at the new key with tfrewire state move --repoint-lookups."
}

// possible describes what might read a location, or gives "".
func (r *readers) possible(location backend.Location) string {
	names := r.mayRead(location)
	if len(names) == 0 {
		return ""
	}
	return "The old key may be read by " + few(names) + ". " +
		"Settle that with --var, --source-map or the config, or check it and pass --assume-no-readers."
}

func (r *readers) mayRead(location backend.Location) []string {
	var names []string
	for _, lookup := range r.lookups {
		unsupported := lookup.Problem != nil && lookup.Problem.Reason == graph.UnsupportedBackend &&
			lookup.Location.Backend != location.Backend
		if lookup.Producer == nil && !unsupported && lookup.Location.CouldBe(location) {
			names = append(names, describe(lookup)+", whose location is not known")
		}
	}
	for _, lookup := range r.bridged {
		if lookup.Location.Same(location) {
			names = append(names, describe(lookup)+", whose bridge serves those who do not run it with Terragrunt")
		}
	}
	return append(names, r.unseen...)
}

func describe(lookup *graph.Lookup) string {
	where := lookup.Reach.Block.Range()
	return fmt.Sprintf("%s in %s (%s:%d)", lookup.Address(), lookup.Reach.Unit.Dir, where.Filename, where.Start.Line)
}

// few uses semicolons, since the names hold commas.
func few(names []string) string { return strings.Join(words.First(names, 3), "; ") }
