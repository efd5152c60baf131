package split

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// side is one of the two halves.
type side uint8

const (
	into side = iota
	rest
)

var sides = [2]side{into, rest}

func (s side) other() side { return 1 - s }

// cut says which half has which part of the code.
type cut struct {
	*code
	// held holds the parts of each half.
	held [2]map[*part]bool
	// consumer is the half that depends on the other, if joined says that one does.
	consumer side
	joined   bool
}

// cutCode places every part. fixed are those that both halves get whether they need them or not.
func cutCode(c *code, taken map[*part]bool, fixed []*part, options Options) (*cut, error) {
	k := &cut{code: c, held: [2]map[*part]bool{{}, {}}}
	for _, p := range c.ofKind(owned) {
		if taken[p] {
			k.place(p, into)
		} else {
			k.place(p, rest)
		}
	}
	for _, p := range slices.Concat(fixed, c.ofKind(settings)) {
		k.place(p, into)
		k.place(p, rest)
	}
	for _, p := range c.ofKind(historic) {
		k.place(p, k.sideOfHistory(p))
	}
	if err := k.orient(options); err != nil {
		return nil, err
	}
	// What nothing needs comes last, such as a variable that is never read.
	for _, p := range slices.Concat(c.ofKind(following), c.ofKind(needed)) {
		if !k.held[into][p] && !k.held[rest][p] {
			k.place(p, k.sideToFollow(p, options.Providers))
		}
	}
	return k, k.orient(options)
}

// place gives a half a part, and all that the part needs short of other resources.
func (k *cut) place(p *part, s side) {
	_, onTheWay := reach(p)
	for _, each := range onTheWay {
		k.held[s][each] = true
	}
}

func (k *cut) owner(p *part) side {
	if k.held[into][p] {
		return into
	}
	return rest
}

// partsOf lists a half's parts, in the order of the source.
func (k *cut) partsOf(s side) []*part {
	return slices.DeleteFunc(slices.Clone(k.parts), func(p *part) bool { return !k.held[s][p] })
}

// crossing lists the references by which a half needs the other's resources.
func (k *cut) crossing(s side) []link {
	var links []link
	for _, p := range k.partsOf(s) {
		for _, l := range p.links {
			if !k.held[s][l.to] {
				links = append(links, l)
			}
		}
	}
	return links
}

// orient finds the half that depends on the other.
func (k *cut) orient(options Options) error {
	fromInto, fromRest := k.crossing(into), k.crossing(rest)
	switch {
	case len(fromInto) > 0 && len(fromRest) > 0:
		return cycle(options, fromInto, fromRest)
	case len(fromRest) > 0:
		k.consumer, k.joined = rest, true
	case len(fromInto) > 0:
		k.consumer, k.joined = into, true
	}
	return nil
}

func cycle(options Options, fromInto, fromRest []link) error {
	listed := func(links []link) string {
		var lines []string
		for _, l := range links {
			lines = append(lines, l.String())
		}
		return words.Listed(words.First(slices.Compact(lines), 20))
	}
	return diag.Errorf("split-cycle", "Each half would need the other",
		"%[1]s would need %[2]s:\n\n%[3]s\n%[2]s would need %[1]s:\n\n%[4]s\n"+
			"Take more or less, so that one of the two lists is empty.",
		options.Into, options.Rest, listed(fromInto), listed(fromRest)).At(fromRest[0].where())
}

// sideToFollow gives the half that can have a part without needing more of the other than it does already.
func (k *cut) sideToFollow(p *part, providers []string) side {
	var refersTo [2]bool
	sources, _ := reach(p)
	for _, l := range sources {
		refersTo[k.owner(l.to)] = true
	}
	name, isProvider := strings.CutPrefix(p.address, "provider.")
	if isProvider && isAmong(name, providers) || needsProvider(p, providers...) {
		refersTo[into] = true
	}
	switch {
	case refersTo[into] && refersTo[rest]:
		return k.consumer
	case refersTo[into]:
		return into
	}
	return rest
}

// sideOfHistory follows a chain of moved blocks to the address that is declared today.
func (k *cut) sideOfHistory(p *part) side {
	for range k.parts {
		ref := subject(p, "to")
		if ref == nil {
			ref = subject(p, "from")
		}
		if ref == nil {
			break
		}
		if declared, _ := k.target(ref); declared != nil {
			return k.owner(declared)
		}
		next := slices.IndexFunc(k.parts, func(other *part) bool {
			from := subject(other, "from")
			return other != p && from != nil && from.Is(ref.Name(0), ref.Name(1))
		})
		if next < 0 {
			break
		}
		p = k.parts[next]
	}
	return rest
}

// subject gives the address in one attribute of a moved, import or removed block, or nil.
func subject(p *part, name string) *syntax.Ref {
	attr := p.decls[0].block.Body.Attributes[name]
	if p.kind != historic || attr == nil {
		return nil
	}
	if refs := syntax.RefsIn(attr); len(refs) > 0 {
		return refs[0]
	}
	return nil
}

// lostLifecycles warns of the producer's resources that take create_before_destroy from a resource of the consumer.
// No plan shows that they lose it.
func (k *cut) lostLifecycles() diag.List {
	var warnings diag.List
	for _, p := range k.partsOf(k.consumer) {
		if !createsFirst(p) {
			continue
		}
		sources, _ := reach(p)
		for _, l := range sources {
			if !k.held[k.consumer][l.to] && !createsFirst(l.to) {
				warnings = append(warnings, diag.Warnf("split-lifecycle", "A resource loses create_before_destroy",
					"%s inherits it from %s, which goes to the other half. "+
						"A later replacement would destroy it first. "+
						"If that matters, set it there, and on what it depends on.",
					l.to.address, p.address).At(l.to.where()))
			}
		}
	}
	return warnings
}

func createsFirst(p *part) bool {
	return slices.ContainsFunc(p.decls, func(decl declaration) bool {
		return slices.ContainsFunc(syntax.Blocks(decl.block.Body, "lifecycle"), func(lifecycle *hclsyntax.Block) bool {
			attr := lifecycle.Body.Attributes["create_before_destroy"]
			return attr != nil && decl.file.Text(attr.Expr.Range()) == "true"
		})
	})
}
