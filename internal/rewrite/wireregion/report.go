package wireregion

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// The codes of the messages.
const (
	// NotWired is a provider or an input whose region does not follow the directory.
	NotWired = "region-not-wired"
	// Overridden is one that follows unless an environment variable is set.
	Overridden = "region-overridden"
	// SilentFallback is a read of region.hcl that hides a mistake in that file.
	SilentFallback = "region-fallback"
	// AlsoFollows is something that should keep its region, and reads one that now follows.
	AlsoFollows = "region-also-follows"
)

// messages holds the units that each message is about.
type messages map[diag.Diagnostic][]string

func (all messages) add(message diag.Diagnostic, m member) {
	if !slices.Contains(all[message], m.Dir) {
		all[message] = append(all[message], m.Dir)
	}
}

// report judges the step by the probe of its result. wired is the repository after the step.
func (s *survey) report(needs []*need, wired *graph.Graph, after probe) Result {
	result := Result{Files: []string{}, Wired: []string{}, Unwired: []string{}}
	all := messages{}
	for _, m := range s.members {
		following := after.following(m)
		now := carriersOf(wired, wired.Unit(m.Dir))
		unwired := false
		for _, n := range needs {
			if n.member.Unit != m.Unit || n.keepsState {
				continue
			}
			title, where := n.carrier.title, placeOfCarrier(now, n.carrier)
			switch {
			case !slices.Contains(following, title):
				unwired = true
				all.add(diag.Warnf(NotWired, "The directory does not decide "+title, "%s", n.finalCause()).At(where), m)
			case n.override != "":
				all.add(diag.Warnf(Overridden, "An environment variable still beats the directory",
					"A run with %s set gives that region to %s, in every directory. Take the get_env out once no run "+
						"relies on it.", n.override, title).At(where), m)
			}
		}
		if !m.Inspected() && !slices.ContainsFunc(m.carriers, func(c carrier) bool { return c.provider != "" }) {
			unwired = unwired || len(m.carriers) == 0
			all.add(diag.Warnf(NotWired, "The provider of a module cannot be seen",
				"The module was not inspected, and the unit generates no provider. Check that the module takes its "+
					"region from an input that follows region.hcl."), m)
		}
		if unwired {
			result.Unwired = append(result.Unwired, m.Dir)
		} else if len(following) > 0 {
			result.Wired = append(result.Wired, m.Dir)
		}
		s.reportKeepers(all, m, after)
		s.reportFallback(all, m, after, following)
	}
	for message, dirs := range all {
		message.Detail = "In " + words.Some(dirs, 3) + ".\n" + message.Detail
		result.Diagnostics = append(result.Diagnostics, message)
	}
	result.Diagnostics = result.Diagnostics.Sorted()
	return result
}

// placeOfCarrier gives where a carrier is after the edits.
func placeOfCarrier(now []carrier, was carrier) hcl.Range {
	if i := slices.IndexFunc(now, func(c carrier) bool { return c.title == was.title }); i >= 0 {
		return now[i].where
	}
	return was.where
}

func (n *need) finalCause() string {
	if len(n.ways) == 0 {
		return n.cause
	}
	return "It was edited to read region.hcl, but a copy in another region's directory could not be shown to get " +
		"that region. Look for a nearer region.hcl, or for something else that sets it."
}

// reportKeepers names what follows the directory only since the step, and should not:
//
//	provider "aws" { alias = "replica", region = var.region }
func (s *survey) reportKeepers(all messages, m member, after probe) {
	if after.stateStrays(m) {
		where := hcl.Range{Filename: m.RemoteState.In.File.Path}
		all.add(diag.Warnf(AlsoFollows, "The directory also decides the region of the state",
			"A copy in another region would look for the same bucket there. Give remote_state the bucket's own "+
				"region.").At(where), m)
	}
	was, now := s.before.twin(m), after.twin(m)
	if was == nil || now == nil {
		return
	}
	before, keepers := keepersOf(s.before.graph, was), keepersOf(after.graph, now)
	for _, title := range slices.Sorted(maps.Keys(keepers)) {
		name := after.region(m.home)
		if keepers[title].region == name && before[title].region != name {
			all.add(diag.Warnf(AlsoFollows, "The directory also decides "+title,
				"It reads the value that gives the unit its region, and so differs in a copy in another region. %s",
				keepers[title].remedy).At(keepers[title].where), m)
		}
	}
}

// reportFallback names the reads, written by people, that give an old region where region.hcl lacks the local.
func (s *survey) reportFallback(all messages, m member, after probe, following []string) {
	if len(following) == 0 {
		return
	}
	for _, layer := range after.twin(m).Own.Layers() {
		if layer.Via == nil || !bytes.Contains(layer.File.Src, []byte(region.File)) {
			continue
		}
		syntax.Visit(layer.File.Body(), func(node hclsyntax.Node) {
			call, isCall := node.(*hclsyntax.FunctionCallExpr)
			if !isCall || call.Name != "try" || len(call.Args) < 2 || !mentionsRegionFile(layer.File, call.Args[0], 0) {
				return
			}
			if knownText(evalIn(layer, call.Args[0])) == after.region(m.home) {
				all.add(diag.Warnf(SilentFallback, "A misspelt name in region.hcl would give the default region",
					"try() hides every mistake. Give the default to the read, where it only stands for a missing file:\n\n%s",
					fmt.Sprintf(readWithDefault, s.local, layer.File.Text(call.Args[1].Range()))).At(call.Range()), m)
			}
		})
	}
}

// keeper is something with a region of its own.
type keeper struct {
	region, remedy string
	where          hcl.Range
}

func keepersOf(g *graph.Graph, u *graph.Unit) map[string]keeper {
	const ownValue = "If it must stay, give it a value of its own."
	keepers := map[string]keeper{}
	root := region.RootOf(g, u)
	for address, provider := range region.ProvidersOf(root.Module) {
		if attr := provider.Attr("region"); attr != nil && address != provider.Name {
			keepers["provider."+address+".region"] = keeper{
				region: knownText(root.Eval(attr.Expr, module.Each{})), remedy: ownValue, where: attr.SrcRange,
			}
		}
	}
	for lookup := range u.Lookups() {
		if reach := lookup.Reach; !reach.Converted {
			config := reach.Instance.Eval(reach.Block.Expr("config"), lookup.Each)
			keepers["the region of "+reach.Address()] = keeper{
				region: knownText(eval.Field(config, "region")), where: reach.Block.Range(),
				remedy: "The state's bucket is not there, so convert the lookup first.",
			}
		}
	}
	return keepers
}
