package convert

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// doubts holds what cannot be seen, by what it can reach. A doubt blocks one of three things, and nothing else:
//
//   - the choice of a producer, where it may set what the location is made from;
//   - a new name, where it may set or declare a variable of any name;
//   - the rewriting or removal of a block, where it may read the block or call its module.
type doubts struct {
	// inModule lists those that give code or variables to each module, and inUnit those of each unit.
	inModule, inUnit map[string][]*doubt.Doubt
	callers          []*doubt.Doubt
}

func indexDoubts(g *graph.Graph) doubts {
	index := doubts{inModule: map[string][]*doubt.Doubt{}, inUnit: map[string][]*doubt.Doubt{}}
	all := g.Doubts()
	for i := range all {
		d := &all[i]
		index.inModule[d.Module] = append(index.inModule[d.Module], d)
		index.inUnit[d.Unit] = append(index.inUnit[d.Unit], d)
		if d.Has(doubt.Calls) {
			index.callers = append(index.callers, d)
		}
	}
	return index
}

// unseen is the problem of a lookup that a doubt can reach. so says what follows from the doubt's cause.
func unseen(d *doubt.Doubt, so string) *graph.Problem {
	reason := Unseen
	if d.Reason != "" {
		reason = graph.Reason(d.Reason)
	}
	return graph.Problemf(reason, "%s (%s), %s. %s", d.Cause, d.Place(), so, d.Remedy)
}

// unseenCaller gives what may run or call a site's module in a way that cannot be followed, or nil.
func (x *index) unseenCaller(s *site) *doubt.Doubt {
	if len(x.doubts.callers) == 0 {
		return nil
	}
	for _, dir := range x.graph.Above(s.homes()...) {
		for _, d := range x.doubts.callers {
			if d.MayUse(dir) && source.MountOf(dir) == source.MountOf(d.Range.Filename) {
				return d
			}
		}
	}
	return nil
}

// unseenReader gives hidden code that may read a site's block, or the locals of its bridge, or nil.
func (x *index) unseenReader(s *site) *doubt.Doubt {
	for _, dir := range s.homes() {
		for _, d := range x.doubts.inModule[dir] {
			readsLocal := func(read *slot) bool { return s.bridged && d.MayName("local", read.Local) }
			if d.MayName(module.RemoteState, s.name) || slices.ContainsFunc(s.slots, readsLocal) {
				return d
			}
		}
	}
	return nil
}

// readerProblem keeps a block that hidden code may read. Even a bridge would break that code, since it adds a count.
func (x *index) readerProblem(s *site) *graph.Problem {
	if d := x.unseenReader(s); d != nil && !s.bridged {
		return unseen(d, "and that code may read the block")
	}
	return nil
}

// doubtProblem keeps a reach whose producer or whose variables a doubt can reach.
func (x *index) doubtProblem(r *reach) *graph.Problem {
	if r.Unit.Role != graph.Terragrunt {
		return nil
	}
	for _, d := range x.doubts.inUnit[r.Unit.Dir] {
		ofRoot := d.Module == r.Unit.Module.Dir
		switch {
		case d.Has(doubt.Workspace) && x.graph.VariesWithWorkspace(r.Reach):
			return unseen(d, "and the state that the block reads depends on the workspace")
		case d.Module == r.Instance.Module.Dir && d.MayName(module.RemoteState, r.Block.Name):
			return unseen(d, "and that code may read the block")
		case ofRoot && d.Has(doubt.Code|doubt.Variables) && x.graph.VariesWith(r.Reach, d.Names):
			return unseen(d, "and it may change which state the block reads")
		case ofRoot && slices.ContainsFunc(r.member.slots, func(s *slot) bool { return d.MaySet(s.Variable) }):
			return unseen(d, "and it may set the variable that takes the block's place")
		}
	}
	return x.nameProblem(r)
}

// nameProblem keeps a reach that needs a new variable in a module where no name is sure to be free. The doubt may be
// another unit's: it would set the variable, and so leave the bridge, as soon as the module declares it.
func (x *index) nameProblem(r *reach) *graph.Problem {
	var gaining []string
	if !r.member.site.bridged {
		gaining = r.member.site.homes()
	}
	for in := r.Instance.Parent; in != nil; in = in.Parent {
		gaining = append(gaining, in.Module.Dir)
	}
	for _, dir := range gaining {
		for _, d := range x.doubts.inModule[dir] {
			if d.Blind && d.Has(doubt.Code|doubt.Variables) {
				return unseen(d, "so no name is sure to be free for a new variable of "+dir)
			}
		}
	}
	return nil
}

// unseenNames lists the names, with their "var." or "local.", that what is hidden, or a test, may use in a module.
func (x *index) unseenNames(dir string) []string {
	names := x.namesInTests(dir)
	for _, d := range x.doubts.inModule[dir] {
		for _, name := range d.Names {
			names = append(names, "var."+name)
		}
		for _, name := range d.Locals() {
			names = append(names, "local."+name)
		}
	}
	return names
}

// unseenInputs warns of inputs that may have a new variable's name. They lose to the input that a unit is given, but
// would set the variable in a unit that has none yet.
func (s *selection) unseenInputs() diag.List {
	var found diag.List
	for _, v := range s.layout.allVariables() {
		for _, d := range s.index.doubts.inModule[v.dir] {
			if d.Blind && d.Has(doubt.Inputs) && s.needed[v] && !v.exists {
				found = append(found, diag.Warnf("unseen-inputs", "The names of some inputs are not known",
					"%s, and %s gains variables. %s", d.Cause, v.dir, d.Remedy).At(d.Range))
			}
		}
	}
	return found
}

// unseenBridge explains a bridge that stays for a doubt.
func (x *index) unseenBridge(s *site) diag.List {
	d, does := x.unseenCaller(s), "use this module"
	if d == nil {
		d, does = x.unseenReader(s), "read the block"
	}
	if d == nil {
		return nil
	}
	return diag.List{diag.Warnf("bridge-stays", "A bridge stays for code that cannot be read",
		"%s may %s, and would break without the block. %s. %s",
		d.Place(), does, d.Cause, d.Remedy).At(s.members[0].block.Range())}
}
