package release

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// Conversion is a planned conversion, and the new module versions that it points to.
type Conversion struct {
	*convert.Result
	// Releases are in the order in which they must be pushed.
	Releases []*deliver.Release
	// View is the repository before the plan, with the new versions mounted.
	View *clones.View
}

// converter carries one conversion through its two passes: the modules' new versions, and then the units.
type converter struct {
	view    *clones.View
	options convert.Options
	release deliver.ReleaseOptions
	// tagUsed marks the clones in which the tag names a conversion already.
	tagUsed  map[*clones.Clone]bool
	versions []newVersion
}

// newVersion is a converted version, whether this run built it or an earlier one did.
type newVersion struct {
	// dir is where it is mounted.
	dir string
	// release is nil for an earlier run's.
	release *deliver.Release
	// removed counts the blocks that it loses, and notes is what there is to say if it is used.
	removed int
	notes   diag.List
}

// Limits says which mounted versions cannot get a successor with this tag, and why.
func Limits(view *clones.View, tag string) convert.Refs {
	limits := convert.Refs{
		Frozen:    map[string]string{},
		Releasing: map[string]bool{},
		Next:      map[string]convert.Version{},
	}
	for _, mount := range view.Mounts() {
		switch {
		case mount.Published != "":
			limits.Frozen[mount.Dir()] = "it comes from a registry, where tfrewire cannot publish a version. " +
				"Name its repository and a ref in the source."
		case mount.Ref == "":
			limits.Frozen[mount.Dir()] = "its source names no ref, so every unit would get the change at once. Pin it."
		case view.Canonical(clones.Version{Clone: mount.Clone, Ref: tag}) == mount.Version:
			limits.Frozen[mount.Dir()] = "the tag " + tag + " exists already. Give --module-tag a new name."
		}
	}
	return limits
}

// Convert plans a conversion. It writes objects to the clones, unless release.DryRun is set, and moves no ref.
func Convert(
	ctx context.Context, view *clones.View, options convert.Options, release deliver.ReleaseOptions,
) (*Conversion, error) {
	options.Refs = Limits(view, release.Tag)
	c := &converter{view: view, options: options, release: release, tagUsed: map[*clones.Clone]bool{}}
	if len(view.Mounts()) > 0 {
		if err := c.convertModules(ctx); err != nil {
			return nil, err
		}
	}
	result, err := c.plan(ctx, c.options)
	if err != nil {
		return nil, err
	}
	conversion := &Conversion{Result: result, View: c.view}
	used := mountsInUse(result.After)
	for _, next := range c.versions {
		if !used[next.dir] || result.Plan.Empty() {
			continue
		}
		if next.release != nil {
			conversion.Releases = append(conversion.Releases, next.release)
		}
		result.Totals.Removed += next.removed
		result.Diagnostics = append(result.Diagnostics, next.notes...)
	}
	restoreLines(result.Rows, view.Graph)
	return conversion, nil
}

// ConvertLocal plans a conversion that changes this repository alone, for a caller that cannot publish a version.
func ConvertLocal(ctx context.Context, view *clones.View, options convert.Options) (*Conversion, error) {
	options.Refs = Limits(view, "")
	for _, mount := range view.Mounts() {
		options.Refs.Frozen[mount.Dir()] = "this plan cannot make a new version of it. Use rewrite.ConvertContext."
	}
	c := &converter{view: view}
	result, err := c.plan(ctx, options)
	return &Conversion{Result: result, View: view}, err
}

// convertModules is the first pass. It leaves every mount frozen, so that the second changes only this repository.
func (c *converter) convertModules(ctx context.Context) error {
	fork, err := c.view.Fork(ctx)
	if err != nil {
		return err
	}
	c.view = fork
	if err := c.reuse(ctx); err != nil {
		return err
	}
	if err := c.makeVersions(ctx); err != nil {
		return err
	}
	for _, mount := range c.view.Mounts() {
		if !c.frozen(mount.Dir()) {
			c.options.Refs.Frozen[mount.Dir()] = "this run makes no new version of it: " +
				"another unit on that ref keeps the block. Settle that one, and run again."
		}
	}
	return nil
}

func (c *converter) frozen(dir string) bool { return c.options.Refs.Frozen[dir] != "" }

func (c *converter) plan(ctx context.Context, options convert.Options) (*convert.Result, error) {
	g := c.view.Graph
	return parallel.Await(ctx, func() (*convert.Result, error) { return convert.Plan(g, options) })
}

// mountsInUse marks the mounts that this repository's code leads to.
func mountsInUse(g *graph.Graph) map[string]bool {
	mounts, seen := map[string]bool{}, map[*module.Module]bool{}
	var visit func(*module.Module)
	visit = func(m *module.Module) {
		if m == nil || seen[m] {
			return
		}
		seen[m], mounts[source.MountOf(m.Dir)] = true, true
		for _, call := range m.Calls {
			visit(g.Modules[call.Dir])
		}
	}
	for _, u := range g.Roots {
		if !source.Mounted(u.Dir) {
			visit(u.Module)
		}
	}
	return mounts
}

// restoreLines gives rows the lines of the old version, since the units' pass read it with bridges.
func restoreLines(rows []convert.Row, original *graph.Graph) {
	for i, row := range rows {
		if m := original.Modules[row.Module]; m != nil && source.Mounted(row.File) {
			if block := m.Lookup(row.Block); block != nil {
				rows[i].Line = block.Range().Start.Line
			}
		}
	}
}

// makeVersions converts the mounts that the scope needs changed.
func (c *converter) makeVersions(ctx context.Context) error {
	g := c.view.Graph
	modules := c.options
	modules.Forward = convert.ForwardNone
	modules.Refs.Releasing = map[string]bool{}
	// What an earlier run released stands for itself in this pass: only the units move to it.
	modules.Refs.Next = nil

	// claims says how strongly each mount asks for the tag.
	claims := map[string]int{}
	for _, row := range convert.Analyse(g, c.options).Rows() {
		if !c.asksForVersion(row) {
			continue
		}
		claims[source.MountOf(row.File)]++
		if own := source.MountOf(g.Unit(row.Unit).ModuleDir()); own != "" && !c.frozen(own) {
			modules.Refs.Releasing[own] = true
			// The version that units name comes before one that only a module calls.
			claims[own] += len(g.Units)
		}
	}
	if len(claims) == 0 {
		return nil
	}
	result, err := c.plan(ctx, modules)
	if err != nil {
		return err
	}
	return c.buildAll(ctx, result, claims)
}

// asksForVersion reports whether a lookup is a reason to release the module that holds it.
func (c *converter) asksForVersion(row convert.Row) bool {
	mount := c.view.MountAt(row.File)
	if mount == nil || c.frozen(mount.Dir()) {
		return false
	}
	if row.Status == convert.Converted {
		// The version still has a bridge, and every unit may feed it by now. Removing it takes a tag that is new.
		// Otherwise a second run of one command would release what the first had left.
		return c.release.Tag != "" && !c.tagUsed[mount.Clone]
	}
	return row.Status == convert.Convertible || row.Status == convert.Unused
}
