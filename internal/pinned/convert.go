package pinned

import (
	"context"
	"slices"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Conversion is a planned conversion, and the new module versions that it points to.
type Conversion struct {
	*convert.Result
	// Releases are in the order in which they must be pushed.
	Releases []*git.Release
}

// converter carries one conversion through its two passes: the modules' new versions, and then the units.
type converter struct {
	*Map
	ctx     context.Context //nolint:containedctx // It lives for one call of Convert.
	graph   *graph.Graph
	options convert.Options
	release git.ReleaseOptions
	// spent marks the clones in which the tag names a conversion already.
	spent map[*clone]bool
	made  []made
}

// made is a new version, whether this run built it or an earlier one did.
type made struct {
	// dir is the root of its copy.
	dir string
	// release is nil for an earlier run's.
	release *git.Release
	// removed counts the blocks that it loses, and notes is what there is to say if it is used.
	removed int
	notes   diag.List
}

// Pins gives what may change in the copies, before any new version is planned.
func (m *Map) Pins(tag string) convert.Pins {
	pins := convert.Pins{Frozen: map[string]string{}, Releasing: map[string]bool{}, Next: map[string]convert.Version{}}
	for _, found := range m.all() {
		if found.ref == "" {
			pins.Frozen[found.dir()] = "its source names no ref, so every unit would get the change at once. Pin it."
		} else if found.ref == tag || m.aliases[version{found.clone, tag}] == found.version {
			pins.Frozen[found.dir()] = "the tag " + tag + " exists already. Give --module-tag a new name."
		}
	}
	return pins
}

// Convert plans a conversion. It writes objects to the clones, unless release.DryRun is set, and moves no ref.
func (m *Map) Convert(ctx context.Context, g *graph.Graph, options convert.Options, release git.ReleaseOptions) (*Conversion, error) {
	c := &converter{Map: m, ctx: ctx, graph: g, options: options, release: release, spent: map[*clone]bool{}}
	if c.options.Pins = m.Pins(release.Tag); len(m.all()) > 0 {
		if err := c.reuse(); err != nil {
			return nil, err
		}
		if err := c.makeVersions(); err != nil {
			return nil, err
		}
	}
	result, err := c.plan(c.options)
	if err != nil {
		return nil, err
	}
	conversion, used := &Conversion{Result: result}, inUse(result.After)
	for _, next := range c.made {
		if !used[next.dir] || result.Plan.Empty() {
			continue
		}
		if next.release != nil {
			conversion.Releases = append(conversion.Releases, next.release)
		}
		result.Totals.Removed += next.removed
		result.Diagnostics = append(result.Diagnostics, next.notes...)
	}
	restoreLines(result.Rows, g)
	return conversion, nil
}

func (c *converter) plan(options convert.Options) (*convert.Result, error) {
	return parallel.Await(c.ctx, func() (*convert.Result, error) { return convert.Plan(c.graph, options) })
}

// inUse marks the copies that this repository's code leads to.
func inUse(g *graph.Graph) map[string]bool {
	copies, seen := map[string]bool{}, map[*module.Module]bool{}
	var visit func(*module.Module)
	visit = func(m *module.Module) {
		if m == nil || seen[m] {
			return
		}
		seen[m], copies[graph.MountOf(m.Dir)] = true, true
		for _, call := range m.Calls {
			visit(g.Modules[call.Dir])
		}
	}
	for _, u := range g.Roots {
		if !graph.Pinned(u.Dir) {
			visit(u.Module)
		}
	}
	return copies
}

// restoreLines gives rows the lines of the pinned commit, since the units' pass read it with bridges.
func restoreLines(rows []convert.Row, original *graph.Graph) {
	for i, row := range rows {
		if m := original.Modules[row.Module]; m != nil && graph.Pinned(row.File) {
			if block := m.Lookup(row.Block); block != nil {
				rows[i].Line = block.Range().Start.Line
			}
		}
	}
}

func (c *converter) reload(changes []tree.Change) (err error) {
	if len(changes) > 0 {
		c.graph, err = c.complete(c.ctx, c.graph.Reload(c.graph.Tree.With(changes)))
	}
	return err
}

// makeVersions converts the copies that the scope needs changed, and leaves all copies frozen for the units' pass.
func (c *converter) makeVersions() error {
	modules := c.options
	// What an earlier run released stands for itself in this pass: only the units move to it.
	modules.Forward, modules.Pins.Releasing, modules.Pins.Next = convert.ForwardNone, map[string]bool{}, nil
	work := map[string]int{}
	for _, row := range convert.Analyse(c.graph, c.options).Rows() {
		if !c.asksForVersion(row) {
			continue
		}
		work[graph.MountOf(row.File)]++
		if own := graph.MountOf(c.graph.Unit(row.Unit).ModuleDir()); own != "" && c.options.Pins.Frozen[own] == "" {
			modules.Pins.Releasing[own] = true
			// The version that units name has the first claim to the tag.
			work[own] += len(c.graph.Units)
		}
	}
	if len(work) > 0 {
		result, err := c.plan(modules)
		if err == nil {
			err = c.buildAll(result, work)
		}
		if err != nil {
			return err
		}
	}
	for _, found := range c.all() {
		if c.options.Pins.Frozen[found.dir()] == "" {
			c.options.Pins.Frozen[found.dir()] = "this run makes no new version of it: another unit on that ref keeps the block. Settle that one, and run again."
		}
	}
	return nil
}

// asksForVersion reports whether a lookup is a reason to release. A bridge that is merely spent takes a new
// tag, or a second run would release what the first left.
func (c *converter) asksForVersion(row convert.Row) bool {
	found := c.at(row.File)
	if found == nil || c.options.Pins.Frozen[found.dir()] != "" {
		return false
	}
	return slices.Contains([]convert.Status{convert.Convertible, convert.Unused}, row.Status) ||
		row.Status == convert.Converted && c.release.Tag != "" && !c.spent[found.clone]
}
