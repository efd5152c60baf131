package pinned

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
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
	built   []*git.Release
	removed int
}

// Pins gives what may change in the copies, before any new version is planned.
func (m *Map) Pins(tag string) convert.Pins {
	pins := convert.Pins{Frozen: map[string]string{}, Releasing: map[string]bool{}, Refs: map[string]string{}}
	for _, found := range m.all() {
		if found.ref == "" {
			pins.Frozen[found.dir()] = "its source names no ref, so every unit would get the change at once. Pin it."
		} else if found.ref == tag {
			pins.Frozen[found.dir()] = "the tag " + tag + " exists already. Give --module-tag a new name."
		}
	}
	return pins
}

// Convert plans a conversion. It writes objects to the clones, unless release.DryRun is set, and moves no ref.
func (m *Map) Convert(ctx context.Context, g *graph.Graph, options convert.Options, release git.ReleaseOptions) (*Conversion, error) {
	c := &converter{Map: m, ctx: ctx, graph: g, options: options, release: release}
	if c.options.Pins = m.Pins(release.Tag); len(m.all()) > 0 {
		if err := c.reuseTag(); err != nil {
			return nil, err
		}
		if err := c.makeVersions(); err != nil {
			return nil, err
		}
	}
	result, err := convert.Plan(c.graph, c.options)
	if err != nil {
		return nil, err
	}
	result.Totals.Removed += c.removed
	return &Conversion{result, c.built}, nil
}

// reuseTag finds the versions that an earlier run made the tag from. Each is then read as that run left it
// before it removed the blocks: with bridges, from which later units are wired like any others.
func (c *converter) reuseTag() error {
	var changes []tree.Change
	for _, found := range c.all() {
		tip, err := found.clone.Resolve(c.ctx, c.release.Tag)
		if c.release.Tag == "" || err != nil || tip == found.commit {
			continue
		}
		bridged, err := c.bridgedCommit(found, tip)
		if err != nil {
			return err
		}
		if bridged == "" {
			continue
		}
		for _, view := range []struct {
			version
			commit string
		}{{found.version, bridged}, {version{found.clone, c.release.Tag}, tip}} {
			read, err := c.readCommit(c.ctx, view.version, view.commit)
			if err != nil {
				return err
			}
			changes = append(changes, read...)
			c.options.Pins.Frozen[view.dir()] = "the tag " + c.release.Tag + " was made without that change. Give --module-tag a new name."
		}
		c.options.Pins.Refs[found.dir()] = c.release.Tag
	}
	return c.reload(changes)
}

// bridgedCommit gives the last commit below tip that still has the blocks, or "" if tip is no conversion of the version.
func (c *converter) bridgedCommit(found *mount, tip string) (string, error) {
	bridged := ""
	for at := tip; at != found.commit; {
		info, err := found.clone.Commit(c.ctx, at)
		if err != nil || len(info.Parents) != 1 || !strings.Contains(info.Message, "tfrewire ") {
			return "", err
		}
		if bridged == "" && !strings.HasPrefix(info.Message, convert.ContractTitle) && !strings.HasPrefix(info.Message, repointTitle) {
			bridged = at
		}
		at = info.Parents[0]
	}
	if bridged == "" {
		return found.commit, nil
	}
	return bridged, nil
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
	modules.Forward, modules.Pins.Releasing = convert.ForwardNone, map[string]bool{}
	modules.Pins.Frozen = maps.Clone(c.options.Pins.Frozen)
	work := map[string]int{}
	for _, row := range convert.Analyse(c.graph, c.options).Rows() {
		if mount := graph.MountOf(row.File); mount != "" && (row.Status == convert.Convertible || row.Status == convert.Unused) {
			work[mount]++
			if own := graph.MountOf(c.graph.Unit(row.Unit).ModuleDir()); own != "" && c.options.Pins.Frozen[own] == "" {
				modules.Pins.Releasing[own] = true
			}
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(work)), func(mount string) bool { return c.options.Pins.Frozen[mount] == "" }) {
		result, err := convert.Plan(c.graph, modules)
		if err == nil {
			err = c.buildAll(result, work)
		}
		if err != nil {
			return err
		}
	}
	for _, found := range c.all() {
		if c.options.Pins.Frozen[found.dir()] == "" {
			c.options.Pins.Frozen[found.dir()] = "this run makes no new version of it. Run convert again."
		}
	}
	return nil
}
