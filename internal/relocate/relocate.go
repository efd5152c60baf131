package relocate

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/plan"
	"github.com/tfrewire/tfrewire/internal/repath"
)

// DefaultGlobalDir is the directory of the units that belong to no region.
const DefaultGlobalDir = "_global"

// Options say what goes where. The config's environment block gives what they leave out.
type Options struct {
	// Environment is a path, or a name that is unambiguous.
	Environment string
	// Region is where the units go. When it is empty each unit's provider or inputs decide.
	Region string
	// Global are globs, relative to the environment, of the units that go to GlobalDir.
	Global    []string
	GlobalDir string
	// Within narrows the move to the units below a directory.
	Within string
	// ConfigFile is the path in the tree of the file that the graph's config came from. The default is .tfrewire.hcl.
	ConfigFile string
}

// Result is a plan, and what a person should know of it.
type Result struct {
	Plan        plan.Plan `json:"-"`
	Environment string    `json:"environment"`
	Moves       []Move    `json:"moves"`
	// Ignored are the files outside git that a moved unit reads.
	Ignored []IgnoredRead `json:"ignored_reads"`
	// Mentions are the places that still name an old path.
	Mentions    []Mention `json:"mentions"`
	Diagnostics diag.List `json:"diagnostics"`
}

// Move is one unit's.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Region is the directory below the environment, which may be the global one.
	Region string `json:"region"`
	// State is where its state is, before and after. It is empty for a unit that has none.
	State string `json:"state,omitempty"`
	// Pinned says that a pin keeps the state there, and NextState is where `state move` will copy it.
	Pinned    bool   `json:"pinned"`
	NextState string `json:"next_state,omitempty"`
}

// planner holds one relocation while it is worked out.
type planner struct {
	graph   *graph.Graph
	options Options
	move    *repath.Move
	result  Result
	files   inventory
	lookout lookout
	session *edit.Session
	// edited holds the new content of files by their old paths, and added that of new files.
	edited, added map[string][]byte
}

// Plan works out the relocation of one environment. An error is a refusal, and may be a diag.List.
func Plan(g *graph.Graph, options Options) (Result, error) {
	layout, err := newLayout(g, options)
	if err != nil {
		return Result{}, err
	}
	p := &planner{graph: g, options: options, session: edit.NewSession(g.Tree, g.Syntax), edited: map[string][]byte{}, added: map[string][]byte{},
		result: Result{Environment: layout.dir, Moves: []Move{}, Ignored: []IgnoredRead{}, Mentions: []Mention{}}}
	moves, problems := layout.place()
	if p.report(problems...); len(moves) > 0 && !p.refused() {
		p.result.Moves, p.move = moves, layout.move(moves)
		if err := p.run(layout); err != nil {
			return Result{}, err
		}
	}
	p.result.Diagnostics = p.result.Diagnostics.Sorted()
	if p.refused() {
		return Result{}, p.result.Diagnostics.Err()
	}
	return p.result, nil
}

func (p *planner) run(layout *layout) error {
	if p.checkMovable(); p.refused() {
		return nil
	}
	p.takeInventory()
	p.report(repath.Repair(p.graph, p.move, p.session)...)
	p.repairCalls()
	p.pinInPlace()
	p.addRegionFiles(layout.globalDir)
	p.followInConfig()
	p.followInGitignore()
	if err := cmp.Or(p.followInTypes(), p.followInAtlantis(), p.record(), p.flush()); err != nil || p.refused() {
		return err
	}
	proven, err := p.prove()
	if err != nil || p.refused() {
		return err
	}
	p.warnOfCommands()
	p.findIgnoredReads()
	p.findMentions(proven.Tree)
	p.addSteps()
	return nil
}

// flush takes the session's edits so far.
func (p *planner) flush() error {
	changes, err := p.session.Step()
	for _, change := range changes {
		p.edited[change.Path] = change.Data
	}
	return err
}

func (p *planner) report(problems ...diag.Diagnostic) {
	p.result.Diagnostics = append(p.result.Diagnostics, problems...)
}

func (p *planner) refused() bool {
	return slices.ContainsFunc(p.result.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
}

// moved lists the units that move, as they were.
func (p *planner) moved() []*graph.Unit {
	units := make([]*graph.Unit, len(p.result.Moves))
	for i, move := range p.result.Moves {
		units[i] = p.graph.Unit(move.From)
	}
	return units
}
