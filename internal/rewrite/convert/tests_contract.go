package convert

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/tftest"
)

// testChange is what a test file needs in order to pass once some blocks are gone.
type testChange struct {
	file *tftest.File
	// overrides are the blocks that lose their targets.
	overrides []*hclsyntax.Block
	// values holds, for each run in order, the variables that it must start to set.
	values []map[string]string
	// reads gives the new text of each reference to a block, or to a local of its bridge.
	reads map[hcl.Range]string
}

// testProblem is a place in a test that needs a site's block.
type testProblem struct {
	*unsupplied
	where hcl.Range
}

func (p *testProblem) warning() diag.Diagnostic {
	return diag.Warnf("module-tests", "A block stays for a test",
		"%s. So the block at %s stays, and the test with it. Once the test needs no block, run again.",
		p.cause, position(p.site.members[0].block.Range())).At(p.where)
}

// withTests gives those of the sites whose tests can do without their blocks, and the changes that this takes.
// Each of the others gets a warning.
func (x *index) withTests(sites []*site) (finished []*site, changes []*testChange, warnings diag.List) {
	files := x.testsAbove(sites)
	for {
		changes, problem := x.testChanges(files, sites)
		if problem == nil {
			return sites, changes, warnings
		}
		warnings = append(warnings, problem.warning())
		sites = slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s == problem.site })
	}
}

func (x *index) testChanges(files []*tftest.File, sites []*site) ([]*testChange, *testProblem) {
	at, supplied := indexSites(sites), x.newSupply(sites)
	var changes []*testChange
	for _, file := range files {
		change := &testChange{file: file, reads: map[hcl.Range]string{}}
		for _, run := range file.Runs {
			if problem := change.addRun(x, run, at, supplied); problem != nil {
				return nil, problem
			}
		}
		// The runs of JSON are not read, so it is taken to need every block below its module.
		if !file.JSON && change.isEmpty() {
			continue
		}
		if problem := x.uneditableTest(file, sites); problem != nil {
			return nil, problem
		}
		if !file.JSON {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func (c *testChange) isEmpty() bool {
	setsAny := slices.ContainsFunc(c.values, func(values map[string]string) bool { return len(values) > 0 })
	return len(c.overrides) == 0 && len(c.reads) == 0 && !setsAny
}

func (x *index) uneditableTest(file *tftest.File, sites []*site) *testProblem {
	if !file.JSON && x.mayEdit(file.Path) {
		return nil
	}
	for _, s := range sites {
		above := x.graph.Above(s.homes()...)
		if slices.ContainsFunc(file.Modules(), func(dir string) bool { return slices.Contains(above, dir) }) {
			cause := unsuppliedf(s, "The test would have to change, but it is JSON, a link, excluded or not committed. "+
				"Make it a committed .tftest.hcl file")
			return &testProblem{cause, hcl.Range{Filename: file.Path, Start: hcl.InitialPos}}
		}
	}
	return nil
}

func (c *testChange) addRun(x *index, run tftest.Run, at siteAt, supplied supply) *testProblem {
	values := map[string]string{}
	c.values = append(c.values, values)
	if run.Dir == "" {
		return nil
	}
	for _, override := range run.Overrides() {
		if at.find(override.Target(x.graph.Loader, run.Dir)) != nil {
			c.overrides = union(c.overrides, []*hclsyntax.Block{override.Block})
		}
	}
	root := run.Start(x.graph)
	supplied.read = func(in *module.Instance, read *slot) (string, *unsupplied) { return overridden(run, in, read) }
	for _, name := range slices.Sorted(maps.Keys(root.Module.Variables())) {
		below := supplied.siteBelow(variableName{run.Dir, name})
		if _, set := root.Run.Vars.Set[name]; set || below == nil {
			continue
		}
		text, problem := supplied.value(root, name)
		if problem == nil && !fitsType(orNull(text), root.Module.Variables()[name]) {
			problem = unsuppliedf(below, "What the run overrides does not have the type of var.%s. Correct it", name)
		}
		if problem != nil {
			return &testProblem{problem, run.Block.DefRange()}
		}
		values[name] = orNull(text)
	}
	return c.addReads(run, at, supplied)
}

// addReads has a run's assertions read what the module will.
func (c *testChange) addReads(run tftest.Run, at siteAt, supplied supply) *testProblem {
	for _, ref := range run.Reads("data", module.RemoteState) {
		s := at.find(run.Dir, ref.Name(2))
		if s == nil {
			continue
		}
		where, text := s.readInTest(ref, c.file.File)
		if text == "" {
			cause := unsuppliedf(s, "The test reads more of the block than the module does. Assert on an output instead")
			return &testProblem{cause, ref.Expr.SrcRange}
		}
		c.reads[where] = text
	}
	for v, read := range supplied.slots {
		if v.dir == run.Dir && read.site.standsForVariable(read) {
			for _, ref := range run.Reads("local", read.Local) {
				c.reads[ref.Head(2)] = "var." + read.Variable
			}
		}
	}
	return nil
}

// readInTest gives the part of a reference to the block that changes, and its new text. That is "" where no variable
// holds what it reads.
func (s *site) readInTest(ref *syntax.Ref, file *syntax.File) (hcl.Range, string) {
	repeat := s.form.Repeat
	// data.terraform_remote_state.vpc[0].outputs.id, as the bridge of a single block has it
	if repeat == module.Single && ref.Name(3) != "outputs" {
		repeat = module.Count
	}
	parsed := parseRef(ref, repeat)
	parenthesised := slices.ContainsFunc(parsed.steps, func(step syntax.Step) bool { return step.Kind == syntax.Parens })
	countsTheGate := s.form.Repeat == module.Single && (parsed.counts || parsed.splat)
	if len(s.slots) == 0 || parsed.level > min(s.form.Level, bridge.Outputs) || parenthesised || countsTheGate {
		return hcl.Range{}, ""
	}
	read := s.slotFor(parsed.output)
	text := "local." + read.Local
	if s.standsForVariable(read) {
		text = "var." + read.Variable
	}
	if parsed.counts {
		return ref.Head(3), text
	}
	if s.form.Level == bridge.Value && read.Output != parsed.output {
		return hcl.Range{}, ""
	}
	if s.form.Repeat != module.Single {
		text += file.Text(parsed.steps[parsed.at.selector].Range)
	}
	last := parsed.at.outputs
	switch s.form.Level {
	case bridge.Value:
		last = parsed.at.output
	case bridge.Instance:
		text += ".outputs"
	case bridge.Outputs:
	}
	return hcl.RangeBetween(ref.Head(3), parsed.steps[last].Range), text
}
