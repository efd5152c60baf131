package region

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// prepareSharedFiles adds the step that has the files outside the region serve the copies as they serve the originals.
// An edit is made if no existing unit would notice it, and some copy would go astray without it.
func prepareSharedFiles(d *draft.Draft, l *layout, pairs []pair) error {
	sites, err := harmless(d.Graph(), findSites(d.Graph(), l, pairs))
	if err != nil || len(sites) == 0 {
		return err
	}
	o, err := gatherOriginals(d.Graph(), l, pairs)
	if err != nil {
		return err
	}
	sites, err = o.needed(sites)
	if err != nil {
		return err
	}
	applySites(d, sites)
	return d.Step(draft.Message{
		Kind:  plan.Follow,
		Title: fmt.Sprintf("Let the shared files of %s serve %s too", path.Base(l.environment), l.to),
		Body:  fmt.Sprintf("They named %s alone. Every existing unit gets from them what it\ndid before.", l.from),
	}, compare.Expect{})
}

func applySites(d *draft.Draft, sites []site) {
	for _, s := range sites {
		s.apply(d.File(s.file))
	}
}

// harmless leaves out the sites that some unit would notice, as a global one may that includes the same file.
func harmless(g *graph.Graph, sites []site) ([]site, error) {
	var kept []site
	for _, s := range sites {
		alone := draft.New(g)
		s.apply(alone.File(s.file))
		trial, err := alone.Try(compare.Expect{})
		if err != nil {
			return nil, err
		}
		if len(trial.Differences) == 0 {
			kept = append(kept, s)
		} else if s.fallback != nil {
			narrower, err := harmless(g, []site{{file: s.file, apply: s.fallback}})
			if err != nil {
				return nil, err
			}
			kept = append(kept, narrower...)
		}
	}
	return kept, nil
}

// needed starts from all the sites, since two may only help together, and drops each that the copies can do without.
func (o *originals) needed(sites []site) ([]site, error) {
	mentions, err := o.mentions()
	if err != nil {
		return nil, err
	}
	var rewritten []*mention
	for i, m := range mentions {
		if m.kept == "" {
			rewritten = append(rewritten, &mentions[i])
		}
	}
	driftWith := func(sites []site) (int, error) {
		d := draft.New(o.graph)
		applySites(d, sites)
		if err := o.stage(d, rewritten); err != nil {
			return 0, err
		}
		g, err := evaluate(d)
		if err != nil {
			return 0, err
		}
		return o.drift(g), nil
	}
	least, err := driftWith(sites)
	if err != nil {
		return nil, err
	}
	for i := len(sites) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(sites), i, i+1)
		drift, err := driftWith(fewer)
		if err != nil {
			return nil, err
		}
		if drift <= least {
			sites, least = fewer, drift
		}
	}
	return sites, nil
}

// drift counts the ways in which the copies in g are not what their originals would be in the new region.
func (o *originals) drift(g *graph.Graph) int {
	count := 0
	l := o.layout
	for _, p := range o.pairs {
		original, u := g.Unit(p.from), g.Unit(p.to)
		if u == nil {
			continue
		}
		count += len(u.Problems) + deadEnds(g, u)
		for _, edge := range u.Edges() {
			if l.holds(edge.To) || !slices.Contains(twinsOf(l, producersOf(original)), edge.To) {
				count++
			}
		}
		count += len(slices.DeleteFunc(readBy(g.Tree, u), func(name string) bool { return !l.holds(name) }))
		was, now := settingsOf(original), settingsOf(u)
		for name, value := range was {
			if other, isSet := now[name]; !isSet || !l.alike(value, other) {
				count++
			}
		}
	}
	return count
}

func twinsOf(l *layout, names []string) []string {
	twins := make([]string, len(names))
	for i, name := range names {
		twins[i] = l.twin(name)
	}
	return twins
}

// settingsOf gives what a unit hands to Terraform, apart from the key of its state.
func settingsOf(u *graph.Unit) map[string]cty.Value {
	settings := map[string]cty.Value{
		"source":  cty.StringVal(u.Source.Text),
		"backend": backendWithoutKey(u.Backend.Settings),
	}
	for name, assignment := range u.Vars.Set {
		settings["var."+name] = assignment.Value
	}
	for _, generate := range u.Generates {
		settings["generate."+generate.Label] = cty.StringVal(generate.Contents.Text)
	}
	return settings
}

// alike reports whether the texts of two values differ in nothing but the regions' names, which one may lack:
// stage-app is like stage-us-west-2-app.
func (l *layout) alike(a, b cty.Value) bool {
	return slices.EqualFunc(eval.StringsIn(a), eval.StringsIn(b), func(a, b string) bool {
		return a == b || l.withoutRegions(a) == l.withoutRegions(b)
	})
}

var separators = regexp.MustCompile(`[/_.-]+`)

func (l *layout) withoutRegions(text string) string {
	text = l.name.rename(eval.Show(text))
	for _, name := range []string{l.from, l.to} {
		text = strings.ReplaceAll(text, name, "")
	}
	return separators.ReplaceAllString(text, "")
}
