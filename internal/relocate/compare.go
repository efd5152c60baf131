package relocate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/repath"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// difference is something that a unit would evaluate differently.
type difference struct {
	unit  *graph.Unit
	what  string
	where hcl.Range
	// input is set for the difference of one input.
	input string
	// follows marks a path that leads to the same file, and is only spelled differently.
	follows bool
	// lookup marks the location of a lookup, which a conversion would do away with.
	lookup bool
}

// comparison compares one unit before and after.
type comparison struct {
	move     *repath.Move
	lookout  *lookout
	was, now *graph.Unit
	// pinned is false for the tree that `state move` will leave, in which the state key is new.
	pinned bool
	found  []difference
}

func (c *comparison) run() []difference {
	if c.now == nil {
		c.differ("whether it is a unit", hcl.Range{})
		return c.found
	}
	for _, check := range []func(){c.files, c.settings, c.variables, c.state, c.edges, c.lookups, c.code, c.problems} {
		// What comes later follows from what comes earlier, and would only repeat it.
		if check(); len(c.found) > 0 {
			break
		}
	}
	return c.found
}

func (c *comparison) differ(what string, where hcl.Range) {
	if where.Filename == "" && c.was.Own != nil {
		where.Filename = c.was.Own.File.Path
	}
	c.found = append(c.found, difference{unit: c.was, what: what, where: where})
}

func (c *comparison) files() {
	if c.was.Own == nil {
		return
	}
	same := func(was, now *unit.Include) bool { return c.move.Path(was.Config.File.Path) == now.Config.File.Path }
	if !slices.EqualFunc(c.was.Own.Includes, c.now.Own.Includes, same) {
		c.differ("the files that it includes", hcl.Range{})
	}
	if c.was.Excluded != c.now.Excluded {
		c.differ("whether the config excludes it", hcl.Range{})
	}
}

// settings compares the attributes of each of the unit's files, apart from the inputs, which a unit may override.
func (c *comparison) settings() {
	if c.was.Own == nil {
		return
	}
	was, now := c.was.Own.Layers(), c.now.Own.Layers()
	for i := range was {
		c.body(was[i], now[i], was[i].File.Body(), now[i].File.Body(), "", "")
	}
}

func (c *comparison) body(wasIn, nowIn *unit.Config, was, now *hclsyntax.Body, block, label string) {
	for _, attr := range syntax.Attributes(was) {
		if c.overridden(wasIn, block, attr) {
			continue
		}
		before, after := wasIn.Eval(attr.Expr), nowIn.Attribute(now, attr.Name)
		if !c.pinned {
			before, after = withoutKeys(before), withoutKeys(after)
		}
		matcher := c.move.Attribute(c.was, block, attr.Name)
		if dir := repath.WorkingDir(was, attr); dir != nil {
			matcher = c.move.Command(c.was, eval.Text(wasIn.Eval(dir)))
		}
		if !matcher.Same(before, after) {
			c.differ(strings.TrimSpace(label+" "+attr.Name), attr.SrcRange)
		}
	}
	counted := map[string]int{}
	for _, nested := range was.Blocks {
		// The backend is compared as Terraform receives it.
		if twins := syntax.Blocks(now, nested.Type); nested.Type != "locals" && nested.Type != "remote_state" && counted[nested.Type] < len(twins) {
			name := strings.TrimSpace(nested.Type + " " + strings.Join(nested.Labels, " "))
			c.body(wasIn, nowIn, nested.Body, twins[counted[nested.Type]].Body, nested.Type, name+":")
		}
		counted[nested.Type]++
	}
}

func (c *comparison) overridden(in *unit.Config, block string, attr *hclsyntax.Attribute) bool {
	return block == "" && (attr.Name == "inputs" || attr.Name == "remote_state") ||
		block == "terraform" && attr.Name == "source" && c.was.Source.In != in
}

var stateKeys = regexp.MustCompile(`(?s)(\bbackend\s+"\w+"|\bcloud|"backend"\s*:)\s*\{.*?\}|(^|[= ])(` + strings.Join(repath.KeySettings, "|") + `)=\S*`)

// withoutKeys takes out of generated code and of arguments what sets a state key.
func withoutKeys(value cty.Value) cty.Value {
	stripped, _ := cty.Transform(value, func(_ cty.Path, element cty.Value) (cty.Value, error) {
		if text, ok := eval.String(element); ok && (strings.Contains(text, "backend") || strings.Contains(text, "cloud") || !strings.Contains(text, "\n")) {
			return cty.StringVal(stateKeys.ReplaceAllString(text, "")), nil
		}
		return element, nil
	})
	return stripped
}

// variables compares what the module receives, from inputs, var files and the environment.
func (c *comparison) variables() {
	was, now, matcher := c.was.Vars, c.now.Vars, c.move.Value(c.was)
	names := slices.AppendSeq(slices.Collect(maps.Keys(was.Set)), maps.Keys(now.Set))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		before, after := was.Set[name], now.Set[name]
		undeclared := c.was.Inspected() && c.was.Module.Variables()[name] == nil || before.Source == "" && pins.IsTable(name)
		if undeclared || before.Source != "" && after.Source != "" && matcher.Same(before.Value, after.Value) {
			continue
		}
		if source := cmp.Or(before.Source, after.Source); source != "inputs" || cmp.Or(after.Source, source) != source {
			c.differ(fmt.Sprintf("the variable %s, from %s", name, source), hcl.Range{})
			continue
		}
		c.differ("the input "+name, inputRange(c.was, name))
		c.found[len(c.found)-1].input = name
	}
	if !matcher.Same(was.Rest, now.Rest) {
		c.differ("the inputs that come from "+strings.Join(eval.Origins(was.Rest, now.Rest), ", "), hcl.Range{})
	}
}

// inputRange finds where an input is set, or else the inputs of the strongest file.
func inputRange(u *graph.Unit, name string) (where hcl.Range) {
	for _, layer := range u.Own.Layers() {
		if attr, ok := layer.File.Body().Attributes["inputs"]; ok && !eval.Field(layer.Eval(attr.Expr), name).IsNull() {
			where = attr.SrcRange
			if item := syntax.Entry(attr.Expr, name); item != nil {
				where = item.KeyExpr.Range()
			}
		}
	}
	return where
}

func (c *comparison) state() {
	was, now := c.was.Location, c.now.Location
	if !c.pinned && c.move.Moves(c.was.Dir) {
		now.Key = was.Key
	}
	where := hcl.Range{}
	if state := c.was.RemoteState; state != nil {
		for _, block := range syntax.Blocks(state.In.File.Body(), "remote_state") {
			where = block.TypeRange
		}
		if c.now.RemoteState == nil || !c.move.Value(c.was).Same(state.Encryption, c.now.RemoteState.Encryption) {
			c.differ("the encryption of its state", where)
		}
	}
	if !c.was.Stateless && !c.sameLocation(was, now) {
		c.differ(fmt.Sprintf("the place of its state, from %s to %s", was, c.now.Location), where)
		return
	}
	before, _ := eval.Fields(c.was.Backend.Settings)
	after, _ := eval.Fields(c.now.Backend.Settings)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		isKey := slices.Contains(repath.KeySettings, name) || name == "workspaces"
		if value, ok := after[name]; (!isKey || c.pinned) && was.Backend != "local" && (!ok || !c.move.Attribute(c.was, "remote_state", "config").Same(before[name], value)) {
			c.differ("the backend's "+name, where)
		}
	}
}

func (c *comparison) sameLocation(was, now backend.Location) bool {
	same := c.move.Exact().SameText
	return same(was.Backend, now.Backend) && same(was.Store, now.Store) && same(was.Key, now.Key) && same(was.Server, now.Server)
}

func (c *comparison) edges() {
	if c.was.Own == nil {
		return
	}
	targets := func(u *graph.Unit, place func(string) string) (dirs []string) {
		for _, edge := range u.Edges() {
			dirs = append(dirs, place(edge.To))
		}
		slices.Sort(dirs)
		return slices.Compact(dirs)
	}
	if !slices.Equal(targets(c.was, c.move.Path), targets(c.now, func(dir string) string { return dir })) {
		c.differ("the units that it depends on", hcl.Range{})
	}
}

func (c *comparison) lookups() {
	if len(c.was.Reaches) != len(c.now.Reaches) {
		c.differ("the lookups that it reaches", hcl.Range{})
		return
	}
	for i, was := range c.was.Reaches {
		now := c.now.Reaches[i]
		if !was.Converted && !slices.EqualFunc(was.Lookups, now.Lookups, c.sameLookup) {
			c.differ("the state that "+was.Address()+" reads", was.Block.Range())
			c.found[len(c.found)-1].lookup = true
		}
		if (was.Keep == nil) != (now.Keep == nil) {
			c.differ("whether the config keeps "+was.Address(), was.Block.Range())
		}
	}
}

func (c *comparison) sameLookup(was, now *graph.Lookup) bool {
	sameProducer := !c.pinned || was.Producer == nil || now.Producer != nil && c.move.Path(was.Producer.Dir) == now.Producer.Dir
	return sameProducer && c.sameLocation(was.Location, now.Location)
}

// problems finds what Terragrunt would fail on although no value depends on it, such as an unused local.
func (c *comparison) problems() {
	count := func(problems diag.List) int { return len(problems.Sorted()) }
	if count(c.now.Problems) > count(c.was.Problems) {
		last := c.now.Problems[len(c.now.Problems)-1]
		c.differ(fmt.Sprintf("an expression on %s line %d, which would fail (%s)", last.File, last.Line, last.Detail), hcl.Range{})
	}
}
