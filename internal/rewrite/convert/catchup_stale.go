package convert

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// staleInputMends wires again the converted units whose inputs no longer give a bridge what its block would read.
func (x *index) staleInputMends() []mend {
	var mends []mend
	var tracer *usage.Analyser
	for _, r := range x.reaches {
		s := r.member.site
		if !s.bridged || s.edited != nil || r.member.bridge == nil || r.Keep != nil || !x.mendable(r.Unit) {
			continue
		}
		if !r.Converted && !r.joinsConverted() {
			continue
		}
		if s.form.Level != bridge.Value && r.member.usage == nil {
			if tracer == nil {
				tracer = usage.New(x.graph)
			}
			x.trace(tracer, s)
		}
		var lags []Lag
		for _, read := range r.member.slots {
			if r.isStale(read) {
				lags = append(lags, r.staleLag(read))
			}
		}
		if len(lags) > 0 {
			wire := func(m *mender) error { return m.wire(sameBlockAs(r.Reach)) }
			mends = append(mends, mend{lags: lags, ways: []func(*mender) error{wire}, listed: !r.Converted})
		}
	}
	return mends
}

func (r *reach) staleLag(read *slot) Lag {
	name := r.Instance.Address() + "var." + read.Variable
	where := r.Block.Range()
	if input := inputBehind(r.Reach, read.Variable); input != nil {
		where = input.Range()
	}
	return Lag{
		Owner: r.Unit.Dir, Subject: name, Where: where, Summary: name + " is out of step with its lookup",
		Cause: fmt.Sprintf("The unit is converted, and does not give the variable all that %s would read.",
			r.Address()),
	}
}

// joinsConverted reports whether a reach is in a new instance of a call, whose other instances are converted.
func (r *reach) joinsConverted() bool {
	return belowRepeatedCall(r.Instance) && slices.ContainsFunc(r.Unit.Reaches, func(other *graph.Reach) bool {
		return other.Converted && other.Block == r.Block && sameCalls(other.Instance, r.Instance)
	})
}

func sameCalls(a, b *module.Instance) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Call == b.Call && sameCalls(a.Parent, b.Parent)
}

func belowRepeatedCall(in *module.Instance) bool {
	return in != nil && (in.Each.Repeat != module.Single || belowRepeatedCall(in.Parent))
}

// isStale reports whether a slot's variable lacks something that the block would give.
func (r *reach) isStale(read *slot) bool {
	if value, err := r.Instance.Var(read.Variable); err == nil && value.IsNull() {
		return true
	}
	// A single lookup that is fed from another unit is somebody's choice.
	isList := read.site.form.Repeat != module.Single || belowRepeatedCall(r.Instance)
	if isList && compareWiring(r.Reach, read.Variable) == disagrees {
		return true
	}
	input := inputBehind(r.Reach, read.Variable)
	if read.Output != "" || input == nil {
		return false
	}
	// The input picks the outputs that the module read then.
	taken, whole := outputsTakenIn(input)
	if whole || len(taken) == 0 {
		return false
	}
	return r.member.usage.Whole && !read.site.form.Typed ||
		len(union(taken, slices.Collect(maps.Keys(r.member.usage.Reads)))) > len(taken)
}

// reopened gives a reach that is to be mended as one that is not converted yet.
func (x *index) reopened(r *graph.Reach) *graph.Reach {
	if !x.options.rewire || !r.Converted || !x.inScope(r.Unit) || !x.options.mending(r) {
		return r
	}
	again := *r
	again.Converted = false
	return &again
}

// upToDate reports whether a mend can leave an input as it is.
func (x *index) upToDate(u *graph.Unit, v *variable, value feed) bool {
	if _, set := u.Vars.Set[v.name]; !set || !v.exists || x.options.mending == nil {
		return false
	}
	return !slices.ContainsFunc(value.reaches, func(r *reach) bool {
		return slices.ContainsFunc(v.origins, func(read *slot) bool {
			return read.site == r.member.site && r.isStale(read)
		})
	})
}

// mayMend reports whether a mend can do with a variable that the unit sets already.
func (x *index) mayMend(u *graph.Unit, v *variable, value feed) bool {
	if x.options.mending == nil {
		return false
	}
	// What was written by hand is not overwritten.
	return x.upToDate(u, v, value) || emit.FindInput(u.Own.File, v.name) != nil && setsFromDependency(u, v.name)
}
