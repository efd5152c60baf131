package region

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/wireregion"
)

// Options say which region is added, and what goes into it.
type Options struct {
	// Environment is a path, or a name that is unambiguous. It may start at Within.
	Environment, Within string
	Region              string
	// From is the region to copy from. It may be empty where the environment has only one.
	From string
	// Copy are globs, from that region's directory, of the units to copy.
	Copy []string
}

// Result is a plan, and what a person should know of it. No list is nil.
type Result struct {
	Plan        plan.Plan `json:"-"`
	Environment string    `json:"environment"`
	From        string    `json:"from_region"`
	Region      string    `json:"region"`
	// Dir is the new region's directory. Where each group of units has its own, it is the first.
	Dir   string `json:"directory"`
	Units []Unit `json:"units"`
	// Order groups the copies so that each group can be applied once those before it are.
	Order [][]string `json:"apply_order"`
	// Kept are the places where the files that this run copies still name the first region.
	Kept []Kept `json:"kept_names"`
	// Unwired are the copies that are not known to be in the new region. Without copies, they are the units whose
	// region does not follow their directory.
	Unwired []string `json:"unwired"`
	// Findings must be settled before the copies are applied. Diagnostics are warnings and notes.
	Findings    regions.Findings `json:"findings"`
	Diagnostics diag.List        `json:"diagnostics"`
}

// Unit is one copy.
type Unit struct {
	From string `json:"from"`
	To   string `json:"to"`
	// NeededBy is a copy that depends on this one, where no glob matched it.
	NeededBy string `json:"needed_by,omitempty"`
	// Existed says that the copy was there already, and was left as it is.
	Existed bool `json:"existed"`
	// State is where the copy keeps its state. It is empty for one that has no backend.
	State string `json:"state,omitempty"`
}

// Kept is a name of the first region that a copy has on purpose.
type Kept struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Reason Reason `json:"reason"`
}

// NeedsPerson reports whether applying the copies as they are would go wrong.
func (r Result) NeedsPerson() bool { return len(r.Findings) > 0 || len(r.Unwired) > 0 }

// Plan works out the addition of a region. An error is a refusal, and may be a diag.List.
func Plan(g *graph.Graph, options Options) (Result, error) {
	l, err := newLayout(g, options)
	if err != nil {
		return Result{}, err
	}
	pairs, err := selectUnits(g, l, options.Copy)
	if err != nil {
		return Result{}, err
	}
	fresh := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.exists })

	d := draft.New(g)
	wired, err := wireregion.Step(d, wireregion.Options{Env: l.environment})
	if err != nil {
		return Result{}, err
	}
	l.files = d.Graph().Tree
	if err := prepareSharedFiles(d, l, fresh); err != nil {
		return Result{}, err
	}
	made, err := copyUnits(d, l, fresh)
	if err != nil {
		return Result{}, err
	}
	findings, warnings := review(d.Graph(), l, pairs)
	return Result{
		Plan:        d.Plan(),
		Environment: l.environment,
		From:        l.from,
		Region:      l.to,
		Dir:         l.twin(l.dirs[0]),
		Units:       describe(d.Graph(), pairs),
		Order:       applyOrder(d.Graph(), pairs),
		Kept:        made.kept,
		Unwired:     unwired(d.Graph(), l, pairs, wired.Unwired),
		Findings:    findings,
		Diagnostics: slices.Concat(wired.Diagnostics, made.warnings, warnings).Sorted(),
	}, nil
}

func describe(g *graph.Graph, pairs []pair) []Unit {
	units := make([]Unit, len(pairs))
	for i, p := range pairs {
		units[i] = Unit{From: p.from, To: p.to, NeededBy: p.neededBy, Existed: p.exists}
		if u := g.Unit(p.to); u != nil && !u.Stateless {
			units[i].State = u.Location.String()
		}
	}
	return units
}

// unwired gives the copies of the originals that could not be wired. It leaves out one that names the new region in a
// file of its own.
func unwired(g *graph.Graph, l *layout, pairs []pair, originals []string) []string {
	if len(pairs) == 0 {
		return originals
	}
	dirs := []string{}
	for _, p := range pairs {
		u := g.Unit(p.to)
		if u == nil || !slices.Contains(originals, p.from) {
			continue
		}
		rendering := regions.Rendered(g, u)
		isElsewhere := func(provider regions.Setting) bool { return provider.Region() != l.to }
		if rendering.Region() != l.to || slices.ContainsFunc(rendering.Providers, isElsewhere) {
			dirs = append(dirs, p.to)
		}
	}
	return dirs
}
