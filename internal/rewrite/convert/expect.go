package convert

import (
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
)

// nameIn adds a site's block, its locals and its variables to what a step may rewrite, in each module that has it.
func (s *site) nameIn(code compare.Code) {
	for _, dir := range s.homes() {
		code.Add(dir, compare.Lookup(s.name))
		for _, read := range s.slots {
			code.Add(dir, compare.Local(read.Local), compare.Variable(read.Variable))
		}
	}
}

// bridgedCode is what the step that bridges may rewrite.
func (s *selection) bridgedCode() compare.Code {
	code := compare.Code{}
	for site := range s.bridging {
		site.nameIn(code)
	}
	return code
}

// threadedCode is what the step that threads may add.
func (s *selection) threadedCode() compare.Code {
	code := compare.Code{}
	for _, v := range s.newVariables(false) {
		code.Add(v.dir, compare.Variable(v.name))
	}
	for _, arg := range s.newArguments() {
		code.Add(arg.from.dir, compare.Argument(arg.to.call.Name, arg.to.child.name))
	}
	return code
}

// wiredUnits is what the step that wires must do to each unit. It follows from the verdicts, and not from the edits.
func (s *selection) wiredUnits() map[string]compare.Unit {
	units := map[string]compare.Unit{}
	for _, w := range s.wirings {
		var expected compare.Unit
		for _, in := range w.inputs {
			expected.Inputs = append(expected.Inputs, in.variable.name)
		}
		for _, d := range w.dependencies {
			expected.Producers = append(expected.Producers, d.producer.Dir)
		}
		if from := unitSource(w.unit); s.moving[from] {
			expected.Ref = s.index.options.Refs.Next[from.mount].Ref
		}
		units[w.unit.Dir] = expected
	}
	for _, r := range s.index.reaches {
		if s.verdicts.convertsNow(r) {
			expected := units[r.Unit.Dir]
			expected.Lookups = append(expected.Lookups, r.wired())
			units[r.Unit.Dir] = expected
		}
	}
	return units
}

func (r *reach) wired() compare.Wired {
	wired := compare.Wired{Address: r.Address()}
	for _, read := range r.member.slots {
		wired.Variables = append(wired.Variables, read.Variable)
	}
	for _, lookup := range r.Lookups {
		if (inputValue{reach: r, lookup: lookup}).needsOutputs() {
			wired.Producers = append(wired.Producers, lookup.Producer.Dir)
		}
	}
	return wired
}

// contractedCode is what the step that contracts may rewrite: the sites, and the variables above that feed them.
func (c *contraction) contractedCode(finished []*site) compare.Code {
	for _, s := range finished {
		s.nameIn(c.settled)
	}
	return c.settled
}
