package convert

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// FormerFile is a file of a module, as it was before it lost a lookup.
type FormerFile struct {
	// Dirs are its directory then, and those that the files of that directory have been moved to since.
	Dirs []string
	Data []byte
}

// blockName names one lookup's block in one module.
type blockName struct{ dir, name string }

// formerBlocks gives the last text, without its bridge, of each block that a module has lost.
func (x *index) formerBlocks() map[blockName]string {
	blocks := map[blockName]string{}
	if x.options.History == nil {
		return blocks
	}
	for _, former := range x.options.History() {
		dirs := former.Dirs
		if x.graph.Modules[dirs[0]] != nil {
			dirs = dirs[:1]
		}
		file := syntax.Parse("former.tf", former.Data)
		for _, block := range file.Blocks("data", module.RemoteState) {
			for _, dir := range dirs {
				key := blockName{dir, block.Labels[len(block.Labels)-1]}
				if blocks[key] == "" && x.graph.Modules[dir] != nil && !x.declaresBlock(key) {
					blocks[key] = bridge.Ungated(file, block, key.name)
				}
			}
		}
	}
	return blocks
}

func (x *index) declaresBlock(b blockName) bool {
	return slices.ContainsFunc(x.modules.Variants(b.dir), func(m *module.Module) bool {
		return m.Lookup(b.name) != nil || m.Broken != nil
	})
}

// unitsAbove lists the units that run a module, or one that calls it.
func (x *index) unitsAbove(dir string) []*graph.Unit {
	var units []*graph.Unit
	for _, above := range x.graph.Above(dir) {
		units = append(units, x.runners[above]...)
	}
	return units
}

// goneBlockMends wires the reads of blocks that a conversion has removed.
func (x *index) goneBlockMends() []mend {
	var mends []mend
	for _, dir := range slices.Sorted(maps.Keys(x.graph.Modules)) {
		for _, use := range x.graph.Modules[dir].Uses("data", module.RemoteState) {
			b := blockName{dir, use.Name(2)}
			if use.File.Shadowed || x.declaresBlock(b) || !slices.ContainsFunc(x.unitsAbove(dir), x.inScope) {
				continue
			}
			address := string(compare.Lookup(b.name))
			lag := Lag{
				Owner: dir, Subject: address, Where: use.Expr.SrcRange, Summary: "No block for " + address,
				Cause: "The module reads a block that it does not have, as a branch from before a conversion does.",
			}
			fromHistory := func(m *mender) error { return m.restore(x, b, x.formerBlocks()[b]) }
			fromWiring := func(m *mender) error { return m.restore(x, b, x.standIn(b)) }
			mends = append(mends, mend{lags: []Lag{lag}, ways: []func(*mender) error{fromHistory, fromWiring}})
		}
	}
	return mends
}

var unknownBlock = graph.Problemf(NotCaughtUp,
	"Neither the history nor the module's variables say which unit it read. "+
		"In a shallow clone, run `git fetch --unshallow` and then `tfrewire convert --catch-up`. "+
		"Otherwise declare the block again, and run `tfrewire convert`.")

// restore puts a block back, converts it in every unit, and so removes it again.
func (m *mender) restore(x *index, b blockName, text string) error {
	if text == "" {
		return unmendable{unknownBlock}
	}
	if problem := x.cannotWrite(x.modules.FileFor(b.dir, "variable")); problem != nil {
		return unmendable{problem}
	}
	m.draft = draft.New(x.graph.Recalling(recallIn(x.graph)))
	code := compare.Code{}
	code.Add(b.dir, compare.Lookup(b.name))
	x.modules.AddFile(m.draft, b.dir, identifier(b.name, "remote")+"_outputs", text)
	if err := m.record(plan.CatchUp, "Restore a block", "", compare.Expect{Code: code}); err != nil {
		return err
	}
	isRestored := func(r *graph.Reach) bool { return isBlock(r, b.dir, b.name) }
	if err := m.repointReads(b, code, (*mender).dropIndex); err != nil {
		return err
	}
	if err := m.repointReads(b, code, (*mender).reuseVariable); err != nil {
		return err
	}
	if err := m.wire(isRestored); err != nil {
		return err
	}
	if err := m.contract(newIndex(m.draft.Graph(), m.options)); err != nil {
		return err
	}
	if m.draft.Graph().Modules[b.dir].Lookup(b.name) != nil {
		return cannotMend("Something that tfrewire does not wire runs the module too. " +
			"Declare the block again, and run `tfrewire convert`.")
	}
	return nil
}

// repointReads edits each reference to a restored block.
func (m *mender) repointReads(
	b blockName, code compare.Code, change func(*mender, *site, module.Use, compare.Code),
) error {
	x := newIndex(m.draft.Graph(), m.options)
	for _, s := range x.sites {
		if s.name != b.name || !slices.Contains(s.homes(), b.dir) {
			continue
		}
		if problem := x.filesProblem(s.members[0]); problem != nil {
			return unmendable{problem}
		}
		for _, use := range x.graph.Modules[b.dir].LookupUses(b.name) {
			change(m, s, use, code)
		}
	}
	return m.record(plan.CatchUp, "Repoint the reads of a block", "", compare.Expect{Code: code})
}

// dropIndex takes the [0] from a read that was written while the block had a gate.
func (m *mender) dropIndex(s *site, use module.Use, _ compare.Code) {
	if read, ok := parseNewRead(use.Ref, s.members[0].block.Repetition().Repeat); ok {
		read.dropIndex(emit.Open(m.draft, use.File))
	}
}

// reuseVariable points a read at the variable that holds its output already, in every unit.
func (m *mender) reuseVariable(s *site, use module.Use, code compare.Code) {
	home := s.members[0].module
	read := parseRef(use.Ref, s.members[0].block.Repetition().Repeat)
	wired := slices.DeleteFunc(slices.Clone(s.reaches), func(r *reach) bool { return r.Unit.Role == graph.Caller })
	for _, name := range slices.Sorted(maps.Keys(home.Variables())) {
		differs := func(r *reach) bool {
			sameOutput := len(r.Lookups) == 0 || carriedOutput(r.Reach, name) == read.output
			return !sameOutput || compareWiring(r.Reach, name) != agrees
		}
		reads := slices.ContainsFunc(wired, func(r *reach) bool { return len(r.Lookups) > 0 })
		if read.output == "" || !reads || slices.ContainsFunc(wired, differs) {
			continue
		}
		doc := emit.Open(m.draft, use.File)
		uncapture(doc, use.Ref)
		read.rewriteTo(doc, bridge.Value, "var."+name)
		code.Add(home.Dir, compare.Variable(name))
		return
	}
}

// standInBackend marks a block that stands in for one that is gone. It is never written.
const standInBackend = "tfrewire-wiring"

// standIn spells a block that reads whatever feeds the variables which took its place, or gives "".
func (x *index) standIn(b blockName) string {
	home := x.graph.Modules[b.dir]
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(home.Variables())), func(name string) bool {
		return !x.likeOurs(home, name) || !x.isNamedAfter(b, name)
	})
	if len(names) == 0 {
		return ""
	}
	repetitions := map[module.Repeat]string{
		module.Count:   "count = length(var." + names[0] + ")\n",
		module.ForEach: "for_each = toset(keys(var." + names[0] + "))\n",
	}
	return fmt.Sprintf("data %q %q {\n%sbackend = %q\nconfig = { variables = %s }\n}",
		module.RemoteState, b.name, repetitions[x.repeatOfReads(b, names[0])], standInBackend, spell.List(names))
}

// repeatOfReads tells from the reads of a block, and the type of its variable, whether it had count or for_each.
func (x *index) repeatOfReads(b blockName, variable string) module.Repeat {
	home := x.graph.Modules[b.dir]
	kind := module.Type(home.Variables()[variable])
	unindexed := func(use module.Use) bool { return use.Name(3) == "outputs" }
	switch {
	case home.HasUse(unindexed, "data", module.RemoteState, b.name):
		return module.Single
	case kind.IsListType():
		return module.Count
	case kind.IsMapType():
		return module.ForEach
	}
	return module.Single
}

// isNamedAfter reports whether a variable has the name that a conversion gives to a block's output, or to them all.
func (x *index) isNamedAfter(b blockName, variable string) bool {
	lookup := identifier(b.name, "remote")
	for _, u := range x.unitsAbove(b.dir) {
		if u.Role != graph.Terragrunt {
			continue
		}
		for _, ref := range u.Own.File.RefsTo("dependency") {
			names := wholeNames(lookup)
			if output := outputOf(ref); output != "" {
				plain := outputName(lookup, output)
				names = []string{plain, plural(plain, module.Count), plural(plain, module.ForEach), "remote_" + plain}
			}
			if slices.Contains(names, variable) {
				return true
			}
		}
	}
	return false
}

// wholeNames are those that a variable for all of a block's outputs may have.
func wholeNames(lookup string) []string {
	return []string{lookup, plural(lookup, module.Count), plural(lookup, module.ForEach), lookup + "_outputs"}
}

// wiredProducer gives the producer of a lookup of a stand-in. It gives "" unless all its variables name one.
func wiredProducer(lookup *graph.Lookup) string {
	r := lookup.Reach
	if backend, _ := syntax.Literal(r.Block.Expr("backend")); backend != standInBackend {
		return ""
	}
	var producers []string
	for _, name := range eval.Texts(eval.Field(r.Instance.Eval(r.Block.Expr("config"), lookup.Each), "variables")) {
		if value, err := r.Instance.Var(name); err == nil {
			producers = union(producers, producersIn(shareOf(value, lookup)))
		}
	}
	if len(producers) != 1 {
		return ""
	}
	return producers[0]
}
