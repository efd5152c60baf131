package relocate

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/memo"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// lookout remembers which modules can tell where they run, or read a file. It is safe for concurrent use.
type lookout struct{ files memo.Map[*syntax.File, bool] }

var readsFile = regexp.MustCompile(`file\w*\(`)

func (l *lookout) looksAround(m *module.Module) bool {
	return slices.ContainsFunc(m.Files, func(file *module.File) bool {
		return l.files.Get(file.File, func() bool {
			return bytes.Contains(file.Src, []byte("path.cwd")) || bytes.Contains(file.Src, []byte("abspath(")) || readsFile.Match(file.Src)
		})
	})
}

// code compares what the unit's modules compute.
func (c *comparison) code() {
	switch {
	case c.was.Inspected() != c.now.Inspected() || c.was.Inspected() && c.move.Path(c.was.Module.Dir) != c.now.Module.Dir:
		c.differ("the module that it runs", hcl.Range{})
	case c.was.Inspected() && c.pinned:
		respelled := false
		for name, was := range c.was.Vars.Set {
			now, ok := c.now.Vars.Set[name]
			respelled = respelled || ok && !c.move.Exact().Same(was.Value, now.Value)
		}
		c.instance(c.was.Root, c.now.Root, respelled)
	}
}

// instance compares one module, and those that it calls. Evaluation is spared where nothing could differ.
func (c *comparison) instance(was, now *module.Instance, doubted bool) {
	doubted = doubted || c.lookout.looksAround(was.Module) || was.Parent == nil && c.was.Source.Text == ""
	if doubted {
		c.items(was, now, was.Module.Resources(), now.Module.Resources(), "")
		if was.Parent == nil {
			c.items(was, now, was.Module.Outputs(), now.Module.Outputs(), "output.")
			c.providers(was, now)
		}
	}
	for _, call := range was.Module.Calls {
		switch twin := now.Module.Call(call.Name); {
		case twin == nil || call.Dir != "" && c.move.Path(call.Dir) != twin.Dir:
			c.differ("the source of "+was.Address()+"module."+call.Name, call.Range())
		case call.Dir == "" && doubted:
			c.items(was, now, map[string]*module.Item{call.Name: call.Item}, map[string]*module.Item{call.Name: twin.Item}, "module.")
		case call.Dir != "":
			before, after := was.Children(call).Instances, now.Children(twin).Instances
			if len(before) != len(after) {
				c.differ("the instances of "+was.Address()+"module."+call.Name, call.Range())
			}
			for i := range min(len(before), len(after)) {
				c.instance(before[i], after[i], doubted)
			}
		}
	}
}

func (c *comparison) items(was, now *module.Instance, before, after map[string]*module.Item, prefix string) {
	for _, address := range slices.Sorted(maps.Keys(before)) {
		item, twin := before[address], after[address]
		if slices.Contains(was.Module.Lookups, item) {
			continue
		}
		if twin == nil || len(twin.Decls) != len(item.Decls) {
			c.differ(was.Address()+prefix+address, item.Range())
			continue
		}
		left, _ := was.Expand(item.Repetition())
		right, _ := now.Expand(twin.Repetition())
		if !slices.EqualFunc(left, right, func(a, b module.Each) bool { return c.move.Exact().SameText(a.Key, b.Key) }) {
			c.differ("the instances of "+was.Address()+prefix+address, item.Range())
			continue
		}
		for i := range left {
			for j, decl := range item.Decls {
				c.arguments(place{was, left[i]}, place{now, right[i]}, decl.Block.Body, twin.Decls[j].Block.Body, was.Address()+prefix+address)
			}
		}
	}
}

func (c *comparison) providers(was, now *module.Instance) {
	blocks := func(m *module.Module) (found []*hclsyntax.Block) {
		for _, file := range m.Files {
			found = append(found, file.Blocks("provider")...)
		}
		return found
	}
	before, after := blocks(was.Module), blocks(now.Module)
	for i := range min(len(before), len(after)) {
		c.arguments(place{in: was}, place{in: now}, before[i].Body, after[i].Body, "provider."+syntax.Label(before[i]))
	}
}

// place is one instance of a block, in one instance of a module.
type place struct {
	in   *module.Instance
	each module.Each
}

func (c *comparison) arguments(was, now place, before, after *hclsyntax.Body, address string) {
	for _, attr := range syntax.Attributes(before) {
		twin, ok := after.Attributes[attr.Name]
		if !ok {
			continue
		}
		left, right := was.in.Eval(attr.Expr, was.each), now.in.Eval(twin.Expr, now.each)
		if c.move.Exact().Same(left, right) {
			continue
		}
		c.differ(address+"."+attr.Name, attr.SrcRange)
		c.found[len(c.found)-1].follows = c.move.Value(c.was).Same(left, right)
	}
	for i := range min(len(before.Blocks), len(after.Blocks)) {
		c.arguments(was, now, before.Blocks[i].Body, after.Blocks[i].Body, address+"."+before.Blocks[i].Type)
	}
}
