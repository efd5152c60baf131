package convert

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/usage"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// site is a block, with every module that shares its declaration or its references through a link,
// a generate block or a unit's own files. They can only be rewritten together.
type site struct {
	name    string
	members []*member
	reaches []*reach

	// bridged says that the code holds the form, the slots and the gate already.
	bridged bool
	form    bridge.Form
	slots   []*slot
	gate    []*slot
	// edited says how the bridge departs from its form, or is nil.
	edited *graph.Problem
}

// member is a site's block in one module.
type member struct {
	site   *site
	module *module.Module
	block  *module.Item
	bridge *bridge.Bridge
	// uses are the references to the block itself.
	uses []module.Use
	used bool
	// files declare or mention the block, or the locals of its bridge.
	files []*module.File
	// usage and slots are what the module reads. Judging fills them in, but for the slots of a bridge.
	usage *usage.Usage
	slots []*slot
}

// slot is one variable of a site.
type slot struct {
	bridge.Slot
	site *site
	// kind is the variable's type.
	kind cty.Type
}

func (x *index) findSites() {
	members := map[*module.Item]*member{}
	var ordered []*member
	add := func(m *module.Module, block *module.Item) *member {
		if members[block] == nil {
			members[block] = &member{module: m, block: block}
			ordered = append(ordered, members[block])
		}
		return members[block]
	}
	reached := map[string]bool{}
	for _, u := range x.graph.Roots {
		reached[u.Dir] = reached[u.Dir] || u.Source.Text != ""
		for _, r := range u.Reaches {
			judged := &reach{Reach: x.reopened(r), member: add(r.Instance.Module, r.Block)}
			x.reaches = append(x.reaches, judged)
			x.reachAt[reachKey{r.Instance, r.Block.Name}] = judged
			reached[r.Instance.Module.Dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(x.graph.Modules)) {
		for _, block := range x.graph.Modules[dir].Lookups {
			if !reached[dir] {
				add(x.graph.Modules[dir], block)
			}
		}
	}
	parallel.Each(ordered, (*member).read)
	x.sites = group(ordered)
	for _, r := range x.reaches {
		r.member.site.reaches = append(r.member.site.reaches, r)
	}
}

// read finds the block's bridge, its uses and its files.
func (m *member) read() {
	m.bridge, m.uses = bridge.Find(m.module, m.block), m.module.LookupUses(m.block.Name)
	m.used = len(m.uses) > 0
	mentions := m.module.Uses("data", module.RemoteState, m.block.Name)
	if m.bridge != nil {
		var locals []module.Use
		for _, s := range m.bridge.Slots {
			locals = append(locals, m.module.Uses("local", s.Local)...)
		}
		mentions = append(mentions, locals...)
		if m.bridge.Edited == nil {
			m.used = len(locals) > 0
		}
	}
	for _, file := range m.module.Files {
		if declares(file.File, m.block.Name) != nil || slices.ContainsFunc(mentions, func(use module.Use) bool {
			return use.File == file
		}) {
			m.files = append(m.files, file)
		}
	}
}

// group joins the members that share a file, by way of any others.
func group(members []*member) []*site {
	owner := map[[2]string]*site{}
	for _, m := range members {
		m.site = &site{name: m.block.Name, members: []*member{m}}
		paths := []string{m.module.Dir, m.block.Range().Filename}
		for _, file := range m.files {
			paths = append(paths, file.Path)
		}
		for _, path := range paths {
			key := [2]string{path, m.block.Name}
			if earlier := owner[key]; earlier != nil && earlier.members[0].site != m.site {
				earlier.members[0].site.absorb(m.site)
			} else if earlier == nil {
				owner[key] = m.site
			}
		}
	}
	var sites []*site
	for _, m := range members {
		if m.site.members[0] == m {
			sites = append(sites, m.site)
		}
	}
	for _, s := range sites {
		slices.SortStableFunc(s.members, func(a, b *member) int { return cmp.Compare(a.module.Dir, b.module.Dir) })
	}
	slices.SortFunc(sites, func(a, b *site) int { return cmp.Compare(a.id(), b.id()) })
	return sites
}

func (s *site) absorb(other *site) {
	for _, m := range other.members {
		m.site = s
	}
	s.members = append(s.members, other.members...)
}

func (s *site) id() string { return s.members[0].module.Dir + "\x00" + s.name }

// homes lists the directories of the site's modules.
func (s *site) homes() []string {
	var dirs []string
	for _, m := range s.members {
		dirs = append(dirs, m.module.Dir)
	}
	return slices.Compact(dirs)
}

func (s *site) used() bool {
	return slices.ContainsFunc(s.members, func(m *member) bool { return m.used })
}

// slotsRead lists the slots that the members in dir read.
func (s *site) slotsRead(dir string) []*slot {
	return slices.DeleteFunc(slices.Clone(s.slots), func(candidate *slot) bool {
		return !slices.ContainsFunc(s.members, func(m *member) bool {
			return m.module.Dir == dir && slices.Contains(m.slots, candidate)
		})
	})
}

// besideBlock reports whether the site's locals go below the block. Else each module that reads it gets a file of
// them, since a shared file must not hold what only some of its modules declare.
func (x *index) besideBlock(s *site) bool {
	declaration := s.members[0].block.Decls[0].File
	if len(s.homes()) == 1 && declaration.Origin == module.Own && !x.modules.Linked(declaration.Path) {
		return true
	}
	// A module that also runs without the block cannot refer to it in its own files.
	return slices.ContainsFunc(s.homes(), func(dir string) bool {
		return len(x.graph.Callers[dir]) > 0 && declaration.Origin != module.Own ||
			slices.ContainsFunc(x.runners[dir], func(u *graph.Unit) bool {
				return u.Module.Lookup(s.name) == nil
			})
	})
}

// slotsDeclared lists the slots whose variables the module in dir must declare.
func (x *index) slotsDeclared(s *site, dir string) []*slot {
	if x.besideBlock(s) {
		return s.slots
	}
	read := s.slotsRead(dir)
	return slices.DeleteFunc(slices.Clone(s.slots), func(candidate *slot) bool {
		return !slices.Contains(read, candidate) && !slices.Contains(s.gate, candidate)
	})
}

// siteDoc is a piece of code that a site is written in, and a file that it gives.
type siteDoc struct {
	*edit.Doc
	file *module.File
}

// docs opens, once each, the code that declares or mentions a site.
func (s *site) docs(d *draft.Draft) []siteDoc {
	var docs []siteDoc
	for _, m := range s.members {
		for _, file := range m.files {
			if doc := emit.Open(d, file); doc != nil && !slices.ContainsFunc(docs, func(o siteDoc) bool {
				return o.Doc == doc
			}) {
				docs = append(docs, siteDoc{doc, file})
			}
		}
	}
	return docs
}

// declares gives a file's block for a lookup, or nil.
func declares(file *syntax.File, name string) *hclsyntax.Block {
	if blocks := file.Blocks("data", module.RemoteState, name); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}
