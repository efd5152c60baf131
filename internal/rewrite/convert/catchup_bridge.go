package convert

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// newRead is a reference to a bridged block that goes past the bridge.
type newRead struct {
	reference
	// indexed says that it has the [0] which the gate's count calls for, and the block by itself does not.
	indexed bool
}

// parseNewRead takes a reference apart. It reports false for one that is about the gate, and so no mere read:
//
//	length(data.terraform_remote_state.vpc) > 0
func parseNewRead(ref *syntax.Ref, repeat module.Repeat) (newRead, bool) {
	plain := parseRef(ref, repeat)
	if repeat != module.Single || plain.level != bridge.Instance {
		return newRead{reference: plain}, true
	}
	counted := parseRef(ref, module.Count)
	readsOutputs := counted.level != bridge.Instance && !counted.splat && !counted.counts
	return newRead{reference: counted, indexed: true}, readsOutputs
}

func (r newRead) dropIndex(doc *edit.Doc) {
	if r.indexed {
		doc.Replace(r.steps[r.at.selector].Range, "")
	}
}

// mayFail reports whether the code around a reference may cope with a missing output.
func (r newRead) mayFail() bool {
	return slices.ContainsFunc(r.Parents, func(node hclsyntax.Node) bool {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			return node.Name == "try" || node.Name == "can"
		case *hclsyntax.ConditionalExpr, *hclsyntax.ForExpr:
			return true
		}
		return false
	})
}

// newReads lists the references that go past a site's bridge. It gives none if the bridge itself was changed.
func (s *site) newReads() []newRead {
	var reads []newRead
	for _, m := range s.members {
		b := m.bridge
		if b == nil || b.Newer || !slices.ContainsFunc(b.Slots, func(found bridge.Slot) bool {
			return slices.Contains(b.Gate, found.Variable) && m.module.Variables()[found.Variable] != nil
		}) {
			return nil
		}
		for _, use := range b.Strays {
			read, ok := parseNewRead(use.Ref, b.Repeat)
			// vpc_id = coalesce(var.vpc_id, data.terraform_remote_state.vpc[0].outputs.id) was a local of the bridge.
			mixesSides := use.Block() != nil && use.Block().Type == "locals" &&
				slices.ContainsFunc(syntax.RefsIn(use.Attribute().Expr), func(ref *syntax.Ref) bool {
					return ref.Is("var") && ref.Name(1) == use.Attribute().Name &&
						bridge.DefaultsToNull(m.module, ref.Name(1))
				})
			if !ok || mixesSides {
				return nil
			}
			reads = append(reads, read)
		}
	}
	return reads
}

// bridgeMends extends the bridges that new code reads past. Every converted unit is wired, in scope or not, since it
// would get null from the new local.
func (x *index) bridgeMends() []mend {
	var mends []mend
	for _, s := range x.sites {
		if s.edited == nil || !slices.ContainsFunc(s.reaches, x.reachInScope) {
			continue
		}
		reads := s.newReads()
		if len(reads) == 0 {
			continue
		}
		address := string(compare.Lookup(s.name))
		lag := Lag{
			Owner: s.members[0].module.Dir, Subject: address, Where: reads[0].Expr.SrcRange,
			Summary: "A read of " + address + " goes past its bridge",
			Cause:   "The bridge switches the block off in converted units, which get its values from variables.",
		}
		extend := func(m *mender) error { return m.extend(x, s, reads) }
		mends = append(mends, mend{lags: []Lag{lag}, ways: []func(*mender) error{extend}})
	}
	return mends
}

// extension is what a bridge gains.
type extension struct {
	index *index
	site  *site
	// layout names what is new, and types has the verdicts that give it its type.
	layout *layout
	types  *Verdicts
	code   compare.Code

	slots []*slot
	// attributes are the outputs that the type of the bridge's one variable gains.
	attributes []string
	// twin names the second block, which serves the reads that the bridge's form cannot. It may be "".
	twin string
}

func (m *mender) extend(found *index, stale *site, reads []newRead) error {
	// The extension marks up its index, so it gets one of its own.
	x := newIndex(found.graph, m.options)
	s := x.sites[slices.Index(found.sites, stale)]
	for _, member := range s.members {
		problem := cmp.Or(x.filesProblem(member), x.cannotWrite(x.modules.FileFor(member.module.Dir, "variable")))
		if problem != nil {
			return unmendable{problem}
		}
	}
	e := newExtension(x, s)
	for _, read := range reads {
		e.makeRoomFor(read)
	}
	e.write(m)
	if err := m.draft.Flush(); err != nil {
		return err
	}
	e.declare(m)
	if err := m.record(plan.CatchUp, "Extend a bridge", "", compare.Expect{Code: e.code}); err != nil {
		return err
	}
	converted := map[string]bool{}
	for _, r := range s.reaches {
		converted[r.Unit.Dir+" "+r.Instance.Address()] = r.Converted && r.Unit.Role == graph.Terragrunt
		if r.Converted && r.Unit.Role == graph.Terragrunt && (r.Unit.Excluded || r.Keep != nil) {
			return cannotMend("The config excludes or keeps %s, which would get null. Mend it by hand.", r.Unit.Dir)
		}
	}
	return m.wire(func(r *graph.Reach) bool {
		isNamed := r.Block.Name == s.name || r.Block.Name == e.twin
		isSite := isNamed && slices.Contains(s.homes(), r.Instance.Module.Dir)
		return isSite && converted[r.Unit.Dir+" "+r.Instance.Address()]
	})
}

func newExtension(x *index, s *site) *extension {
	e := &extension{index: x, site: s, code: compare.Code{}}
	e.layout = &layout{index: x, names: map[string]map[string]bool{}}
	e.types = &Verdicts{index: x, problems: map[*reach]*graph.Problem{}}
	for _, m := range s.members {
		m.used, m.usage, s.form = true, &usage.Usage{Whole: true}, m.bridge.Form
		for _, found := range m.bridge.Slots {
			s.slotOf(found, m.module)
		}
	}
	return e
}

// typeOf is the type of an output in every producer, whether or not its reader is converted.
func (e *extension) typeOf(output string) cty.Type {
	known := &site{}
	for _, r := range e.site.reaches {
		if !slices.ContainsFunc(r.Lookups, func(lookup *graph.Lookup) bool { return lookup.Producer == nil }) {
			open := *r.Reach
			open.Converted = false
			known.reaches = append(known.reaches, &reach{Reach: &open, member: r.member})
		}
	}
	return e.types.commonType(known, output)
}

// serves reports whether the bridge's form can stand in for a reference.
func (e *extension) serves(read newRead) bool {
	s := e.site
	switch {
	case read.counts:
		return true
	case read.level > s.form.Level:
		return false
	case s.form.Level == bridge.Value:
		// A variable for one output would turn absent into an error, also in the modules that share the local.
		carried := slices.ContainsFunc(s.slots, func(known *slot) bool { return known.Output == read.output })
		mayLack := slices.ContainsFunc(s.reaches, func(r *reach) bool { return e.index.mayLack(r, read.output) })
		return carried || !mayLack || !read.mayFail() && len(s.homes()) == 1
	case !s.form.Typed:
		return true
	}
	// A type drops the outputs that it does not list.
	_, carried := s.slots[0].declared(read.output)
	return carried || syntax.IsIdentifier(read.output) && !e.typeOf(read.output).HasDynamicTypes()
}

func (e *extension) makeRoomFor(read newRead) {
	s := e.site
	switch {
	case !e.serves(read):
		e.twin = spell.FreeName(func(name string) bool {
			return slices.ContainsFunc(s.members, func(m *member) bool { return m.module.Lookup(name) != nil })
		}, s.name+"_all")
	case read.output == "":
	case s.form.Level != bridge.Value:
		if _, carried := s.slots[0].declared(read.output); !carried {
			e.attributes = union(e.attributes, []string{read.output})
		}
	case s.slotFor(read.output).Output != read.output:
		kind := collectionOf(s.form.Repeat, e.typeOf(read.output))
		added := &slot{Slot: bridge.Slot{Output: read.output}, site: s, kind: kind}
		onlyNew := *s
		onlyNew.slots = []*slot{added}
		e.layout.nameSlots(&onlyNew)
		s.slots, e.slots = append(s.slots, added), append(e.slots, added)
	}
}

// write adds the locals and the twin, and points the new reads at them.
func (e *extension) write(m *mender) {
	s := e.site
	s.nameIn(e.code)
	for _, doc := range s.docs(m.draft) {
		if block := declares(doc.File, s.name); block != nil && e.twin != "" {
			doc.InsertBefore(block.Range(), bridge.Ungated(doc.File, block, e.twin))
		}
		var lastBlock *hclsyntax.Block
		var lastLocal *hclsyntax.Attribute
		for _, ref := range doc.RefsTo("data", module.RemoteState, s.name) {
			attr := ref.Attribute()
			isSlot := slices.ContainsFunc(s.slots, func(known *slot) bool {
				return known.Local == attr.Name && !slices.Contains(e.slots, known)
			})
			switch {
			case attr.Name == "depends_on":
			case isSlot && ref.Block() != nil && ref.Block().Type == "locals":
				lastBlock, lastLocal = ref.Block(), attr
			default:
				e.repoint(doc.Doc, ref)
			}
		}
		for _, added := range e.slots {
			if lastLocal != nil {
				doc.AddAttribute(lastBlock, lastLocal, added.Local+" = "+s.either(added.Slot))
			}
		}
	}
}

func (e *extension) repoint(doc *edit.Doc, ref *syntax.Ref) {
	read, _ := parseNewRead(ref, e.site.form.Repeat)
	read.dropIndex(doc)
	if !e.serves(read) {
		doc.Replace(ref.Head(3), string(compare.Lookup(e.twin)))
		for _, dir := range e.site.homes() {
			e.code.Add(dir, compare.Lookup(e.twin))
		}
		return
	}
	uncapture(doc, ref)
	read.rewrite(doc, e.site.form.Level, e.site.slotFor(read.output).Local)
}

// declare adds the variables of the new slots, and the new attributes to the types of those that exist.
func (e *extension) declare(m *mender) {
	var variables []*variable
	e.layout.instances, e.layout.feeds = map[string][]*module.Instance{}, map[feedKey]feed{}
	e.layout.verdicts = e.types
	for _, r := range e.site.reaches {
		r.member.slots = e.site.slots
		dir := r.Instance.Module.Dir
		e.layout.instances[dir] = append(e.layout.instances[dir], r.Instance)
	}
	for _, dir := range e.site.homes() {
		for _, added := range e.slots {
			variables = append(variables, &variable{
				dir: dir, name: added.Variable, kind: added.kind,
				targets: []*target{{slot: added}}, origins: []*slot{added},
			})
		}
		if len(e.attributes) > 0 {
			e.widen(m, variableName{dir, e.site.slots[0].Variable}, map[variableName]bool{})
		}
	}
	(&selection{index: e.index, layout: e.layout}).declare(m.draft, variables)
}

// widen adds the new attributes to the object in a variable's type, and to those of the variables that feed it.
func (e *extension) widen(m *mender, v variableName, seen map[variableName]bool) {
	if seen[v] {
		return
	}
	seen[v] = true
	e.code.Add(v.dir, compare.Variable(v.name))
	newContraction(e.index, m.draft).editVariable(v, func(doc *edit.Doc, block *hclsyntax.Block) {
		var object *hclsyntax.ObjectConsExpr
		if attr := block.Body.Attributes["type"]; attr != nil {
			syntax.Visit(attr.Expr, func(node hclsyntax.Node) {
				if found, ok := node.(*hclsyntax.ObjectConsExpr); ok && object == nil {
					object = found
				}
			})
		}
		for _, name := range e.attributes {
			typ := emit.TypeText(e.typeOf(name))
			if e.index.allowsOptional(e.site) {
				typ = "optional(" + typ + ")"
			}
			if object != nil {
				doc.AddEntries(object, name+" = "+typ)
			}
		}
	})
	e.index.eachFeeder(v, func(_ graph.CallSite, from variableName) { e.widen(m, from, seen) })
}
