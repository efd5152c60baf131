package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/tftest"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// An example has no unit to set a module's new variables. So it takes over the lookup, and passes what that reads:
//
//	module "app" {
//	  source = "../.."
//	  vpc_id = data.terraform_remote_state.vpc.outputs.id
//	}

// exampleMarker starts the comment by which such a block is known. It carries the version of the form.
const exampleMarker = "# tfrewire example v1:"

var exampleDirs = []string{"example", "examples", "fixture", "fixtures", "test-fixtures"}

// isExample reports whether a root only shows or tries out modules.
func (x *index) isExample(u *graph.Unit) bool {
	if u.Role == graph.Terragrunt || u.Excluded || x.options.refused[u.Dir] != nil {
		return false
	}
	return slices.ContainsFunc(strings.Split(u.Dir, "/"), func(name string) bool {
		return slices.Contains(exampleDirs, name)
	})
}

// movesToExample reports whether a reach is an example's, and can be written in the example itself.
func (x *index) movesToExample(r *reach) bool {
	if !x.isExample(r.Unit) || r.Instance.Parent == nil || r.Keep != nil {
		return false
	}
	_, ok := bodyAtRoot(r)
	return ok
}

// exampleProblem accounts for a block that an example has taken over, and gives nil for any other.
func exampleProblem(m *member) *graph.Problem {
	decl := m.block.Decls[0]
	if decl.File.JSON || !strings.Contains(decl.File.Text(decl.Block.Range()), exampleMarker) {
		return nil
	}
	return graph.Problemf(Configured, "An example keeps it, since no unit sets the variables of what that calls.")
}

// example is what one example takes over.
type example struct {
	index *index
	root  *graph.Unit
	// lookups are its new blocks, and taken gives the one that stands for each reach.
	lookups []*exampleLookup
	taken   map[*reach]*exampleLookup
	// values gives what takes the place of each variable that was threaded up to it.
	values map[string]string
	// targets gives the new target of each override in the tests that run it.
	targets map[hcl.Range]string
}

type exampleLookup struct {
	name, body string
	// call is the example's own call that leads to the block.
	call *module.Call
}

func (l *exampleLookup) address() string { return "data." + module.RemoteState + "." + l.name }

// giveExamplesValues moves into the examples those lookups that no unit needs any more. It gives the index of the
// result.
func (s *steps) giveExamplesValues(wired *index) (*index, error) {
	leaving := slices.DeleteFunc(slices.Clone(wired.sites), func(site *site) bool {
		reachedByExample := slices.ContainsFunc(site.reaches, func(r *reach) bool { return wired.isExample(r.Unit) })
		return !reachedByExample || !site.bridged || site.edited != nil || !wired.canContract(site, wired.movesToExample)
	})
	if len(leaving) == 0 || wired.options.KeepBridges {
		return wired, nil
	}
	expect := compare.Expect{Code: compare.Code{}, TakenOver: map[string]map[string]string{}}
	tests := wired.testsAbove(leaving)
	for _, u := range wired.graph.Roots {
		if !wired.isExample(u) {
			continue
		}
		e := &example{index: wired, root: u, taken: map[*reach]*exampleLookup{}}
		problem := e.findValues(wired.newSupply(leaving))
		if problem == nil {
			problem = e.findTargets(tests)
		}
		if problem != nil {
			s.notes = append(s.notes, diag.Warnf("example-values", "An example needs values",
				"%s. So %s cannot take over the lookup, and has variables for its outputs. Give them values.",
				problem.cause, u.Dir).At(problem.site.members[0].block.Range()))
		} else if len(e.values) > 0 {
			e.write(s, &expect)
		}
	}
	err := s.record(plan.Examples, "Move the lookups of "+words.Count(len(expect.TakenOver), "example")+" into them",
		"No unit runs an example, so it reads the remote state itself, and passes\nthe outputs to the module.", expect)
	if err != nil || s.draft.Graph() == wired.graph {
		return wired, err
	}
	return newIndex(s.draft.Graph(), wired.options), nil
}

func (e *example) findValues(supplied supply) *unsupplied {
	supplied.read = e.takeOver
	e.values = map[string]string{}
	m := e.root.Module
	for _, name := range slices.Sorted(maps.Keys(m.Variables())) {
		_, set := e.root.Vars.Set[name]
		threaded := bridge.OnlyPassedOn(m, name) && e.index.cannotEdit(m.Variables()[name].Decls[0].File) == nil
		if set || !threaded || supplied.siteBelow(variableName{m.Dir, name}) == nil {
			continue
		}
		text, problem := supplied.value(e.root.Root, name)
		if problem != nil {
			return problem
		}
		e.values[name] = orNull(text)
	}
	return nil
}

// takeOver gives the example a block like a slot's, and spells the slot's value in it.
func (e *example) takeOver(in *module.Instance, read *slot) (string, *unsupplied) {
	r := e.index.reachAt[reachKey{in, read.site.name}]
	if r == nil {
		return "", nil
	}
	body, ok := bodyAtRoot(r)
	if !ok || in.Parent == nil {
		return "", unsuppliedf(read.site, "The block reads something that only its own module has")
	}
	for in.Parent.Parent != nil {
		in = in.Parent
	}
	e.taken[r] = e.lookupWith(read.site.name, body, in.Call)
	block, selection := e.taken[r].address(), ".outputs"
	if read.Output != "" {
		selection += spell.Selector(read.Output)
	}
	switch read.site.form.Repeat {
	case module.Count:
		return block + "[*]" + selection, nil
	case module.ForEach:
		return fmt.Sprintf("{ for key, state in %s : key => state%s }", block, selection), nil
	default:
		return block + selection, nil
	}
}

// lookupWith gives the example's block that has this body, adding one if it is the first.
func (e *example) lookupWith(stem, body string, call *module.Call) *exampleLookup {
	if i := slices.IndexFunc(e.lookups, func(l *exampleLookup) bool { return l.body == body }); i >= 0 {
		return e.lookups[i]
	}
	isTaken := func(name string) bool {
		hasTheName := func(l *exampleLookup) bool { return l.name == name }
		return e.root.Module.Lookup(name) != nil || slices.ContainsFunc(e.lookups, hasTheName)
	}
	added := &exampleLookup{name: spell.FreeName(isTaken, stem), body: body, call: call}
	e.lookups = append(e.lookups, added)
	return added
}

// findTargets points the overrides of the tests that run the example at its new blocks.
func (e *example) findTargets(tests []*tftest.File) *unsupplied {
	e.targets = map[hcl.Range]string{}
	for _, file := range tests {
		for _, run := range file.Runs {
			if run.Dir != e.root.Dir {
				continue
			}
			if problem := e.retarget(run); problem != nil {
				return problem
			}
		}
	}
	return nil
}

func (e *example) retarget(run tftest.Run) *unsupplied {
	standsFor := map[*exampleLookup]*reach{}
	for _, r := range e.index.reaches {
		lookup := e.taken[r]
		for _, override := range run.Overrides() {
			covered := func(l *graph.Lookup) bool { return override.Covers(r.Instance, r.Block.Name, l.Each) }
			if lookup == nil || override.IsMock() || !slices.ContainsFunc(r.Lookups, covered) {
				continue
			}
			where := override.Block.Body.Attributes["target"].Expr.Range()
			// The key of an instance of the block itself stays.
			_, key, _ := strings.Cut(run.File.Text(where), module.RemoteState+"."+r.Block.Name)
			splits := e.targets[where] != "" && e.targets[where] != lookup.address()+key
			joins := standsFor[lookup] != nil && standsFor[lookup] != r
			if splits || joins || !e.index.mayEdit(run.File.Path) {
				return unsuppliedf(r.member.site, "The override at %s would have no one target", position(where))
			}
			e.targets[where], standsFor[lookup] = lookup.address()+key, r
		}
	}
	return nil
}

func (e *example) write(s *steps, expect *compare.Expect) {
	m := e.root.Module
	for _, lookup := range e.lookups {
		decl := lookup.call.Decls[0]
		emit.Open(s.draft, decl.File).InsertBefore(decl.Block.Range(), fmt.Sprintf("data %q %q {\n%s %s\n%s\n}",
			module.RemoteState, lookup.name, exampleMarker, "reads what a unit would pass to the module.", lookup.body))
		expect.Code.Add(m.Dir, compare.Lookup(lookup.name))
	}
	for name, text := range e.values {
		for _, passed := range passingsOf(m, name) {
			expect.Code.Add(m.Dir, compare.Argument(passed.call.Name, passed.argument))
		}
		for _, use := range m.Uses("var", name) {
			if use.Block().Type == "module" {
				emit.Open(s.draft, use.File).Replace(use.Head(2), text)
			}
		}
		decl := m.Variables()[name].Decls[0]
		doc := emit.Open(s.draft, decl.File)
		doc.DropIfEmpty = !e.index.modules.Linked(doc.Path)
		doc.Remove(decl.Block.Range())
		expect.Code.Add(m.Dir, compare.Variable(name))
	}
	for where, target := range e.targets {
		s.draft.File(where.Filename).Replace(where, target)
		expect.Files = append(expect.Files, where.Filename)
	}
	expect.TakenOver[m.Dir] = map[string]string{}
	for r, lookup := range e.taken {
		expect.TakenOver[m.Dir][r.Address()] = lookup.address()
	}
}
