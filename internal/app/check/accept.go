package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Report is what is left in scope once a baseline is applied. Its JSON is a contract.
type Report struct {
	Version int `json:"version"`
	// Passed says that no finding is an error.
	Passed   bool      `json:"passed"`
	Findings []Finding `json:"findings"`
	Summary  Summary   `json:"summary"`
}

// Summary counts a report.
type Summary struct {
	Units    int `json:"units"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	// Accepted counts the findings that the baseline hides, and Stale its entries that hide none.
	Accepted int `json:"accepted"`
	Stale    int `json:"stale"`
}

// Report applies a baseline.
func (f *Findings) Report(baseline Baseline) *Report {
	accepted, stale := f.match(baseline)
	report := &Report{Version: 1, Findings: []Finding{}}
	for _, finding := range f.all {
		switch {
		case !finding.inScope:
		case accepted[finding.entry()]:
			report.Summary.Accepted++
		default:
			report.add(finding)
		}
	}
	for _, entry := range stale {
		if f.covers(entry.Owner) {
			report.Summary.Stale++
			subject := strings.TrimSpace(entry.Code + " " + entry.Subject)
			message := diag.Warnf(StaleBaseline, "Stale entry "+subject,
				"The finding is gone, and the entry would let it back in. Run with --prune-baseline.")
			report.add(Finding{Diagnostic: message.In(baseline.name, 0), Owner: entry.Owner, Subject: subject})
		}
	}
	for _, u := range f.graph.Units {
		if f.scope.Has(u) {
			report.Summary.Units++
		}
	}
	report.Passed = report.Summary.Errors == 0
	return report
}

func (r *Report) add(finding Finding) {
	r.Findings = append(r.Findings, finding)
	if finding.Severity == diag.Error {
		r.Summary.Errors++
	} else {
		r.Summary.Warnings++
	}
}

// Update gives the baseline without its stale entries in scope, and with relocated owners under
// their new paths. With acceptAll it gains every finding in scope.
func (f *Findings) Update(baseline Baseline, acceptAll bool) Baseline {
	accepted, stale := f.match(baseline)
	outOfScope := slices.DeleteFunc(stale, func(entry Entry) bool { return f.covers(entry.Owner) })
	updated := Baseline{Version: BaselineVersion, name: baseline.name, Accepted: outOfScope}
	for _, finding := range f.all {
		if accepted[finding.entry()] || acceptAll && finding.inScope {
			updated.Accepted = append(updated.Accepted, finding.entry())
		}
	}
	return updated
}

func (f *Findings) covers(owner string) bool {
	if u := f.graph.Unit(owner); u != nil {
		return f.scope.Has(u)
	}
	return f.scope.HasFile(owner)
}

// match gives the findings that the baseline accepts, and its entries that match none.
func (f *Findings) match(baseline Baseline) (accepted map[Entry]bool, stale []Entry) {
	accepted = map[Entry]bool{}
	for _, finding := range f.all {
		accepted[finding.entry()] = false
	}
	moved := f.relocations(baseline)
	for _, entry := range baseline.Accepted {
		if now, ok := moved[entry.Owner]; ok {
			entry.Owner = now
		}
		milder, used := entry, false
		milder.Warning = true
		for _, candidate := range []Entry{entry, milder} {
			if _, found := accepted[candidate]; found {
				accepted[candidate], used = true, true
			}
		}
		if !used {
			stale = append(stale, entry)
		}
	}
	return accepted, stale
}

// relocations gives the new path of each owner in the baseline that is gone, where one more directory
// in its path leads to an owner that the baseline does not know. An owner has one heir, so a copy of it
// in a second region is still new.
func (f *Findings) relocations(baseline Baseline) map[string]string {
	listed, owners := map[string]bool{}, map[string]bool{}
	for _, entry := range baseline.Accepted {
		listed[entry.Owner] = true
	}
	for _, finding := range f.all {
		owners[finding.Owner] = true
	}
	moved, taken := map[string]string{}, map[string]bool{}
	// A unit that is pinned to its old key is the surest heir.
	for _, onlyPinned := range []bool{true, false} {
		for _, owner := range slices.Sorted(maps.Keys(owners)) {
			parts := strings.Split(owner, "/")
			for i := 0; i < len(parts)-1 && !listed[owner] && !taken[owner]; i++ {
				old := strings.Join(slices.Delete(slices.Clone(parts), i, i+1), "/")
				if listed[old] && moved[old] == "" && f.gone(old) &&
					(!onlyPinned || keyLacks(f.graph.Unit(owner), parts[i])) {
					moved[old], taken[owner] = owner, true
				}
			}
		}
	}
	return moved
}

func (f *Findings) gone(owner string) bool {
	return f.graph.Unit(owner) == nil && f.graph.Modules[owner] == nil && f.graph.Tree.Stat(owner) != tree.File
}

func keyLacks(u *graph.Unit, dir string) bool {
	return u != nil && !strings.Contains(u.Location.Key, dir+"/")
}
