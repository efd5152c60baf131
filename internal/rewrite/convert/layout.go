package convert

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// layout is every variable that conversion needs, whether or not this run writes it.
type layout struct {
	index *index
	// verdicts are the layout's own copy, in which it keeps the lookups that it cannot feed.
	verdicts *Verdicts

	variables map[string][]*variable
	// slots lists the slots that each module declares, and instances the instances of it that lead to a lookup.
	slots     map[string][]*slot
	instances map[string][]*module.Instance
	feeds     map[feedKey]feed
	names     map[string]map[string]bool
	// keptMore says that laying out found a reach that cannot be fed, so the layout must be made again.
	keptMore bool
}

// variable is one that a module has or needs on the way from a unit down to some slots.
type variable struct {
	dir, name string
	kind      cty.Type
	// exists says that the code declares it already.
	exists  bool
	targets []*target
	// origins are the slots that it leads to, and depends the variables that decide their producers.
	origins []*slot
	depends []string
}

// target is one thing that a variable feeds: a slot of its own module, or a variable of a module that it calls.
type target struct {
	slot  *slot
	call  *module.Call
	child *variable
	// spread is how the variable holds a value for each instance of the call. It is Single where they share one.
	spread module.Repeat
	// exists says that the call passes the argument already.
	exists bool
}

// layOut finds the variables that the verdicts need. Keeping one lookup can cost another its variable, so it starts
// again until it keeps no more.
func layOut(verdicts *Verdicts) *layout {
	for {
		l := &layout{
			index:     verdicts.index,
			verdicts:  verdicts.clone(),
			variables: map[string][]*variable{},
			slots:     map[string][]*slot{},
			instances: map[string][]*module.Instance{},
			feeds:     map[feedKey]feed{},
			names:     map[string]map[string]bool{},
		}
		l.fill()
		if !l.keptMore {
			return l
		}
		verdicts = l.verdicts
	}
}

func (l *layout) fill() {
	seen := map[*module.Instance]bool{}
	var homes []string
	for _, s := range l.index.sites {
		if !s.bridged && !slices.ContainsFunc(s.reaches, l.verdicts.wanted) {
			continue
		}
		if !s.bridged {
			l.nameSlots(s)
		}
		for _, dir := range s.homes() {
			l.slots[dir] = append(l.slots[dir], l.index.slotsDeclared(s, dir)...)
			homes = append(homes, dir)
		}
		for _, r := range s.reaches {
			for in := r.Instance; in != nil && !seen[in]; in = in.Parent {
				l.instances[in.Module.Dir] = append(l.instances[in.Module.Dir], in)
				seen[in] = true
			}
		}
	}
	relevant := map[string]bool{}
	for _, dir := range l.index.graph.Above(homes...) {
		relevant[dir] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(relevant)) {
		l.variablesOf(dir, relevant)
	}
	l.checkUnits()
	l.checkRefs()
	l.checkPartners()
}

// variablesOf lays out a module, after the modules that it calls.
func (l *layout) variablesOf(dir string, relevant map[string]bool) []*variable {
	if variables, done := l.variables[dir]; done || !relevant[dir] {
		return variables
	}
	l.variables[dir] = nil
	var variables []*variable
	for _, s := range l.slots[dir] {
		variables = append(variables, &variable{
			dir:     dir,
			name:    s.Variable,
			kind:    s.kind,
			exists:  s.site.bridged,
			targets: []*target{{slot: s}},
			origins: []*slot{s},
			depends: l.slotDepends(s, dir),
		})
	}
	for _, caller := range l.callsOf(dir) {
		for _, child := range l.variablesOf(caller.Call.Dir, relevant) {
			own := child.targets[0].slot
			if own == nil || len(child.targets) > 1 || slices.Contains(own.site.slotsRead(child.dir), own) {
				variables = l.connect(variables, caller, child)
			}
		}
	}
	l.nameVariables(variables)
	for _, v := range variables {
		l.checkUses(v)
	}
	l.variables[dir] = variables
	return variables
}

// callsOf lists the calls that any variant of a module makes, each once.
func (l *layout) callsOf(dir string) []graph.CallSite {
	var callers []graph.CallSite
	seen := map[[2]string]bool{}
	for _, m := range l.index.modules.Variants(dir) {
		for _, call := range m.Calls {
			if key := [2]string{call.Name, call.Dir}; !seen[key] {
				seen[key] = true
				callers = append(callers, graph.CallSite{Module: m, Call: call})
			}
		}
	}
	return callers
}

// connect gives a child's variable a variable of the caller to be fed from.
func (l *layout) connect(variables []*variable, caller graph.CallSite, child *variable) []*variable {
	in := &target{call: caller.Call, child: child}
	fresh := &variable{dir: caller.Module.Dir, targets: []*target{in}, origins: child.origins}
	var varies bool
	fresh.depends, varies = callDepends(caller, child.depends)
	// The call passes the variable already: vpc_id = var.vpc_id
	if argument := caller.Call.Expr(child.name); argument != nil && child.exists {
		return l.connectExisting(variables, caller, fresh, argument)
	}
	if problem := l.threadProblem(caller); problem != nil {
		l.keepBelow(fresh, problem)
		return variables
	}
	in.spread = l.spread(fresh, varies)
	fresh.kind = collectionOf(in.spread, child.kind)
	for _, v := range variables {
		// Two calls that read the same output share one variable.
		if !v.exists && v.kind.Equals(fresh.kind) && l.sameValue(v, fresh) {
			l.absorb(v, fresh)
			return variables
		}
	}
	return append(variables, fresh)
}

func (l *layout) connectExisting(
	variables []*variable, caller graph.CallSite, fresh *variable, argument hclsyntax.Expression,
) []*variable {
	in := fresh.targets[0]
	fresh.name, in.spread = bridge.PassedVariable(argument)
	fresh.kind, fresh.exists, in.exists = collectionOf(in.spread, in.child.kind), true, true
	declared := caller.Module.Variables()[fresh.name]
	if declared == nil || !module.Type(declared).Equals(fresh.kind) || declared.Attr("type") == nil {
		l.keepBelow(fresh, graph.Problemf(EditedBridge,
			"%s passes %s in a way that tfrewire did not write, or with another type. "+
				"Feed it by hand, or pass a variable of the type %s.",
			position(argument.Range()), in.child.name, typeLine(fresh.kind)))
		return variables
	}
	if i := slices.IndexFunc(variables, func(v *variable) bool { return v.exists && v.name == fresh.name }); i >= 0 {
		l.absorb(variables[i], fresh)
		return variables
	}
	return append(variables, fresh)
}

func (l *layout) absorb(v, other *variable) {
	v.targets = append(v.targets, other.targets...)
	v.origins, v.depends = union(v.origins, other.origins), union(v.depends, other.depends)
	for _, in := range l.instances[v.dir] {
		own, known := l.feeds[feedKey{v, in}]
		added, alsoKnown := l.feeds[feedKey{other, in}]
		delete(l.feeds, feedKey{v, in})
		// Working the feed out anew would visit every earlier target, for each of a module's many calls.
		// That is needed only once a lookup has been kept, since it may be one of theirs.
		if known && alsoKnown && !l.keptMore {
			l.feeds[feedKey{v, in}] = l.agreed([]feed{own, added}, v.mismatch)
		}
	}
}

func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

// isOurs reports whether a variable of the module in dir is one that this run adds, or that an earlier one did.
func (l *layout) isOurs(dir, name string) bool {
	isNew := func(v *variable) bool { return v.name == name && !v.exists }
	hasIt := func(m *module.Module) bool { return l.index.likeOurs(m, name) }
	return slices.ContainsFunc(l.variables[dir], isNew) || slices.ContainsFunc(l.index.modules.Variants(dir), hasIt)
}
