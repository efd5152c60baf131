package compare

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// lookups compares where each block's values come from: a state, or the producers that feed its bridge.
func (r *root) lookups() {
	twins := make(map[string]*graph.Reach, len(r.now.Reaches))
	for _, now := range r.now.AllReaches() {
		twins[now.Address()] = now
	}
	wired := map[string]Wired{}
	for _, declared := range r.declared.Lookups {
		wired[declared.Address] = declared
	}
	for _, was := range r.was.AllReaches() {
		address := was.Address()
		if declared, ok := wired[address]; ok {
			r.fed(was, twins[address], declared)
		} else if own, taken := r.expect.TakenOver[r.was.Dir][address]; taken {
			// takenOver compares the two.
			delete(twins, own)
		} else {
			r.reach(was, twins[address])
		}
		delete(twins, address)
	}
	for _, now := range r.now.AllReaches() {
		restored := r.expect.Mends && r.expect.Code[now.Instance.Module.Dir][Lookup(now.Block.Name)]
		if twins[now.Address()] != nil && !restored {
			r.differ(OfLookup, "whether it reads "+now.Address(), now.Block.Range())
		}
	}
}

// reach compares a block that the step does not wire in this unit. now is nil where the block is gone.
func (r *root) reach(was, now *graph.Reach) {
	where := was.Block.Range()
	if now == nil && r.half != nil {
		// The block is the other half's.
		return
	}
	if now == nil {
		// A new version of another repository's module may lack the block, and no Expect can name its code.
		dir := was.Instance.Module.Dir
		declared := r.expect.Code[dir][Lookup(was.Block.Name)] || source.Mounted(dir)
		if !declared || !was.Converted && was.Read() {
			r.differ(OfLookup, "whether it reads "+was.Address(), where)
		}
		return
	}
	if was.Converted != now.Converted && was.Read() {
		r.differ(OfLookup, "whether "+was.Address()+" is read from the state", where)
	} else if !was.Converted && !slices.EqualFunc(was.Lookups, now.Lookups, r.sameLookup) {
		r.differ(OfLookup, "the state that "+was.Address()+" reads", where)
	}
	if r.moving() && (was.Keep == nil) != (now.Keep == nil) {
		r.differ(OfUnit, "whether the config keeps "+was.Address(), where)
	}
}

func (r *root) sameLookup(was, now *graph.Lookup) bool {
	if slices.ContainsFunc(r.expect.Rekeyed, func(rekey Rekey) bool { return rekey.Takes(was.Location, now.Location) }) {
		return true
	}
	// A key may be built from another lookup's output. Once that lookup is rewritten, the same unknown value comes
	// by another way.
	if !r.sameLocation(was.Location, now.Location) {
		return r.rewritesLookups() && len(was.Location.Unknowns()) > 0 && was.Location.CouldBe(now.Location)
	}
	// A producer that changes its key leaves the old state behind. Whether it may is for the step to say.
	if was.Producer == nil || !r.moving() {
		return true
	}
	return now.Producer != nil && r.move.Path(was.Producer.Dir) == now.Producer.Dir
}

func (r *root) rewritesLookups() bool {
	return len(r.expect.Code) > 0 || len(r.declared.Lookups) > 0 || r.declared.Ref != ""
}

// fed requires a block that the step wires to be switched off, and each of its variables to hold the outputs of the
// block's own producers. now is nil where the module's new version has lost the block.
func (r *root) fed(was, now *graph.Reach, declared Wired) {
	var want eval.OriginList
	for _, producer := range slices.Sorted(slices.Values(declared.Producers)) {
		want = append(want, unit.OutputsOrigin(producer))
	}
	want = slices.Compact(want)

	instance := r.twinOf(was.Instance)
	fed := instance != nil && (now == nil || now.Converted)
	for _, name := range declared.Variables {
		fed = fed && holds(instance, name, want)
	}
	if !fed {
		r.differ(OfLookup, "where "+was.Address()+" gets its values, which would not be its producer", hcl.Range{})
	}
}

// holds reports whether a variable is set, and made of just these unknowns.
func holds(in *module.Instance, variable string, origins eval.OriginList) bool {
	value, err := in.Var(variable)
	return err == nil && !value.IsNull() && slices.Equal(eval.Origins(value), origins)
}

// twinOf gives the instance of a module that has the same address after the step, or nil.
func (r *root) twinOf(was *module.Instance) *module.Instance {
	if was.Parent == nil {
		return r.now.Root
	}
	parent := r.twinOf(was.Parent)
	if parent == nil {
		return nil
	}
	call := parent.Module.Call(was.Call.Name)
	if call == nil || call.Dir == "" {
		return nil
	}
	for _, child := range parent.Children(call).Instances {
		if child.Each.Suffix() == was.Each.Suffix() {
			return child
		}
	}
	return nil
}
