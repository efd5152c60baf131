package adopt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Options say which roots to adopt. The zero Options take them all.
type Options struct {
	// Dir holds the roots. It starts at the repository's root.
	Dir string
	// Only holds globs of roots or of their units, from the repository's root or from Dir.
	Only []string
	// OutsideGit says that there is no .gitignore to keep.
	OutsideGit bool
}

// Result is a planned adoption. Its JSON is a contract.
type Result struct {
	Units []Unit `json:"units"`
	Left  []Left `json:"left"`
	// Repairs are the places in Terraform code that are edited.
	Repairs     []Repair  `json:"repairs"`
	Diagnostics diag.List `json:"diagnostics"`

	Plan plan.Plan `json:"-"`
	// After is the repository as the plan leaves it.
	After *graph.Graph `json:"-"`
}

// Unit is a new unit.
type Unit struct {
	Dir string `json:"dir"`
	// Root is the directory of its code, and Environment the name that the config gives to this run of it, or "".
	Root        string `json:"root"`
	Environment string `json:"environment,omitempty"`
	// Copies is the directory that Terragrunt copies for it.
	Copies string `json:"copies"`
	State  string `json:"state"`
	Engine string `json:"engine,omitempty"`
}

// Repair is a fileset or an archive_file that now leaves Terragrunt's own files out.
type Repair struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Left is a root that is not adopted, and needs a person.
type Left struct {
	Root   string `json:"root"`
	Reason Reason `json:"reason"`
	// Detail is the cause and the remedy.
	Detail string `json:"detail"`
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	// Config holds the lines of .tfrewire.hcl that would settle it, or "".
	Config string `json:"config,omitempty"`
}

// Reason is why a root is left. Each has a row in docs/adopt.md, as do those of package workcopy.
type Reason string

// The reasons.
const (
	Unexplained   Reason = "unexplained"
	ParseError    Reason = Reason(graph.ParseError)
	LegacySyntax  Reason = "legacy-syntax"
	RemoteRuns    Reason = "remote-runs"
	LeftoverState Reason = "leftover-state"
	SharedState   Reason = "shared-state"
	CannotWrite   Reason = "cannot-write"
	WouldChange   Reason = "would-change"
)

func leave(reason Reason, where hcl.Range, format string, args ...any) *Left {
	return &Left{Reason: reason, Detail: fmt.Sprintf(format, args...), File: where.Filename, Line: where.Start.Line}
}

// Plan plans the adoption in memory. A root that it cannot adopt is no error, and is among the result's Left.
func Plan(g *graph.Graph, options Options) (Result, error) {
	result := Result{Units: []Unit{}, Left: []Left{}, Repairs: []Repair{}, Diagnostics: diag.List{}, After: g}
	chosen, notes, err := choose(g, options)
	if err != nil {
		return Result{}, err
	}
	adoptions := prepare(g, chosen)
	d, err := prove(g, adoptions, options)
	if err != nil {
		return Result{}, err
	}
	result.Plan, result.After = d.Plan(), d.Graph()
	for _, a := range adoptions {
		result.add(a)
	}
	for _, shield := range shieldsOf(going(adoptions)) {
		result.Repairs = append(result.Repairs, Repair{File: shield.File, Line: shield.Range().Start.Line})
	}
	notes = slices.Concat(result.Diagnostics, notes, warnings(g, going(adoptions), options))
	result.Diagnostics = append(diag.List{}, notes.Sorted()...)
	return result, nil
}

func (r *Result) add(a *adoption) {
	if a.left != nil {
		left := *a.left
		left.Root = a.dir
		if left.File == "" {
			left.File = a.dir
		}
		r.Left = append(r.Left, left)
		return
	}
	r.Diagnostics = append(r.Diagnostics, a.warnings...)
	for _, u := range a.units {
		r.Units = append(r.Units, Unit{
			Dir:         u.run.Dir,
			Root:        a.dir,
			Environment: u.run.Env,
			Copies:      u.copy.Top,
			State:       u.plain.Location.String(),
			Engine:      u.file.Binary,
		})
	}
}

func describe(adoptions []*adoption) (title, body string) {
	var dirs []string
	for _, a := range adoptions {
		dirs = append(dirs, a.dir)
	}
	title = "Adopt " + words.Count(len(dirs), "plain root")
	body = "Each gets a terragrunt.hcl that plans as it does. Backends and states stay as\n" +
		"they are, and Terraform alone goes on working.\n\n" +
		strings.TrimSuffix(words.Listed(words.First(dirs, 30)), "\n")
	if len(shieldsOf(adoptions)) > 0 {
		body += "\n\nTerragrunt runs a copy with files of its own in it, so each fileset and archive\n" +
			"that would find those now leaves them out."
	}
	return title, body
}
