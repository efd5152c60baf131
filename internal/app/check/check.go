package check

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// DefaultMaxDepth is how many module calls may nest below a unit's module without a warning.
const DefaultMaxDepth = 3

// Options say what to report.
type Options struct {
	// Convert holds the scope, and what the verdicts on lookups depend on.
	Convert  convert.Options
	MaxDepth int
	// Ignored gives those of some missing paths that git would ignore. It may be nil.
	Ignored func(paths []string) []string
	// WentTo gives the place to which history shows that a directory has gone, or "". It may be nil.
	WentTo func(dir string) string
}

// Finding is one message. Its Code is its rule, and its JSON is a contract.
type Finding struct {
	diag.Diagnostic
	// Owner is the unit, or else the module or file, that the finding is about.
	Owner string `json:"owner"`
	// Subject tells apart the findings of one rule and owner.
	Subject string `json:"subject,omitempty"`

	// absent are missing files that would settle the finding, if another checkout has them.
	absent  []string
	inScope bool
}

// Findings is all that is wrong with a repository, before a baseline is applied.
type Findings struct {
	graph *graph.Graph
	scope graph.Scope
	all   []Finding
}

type checker struct {
	Findings
	options Options
	// reached marks the modules that a unit in scope runs or calls.
	reached map[string]bool
	outside *outsideValues
}

// Run checks a whole repository.
func Run(g *graph.Graph, options Options) *Findings {
	c := &checker{
		Findings: Findings{graph: g, scope: options.Convert.Scope},
		options:  options,
		reached:  map[string]bool{},
	}
	units := slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool { return u.Excluded || u.Stack != "" })
	for _, u := range units {
		if c.scope.Has(u) && u.Inspected() {
			c.reach(u.Module)
		}
	}
	c.lookups()
	c.oldBridges()
	for _, u := range units {
		c.unit(u)
	}
	units = slices.DeleteFunc(units, func(u *graph.Unit) bool { return u.Broken != nil || u.Skip })
	c.inputs(units)
	c.cycles()
	c.sharedStates(units)
	c.regions(units)
	c.copies(units)
	c.modules()
	c.lags()
	c.moves()
	c.splits()
	c.excuseAbsent()
	c.order()
	return &c.Findings
}

func (c *checker) reach(m *module.Module) {
	c.reached[m.Dir] = true
	for _, call := range m.Calls {
		if call.Dir != "" && !c.reached[call.Dir] {
			c.reach(c.graph.Loader.Load(call.Dir))
		}
	}
}

// addUnit records a finding about a unit.
func (c *checker) addUnit(u *graph.Unit, subject string, message diag.Diagnostic, absent ...string) {
	if message.File == "" || source.Mounted(message.File) || tree.Outside(message.File) {
		message = message.In(u.Own.File.Path, 0)
	}
	c.all = append(c.all, Finding{
		Diagnostic: message,
		Owner:      u.Dir,
		Subject:    subject,
		absent:     absent,
		inScope:    c.scope.Has(u),
	})
}

// addCode records a finding about a module or a file of this repository.
func (c *checker) addCode(owner, subject string, message diag.Diagnostic, absent ...string) {
	if !source.Mounted(owner) && !tree.Outside(owner) && !c.graph.Options.Config.Excludes(owner) {
		c.all = append(c.all, Finding{
			Diagnostic: message,
			Owner:      owner,
			Subject:    subject,
			absent:     absent,
			inScope:    c.reached[owner] || c.scope.HasFile(owner),
		})
	}
}

// excuseAbsent makes a warning of each error that a file outside version control may settle.
func (c *checker) excuseAbsent() {
	var asked []string
	excused := map[string]bool{}
	for _, finding := range c.all {
		for _, name := range finding.absent {
			if _, seen := excused[name]; !seen {
				excused[name] = !c.graph.Tree.Writable(name)
				if !excused[name] {
					asked = append(asked, name)
				}
			}
		}
	}
	if c.options.Ignored != nil {
		for _, name := range c.options.Ignored(asked) {
			excused[name] = true
		}
	}
	for i := range c.all {
		finding := &c.all[i]
		if at := slices.IndexFunc(finding.absent, func(name string) bool { return excused[name] }); at >= 0 {
			finding.Severity = diag.Warning
			finding.Detail += " This repository does not track " + finding.absent[at] +
				", so it may be there where the unit runs."
		}
	}
}

// order sorts the findings by place, and keeps one of each identity.
func (c *checker) order() {
	slices.SortStableFunc(c.all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), a.entry().compare(b.entry()))
	})
	first, kept := map[Entry]int{}, c.all[:0]
	for _, finding := range c.all {
		if i, seen := first[finding.entry()]; seen {
			kept[i].inScope = kept[i].inScope || finding.inScope
		} else {
			first[finding.entry()], kept = len(kept), append(kept, finding)
		}
	}
	c.all = kept
}
