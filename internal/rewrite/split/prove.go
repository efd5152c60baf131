package split

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
)

// Result is what a person should know of a split. Its JSON is a contract.
type Result struct {
	Plan plan.Plan `json:"-"`
	Unit string    `json:"unit"`
	// AlreadySplit says that an earlier run made the split, so this one only catches up with the old state.
	AlreadySplit bool `json:"already_split"`
	Into         Half `json:"into"`
	Rest         Half `json:"rest"`
	// Consumer is the half that depends on the other, or "".
	Consumer  string     `json:"consumer,omitempty"`
	Crossings []Crossing `json:"crossings"`
	// Readers are the units that depend on a half.
	Readers []string `json:"readers"`
	// Module is the one that the unit ran, unless it ran in place. ModuleUsers keep it, and with none it goes.
	Module      string   `json:"module,omitempty"`
	ModuleUsers []string `json:"module_users"`
	// Mentions are the places that still name the unit.
	Mentions    []move.Mention `json:"mentions"`
	Diagnostics diag.List      `json:"diagnostics"`
}

// Half is one of the two units.
type Half struct {
	Unit   string `json:"unit"`
	Module string `json:"module"`
	State  string `json:"state"`
	// Addresses are its resources and its module calls.
	Addresses []string `json:"addresses"`
}

// Crossing is one value that the consumer gets from the other half.
type Crossing struct {
	Value    string `json:"value"`
	Output   string `json:"output"`
	Variable string `json:"variable"`
	// Type is that of the variable, on one line.
	Type      string `json:"type"`
	Sensitive bool   `json:"sensitive"`
}

// Planned is a split whose code is written and proved. Its Plan is for a dry run until Record has the states.
type Planned struct {
	Result
	// Split is the entry of the record, and After the repository as the plan leaves it.
	Split splits.Split
	After *graph.Graph
	// Outputs holds the values of the outputs that cross. Those to hide have the mark splits.Sensitive.
	Outputs map[string]cty.Value
}

func (w *writer) prove(typed bool) (*Planned, error) {
	if err := w.checkKeys(); err != nil {
		return nil, err
	}
	p := &Planned{Split: w.record(), Outputs: map[string]cty.Value{}}
	data, err := p.Split.Encode(w.graph.Tree)
	if err != nil {
		return nil, err
	}
	w.draft.Write(p.Split.File, data)
	trial, err := w.draft.Try(w.expect(p.Split.File))
	if err != nil {
		return nil, err
	}
	if len(trial.Differences) > 0 {
		first := trial.Differences[0]
		return nil, diag.Errorf("split", "The halves would not run as the unit does",
			"%s. Make that independent of the unit's directory and of its other blocks, and run split again.",
			first).At(first.Where)
	}
	p.After, p.Result = trial.After, w.result(typed)
	if err := w.draft.Record(trial, message(p.Result)); err != nil {
		return nil, err
	}
	p.Plan = w.draft.Plan()
	for _, c := range w.crossings {
		switch {
		case c.value == cty.NilVal:
		case c.sensitive:
			p.Outputs[c.Output] = c.value.Mark(splits.Sensitive)
		default:
			p.Outputs[c.Output] = c.value
		}
	}
	return p, nil
}

func (w *writer) record() splits.Split {
	home := w.unit.Environment
	if home == "" || tree.Within(w.unit.Dir, home) {
		home = path.Dir(w.unit.Dir)
	}
	record := splits.Split{Unit: w.unit.Dir, File: path.Join(home, splits.RecordFile), Replacements: w.replacements}
	record.Into.Unit, record.Rest.Unit = w.options.Into, w.options.Rest
	if !w.inPlace() {
		record.Module, record.Into.Module, record.Rest.Module = w.unit.ModuleDir(), w.modules[into], w.modules[rest]
	}
	for _, c := range w.crossings {
		record.Crossings = append(record.Crossings, c.Crossing)
	}
	return record
}

// expect declares the step. The files that it copies and removes are named, and what each half reads of its copies
// is compared with what the unit read.
func (w *writer) expect(record string) compare.Expect {
	expect := compare.Expect{
		Split:     &compare.Split{Unit: w.unit.Dir},
		NewUnits:  []string{w.options.Into, w.options.Rest},
		Originals: map[string]string{w.options.Into: w.unit.Dir, w.options.Rest: w.unit.Dir},
		Files:     []string{record},
	}
	dirs := []string{w.unit.Dir, w.unit.ModuleDir(), w.modules[into], w.modules[rest]}
	for _, change := range w.loaded {
		isCopy := slices.ContainsFunc(dirs, func(dir string) bool { return tree.Within(dir, change.Path) })
		if isCopy || path.Base(change.Path) == ".gitignore" {
			expect.Files = append(expect.Files, change.Path)
		}
	}
	for _, s := range sides {
		expect.Split.Halves[s] = compare.Half{Dir: w.options.dir(s), Changes: w.changes[s], Code: w.differingCode(s)}
	}
	return expect
}

// differingCode names what a half lacks of the whole module, and what it adds.
func (w *writer) differingCode(s side) []compare.Name {
	var names []compare.Name
	for _, p := range w.parts {
		block := p.decls[0].block
		switch {
		case w.held[s][p]:
		case p.kind == historic:
			names = append(names, compare.Name(block.Type))
		case block.Type == "provider":
			names = append(names, compare.Name("provider."+syntax.Label(block)))
		default:
			names = append(names, compare.Name(p.address))
		}
	}
	for _, file := range w.module.Files {
		isIdle := func(entry *hclsyntax.Attribute) bool { return w.needsNoProvider(s, entry.Name) }
		if slices.ContainsFunc(requirements(file.Body()), isIdle) {
			names = append(names, "terraform")
		}
	}
	for _, c := range w.crossings {
		if s == w.consumer {
			names = append(names, compare.Variable(c.Variable))
		} else if c.Added {
			names = append(names, compare.Output(c.Output))
		}
	}
	return names
}

func (w *writer) result(typed bool) Result {
	r := resultOf(w.now, w.unit.Dir, [2]*graph.Unit{w.half(into), w.half(rest)})
	r.Mentions = append(r.Mentions, w.mentions...)
	r.Diagnostics = slices.Concat(w.warnings, w.lostLifecycles())
	if w.joined {
		r.Consumer = w.options.dir(w.consumer)
	}
	if !w.inPlace() {
		r.Module, r.ModuleUsers = w.unit.ModuleDir(), append(r.ModuleUsers, w.moduleUsers()...)
	}
	for _, c := range w.crossings {
		r.Crossings = append(r.Crossings, Crossing{
			Value: c.Value, Output: c.Output, Variable: c.Variable, Sensitive: c.sensitive,
			Type: typeexpr.TypeString(c.kind),
		})
	}
	if !typed && w.earlier == nil && len(w.crossings) > 0 {
		r.Diagnostics = append(r.Diagnostics, diag.Warnf("split-untyped", "The types of what crosses are not known",
			"No plan was made, so each new variable shows as any, and none as sensitive. The real run asks a plan."))
	}
	r.Diagnostics = r.Diagnostics.Sorted()
	return r
}

// resultOf describes two halves. It leaves no list nil, so that JSON shows each as a list.
func resultOf(g *graph.Graph, whole string, halves [2]*graph.Unit) Result {
	r := Result{
		Unit: whole, Crossings: []Crossing{}, Readers: []string{}, ModuleUsers: []string{},
		Mentions: []move.Mention{}, Diagnostics: diag.List{},
	}
	for s, described := range []*Half{&r.Into, &r.Rest} {
		u := halves[s]
		*described = Half{Unit: u.Dir, Module: u.ModuleDir(), State: u.Location.String()}
		described.Addresses = addresses(readCode(u.Module).ofKind(owned))
	}
	for _, u := range g.Units {
		readsHalf := func(d unit.Dependency) bool { return d.Dir == r.Into.Unit || d.Dir == r.Rest.Unit }
		if u != halves[into] && u != halves[rest] && u.Runs() && slices.ContainsFunc(u.AllDependencies(), readsHalf) {
			r.Readers = append(r.Readers, u.Dir)
		}
	}
	return r
}

func message(r Result) draft.Message {
	var body strings.Builder
	for _, half := range []Half{r.Into, r.Rest} {
		fmt.Fprintf(&body, "%s has:\n\n%s\n", half.Unit, words.Listed(words.First(half.Addresses, 20)))
	}
	body.WriteString("The state is divided between two new keys, and the old one is as it was.\n" +
		"Run `tfrewire state check` before merging, and `tfrewire state retire` after.")
	title := fmt.Sprintf("Split %s into %s and %s", r.Unit, tree.Rel(path.Dir(r.Unit), r.Into.Unit),
		tree.Rel(path.Dir(r.Unit), r.Rest.Unit))
	return draft.Message{Kind: plan.Split, Title: title, Body: body.String()}
}
