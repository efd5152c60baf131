package region

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/copies"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// copied is what the step that makes the copies has to tell.
type copied struct {
	kept     []Kept
	warnings diag.List
}

// copyUnits adds the step that makes the region's directory, and the copies in it.
func copyUnits(d *draft.Draft, l *layout, pairs []pair) (copied, error) {
	o, err := gatherOriginals(d.Graph(), l, pairs)
	if err != nil {
		return copied{}, err
	}
	mentions, err := o.mentions()
	if err != nil {
		return copied{}, err
	}
	rewritten, err := chooseMentions(o, mentions)
	if err != nil {
		return copied{}, err
	}
	if err := o.stage(d, rewritten); err != nil {
		return copied{}, err
	}
	if err := o.repair(d); err != nil {
		return copied{}, err
	}
	if err := o.record(d); err != nil {
		return copied{}, err
	}
	listInConfig(d, l)
	warnings, err := o.prove(d)
	if err != nil {
		return copied{}, err
	}
	return copied{kept: keptNames(l, mentions), warnings: slices.Concat(warnings, doubtfulZones(l, rewritten))}, nil
}

// repair mends what still ties the staged copies to the first region.
func (o *originals) repair(d *draft.Draft) error {
	staged, err := evaluate(d)
	if err != nil {
		return err
	}
	if err := o.checkLoaded(staged); err != nil {
		return err
	}
	for _, p := range o.pairs {
		repointDependencies(d, staged, o.layout, p)
	}
	needsRepair := func(p pair) bool {
		return sharesState(staged, p) || losesBucket(staged.Unit(p.from), staged.Unit(p.to))
	}
	// Where each group of units has a directory for the region, one shared setting gains a condition for each.
	for _, dir := range o.layout.dirs {
		group := *o
		group.pairs = o.pairsIn(dir)
		if !slices.ContainsFunc(group.pairs, needsRepair) {
			continue
		}
		current, err := evaluate(d)
		if err != nil {
			return err
		}
		separateStates(d, current, &group)
		keepBucketRegion(d, current, &group)
	}
	return nil
}

func (o *originals) pairsIn(dir string) []pair {
	return slices.DeleteFunc(slices.Clone(o.pairs), func(p pair) bool { return !tree.Within(dir, p.from) })
}

// checkLoaded refuses a copy that Terragrunt could not evaluate, as where a shared table lacks the new region.
func (o *originals) checkLoaded(g *graph.Graph) error {
	var problems diag.List
	for _, p := range o.pairs {
		u, inherited := g.Unit(p.to), o.graph.Unit(p.from).Problems
		if u == nil {
			return diag.Errorf("uncommittable", "A copy would not be a unit",
				"Git does not track the configuration of %s, or ignores %s. Commit it, and run this again.",
				p.from, p.to)
		}
		if len(u.Problems) <= len(inherited) {
			continue
		}
		// Later problems tend to follow from the first.
		first := max(0, slices.IndexFunc(u.Problems, func(problem diag.Diagnostic) bool {
			return !slices.Contains(inherited, problem)
		}))
		cause := u.Problems[first]
		why, _, _ := strings.Cut(cause.Detail, ". ")
		problems = append(problems, diag.Errorf("copy-fails", "A copy could not be evaluated",
			"For %s, this fails: %s. Give it what it needs for %s, and run this again.",
			o.layout.twin(o.layout.dirOf(p.from)), why, o.layout.to).In(o.originalOf(cause.File), cause.Line))
	}
	return problems.Err()
}

// originalOf gives the file that one is copied from, so that a refusal names a file that the user has.
func (o *originals) originalOf(name string) string {
	for _, original := range o.names {
		if o.layout.twin(original) == name {
			return original
		}
	}
	return name
}

// record lists the copies in the record of their region's directory.
func (o *originals) record(d *draft.Draft) error {
	for _, dir := range o.layout.dirs {
		inDir := o.pairsIn(dir)
		if len(inDir) == 0 {
			continue
		}
		record, err := copies.Read(o.graph.Tree, o.layout.twin(dir))
		if err != nil {
			return err
		}
		for _, p := range inDir {
			record.Originals[p.to] = p.from
		}
		data, err := record.Encode()
		if err != nil {
			return err
		}
		d.Write(path.Join(o.layout.twin(dir), copies.RecordFile), data)
	}
	return nil
}

// prove holds the copies to their originals, and every other unit to what it was. It then records the step.
func (o *originals) prove(d *draft.Draft) (diag.List, error) {
	staged, err := evaluate(d)
	if err != nil {
		return nil, err
	}
	trial, err := d.Try(o.expect(staged))
	if err != nil {
		return nil, err
	}
	var problems diag.List
	for _, p := range o.pairs {
		problems = slices.Concat(problems, checkState(trial.After, o.layout, p),
			checkDependencies(trial.After, o.layout, p), checkLookups(trial.After, o.layout, p))
	}
	if problems.Err() == nil {
		problems = append(problems, o.disturbed(trial.Differences)...)
	}
	if problems.Err() != nil {
		for i := range problems {
			problems[i].File = o.originalOf(problems[i].File)
		}
		return nil, problems.Err()
	}
	return problems, d.Record(trial, o.message())
}

func (o *originals) expect(staged *graph.Graph) compare.Expect {
	expect := compare.Expect{Originals: map[string]string{}, Files: []string{o.graph.Options.ConfigPath()}}
	for _, name := range o.names {
		expect.Files = append(expect.Files, o.layout.twin(name))
	}
	for _, dir := range o.layout.dirs {
		expect.Files = append(expect.Files, path.Join(o.layout.twin(dir), copies.RecordFile))
	}
	// A terragrunt.hcl that only holds settings, and is copied for the units that read it, is a new root too.
	roots := map[string]bool{}
	for _, u := range staged.Roots {
		roots[u.Dir] = u.Role != graph.Caller
	}
	for _, u := range o.graph.Roots {
		delete(roots, u.Dir)
	}
	for _, u := range o.graph.Roots {
		if twin := o.layout.twin(u.Dir); roots[twin] {
			expect.NewUnits = append(expect.NewUnits, twin)
			expect.Originals[twin] = u.Dir
		}
	}
	return expect
}

// disturbed words the first difference that an existing unit would see.
func (o *originals) disturbed(differences []compare.Difference) diag.List {
	for _, found := range differences {
		if o.graph.Unit(found.Dir) != nil {
			return diag.List{diag.Errorf("value-changes", "The new region would change an existing unit",
				"%s. Write that so that it does not depend on what lies in %s, and run this again.",
				found, o.layout.twin(o.layout.dirs[0])).At(found.Where)}
		}
	}
	return nil
}

func (o *originals) message() draft.Message {
	l := o.layout
	message := draft.Message{Kind: plan.AddRegion, Title: fmt.Sprintf("Add %s to %s", l.to, path.Base(l.environment))}
	if len(o.pairs) == 0 {
		message.Body = "The region has no unit yet."
		return message
	}
	var dirs []string
	for _, p := range o.pairs {
		dirs = append(dirs, p.to)
	}
	message.Title = fmt.Sprintf("Copy %s of %s into %s", words.Count(len(dirs), "unit"), path.Base(l.environment), l.to)
	message.Body = fmt.Sprintf("These are copies of units in %s, with states of their own.\n"+
		"No existing unit changes.\n\n%s", l.from, strings.TrimSuffix(words.Listed(dirs), "\n"))
	return message
}

func keptNames(l *layout, mentions []mention) []Kept {
	kept := []Kept{}
	for _, m := range mentions {
		if m.kept != "" {
			kept = append(kept, Kept{File: l.twin(m.file), Line: m.line, Text: m.shown(), Reason: m.kept})
		}
	}
	return slices.Compact(kept)
}

// doubtfulZones warns of the zones whose letter the new region may lack. Which to take in their place is a choice.
func doubtfulZones(l *layout, rewritten []*mention) diag.List {
	var warnings diag.List
	for _, m := range rewritten {
		if zone := l.name.rename(m.word); regions.OfZone(zone) == l.to && !surelyHasZone(zone) {
			warnings = append(warnings, diag.Warnf("unknown-zone", "The new region may not have a zone",
				"%s became %s, which %s is not known to have. Check it, and choose another if need be.",
				m.word, zone, l.to).In(l.twin(m.file), m.line))
		}
	}
	return warnings
}
