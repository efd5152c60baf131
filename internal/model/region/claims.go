package region

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/region/global"
)

// claim is a name that a resource takes beyond its unit's region.
type claim struct {
	*resource
	naming global.Naming
	// name is empty for a resource that its parent or its account has one of.
	name string
	// within holds the values of naming.Within.
	within []string
	// space is equal for the claims that can collide.
	space string
	// doubts are the unknowns that keep the claim from being compared.
	doubts eval.OriginList
}

// claims gives those of one resource: one at most, but for the aliases of a CloudFront distribution.
func (r *resource) claims() []*claim {
	if r.data {
		return nil
	}
	naming, isGlobal := global.NamingOf(r.kind, r.set())
	if !isGlobal {
		return nil
	}
	names := []string{""}
	if naming.Name != "" {
		// With name_prefix, the name is null.
		names = slices.DeleteFunc(eval.StringsIn(r.value(naming.Name)), func(name string) bool { return name == "" })
	}
	var claims []*claim
	for _, name := range names {
		c := &claim{resource: r, naming: naming, name: name, space: r.space(naming)}
		for _, attribute := range naming.Within {
			c.within = append(c.within, eval.Text(r.value(attribute)))
		}
		c.doubts = slices.DeleteFunc(eval.Origins(eval.Strings(c.parts()...)), func(origin eval.Origin) bool {
			return !isDoubtful(origin)
		})
		claims = append(claims, c)
	}
	return claims
}

func (r *resource) space(naming global.Naming) string {
	family := cmp.Or(naming.Family, r.kind) + " " + strings.Join(naming.Within, " ")
	switch naming.Scope {
	case global.World:
		return family + " " + partitionOf(r.place.Region)
	case global.Region:
		return family + " " + r.account() + " " + cmp.Or(r.resourceRegion(), r.place.Dir)
	default:
		return family + " " + r.account()
	}
}

// resourceRegion is the region that the resource names itself, or else its provider's.
func (r *resource) resourceRegion() string { return cmp.Or(eval.Text(r.value("region")), r.home) }

// partitionOf tells apart the clouds that have names of their own, such as AWS in China.
func partitionOf(region string) string {
	for _, mark := range []string{"cn-", "china", "gov", "iso", "eusc-"} {
		if strings.Contains(region, mark) {
			return mark
		}
	}
	return ""
}

// parts gives the name and what it lies in, as the clouds compare them: Example.com. is example.com.
func (c *claim) parts() []string {
	parts := append([]string{c.name}, c.within...)
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(strings.ToLower(part), ".")
	}
	return parts
}

func (c *claim) key() string { return c.space + "\x00" + strings.Join(c.parts(), "\x00") }

// dependsOn reports whether an unknown of the claim passes a test.
func (c *claim) dependsOn(test func(eval.Origin) bool) bool {
	return slices.ContainsFunc(eval.Origins(eval.Strings(c.parts()...)), test)
}

// distinct reports whether a part of the claim is its region's alone, whatever the rest may be: the region's name, a
// random suffix, or something that a unit of the region has made.
func (c *claim) distinct() bool {
	if c.place.Region != "" && strings.Contains(strings.Join(c.parts(), " "), c.place.Region) {
		return true
	}
	return c.dependsOn(func(origin eval.Origin) bool {
		made := origin.Kind == eval.Resource || origin.Kind == eval.DependencyOutputs
		return isRandom(origin) || made && tree.Within(c.place.Dir, origin.Path)
	})
}

// rivals reports whether two claims are in different regions, and mean the same by the same text.
func (c *claim) rivals(other *claim) bool {
	// "logs-${get_aws_account_id()}" is another name in each account.
	ofAccount := func(origin eval.Origin) bool { return origin.Kind == eval.RunFunction }
	return c.place.Region != other.place.Region && (c.environment == other.environment || !c.dependsOn(ofAccount))
}

func (c *claim) couldEqual(other *claim) bool {
	return slices.EqualFunc(c.parts(), other.parts(), eval.CouldEqual)
}

// names reports each claim that one of another region equals, or might.
func (c comparison) names() Findings {
	var asked []*claim
	byKey, bySpace := map[string][]*claim{}, map[string][]*claim{}
	for _, u := range c.units {
		for _, r := range u.resources {
			for _, one := range r.claims() {
				byKey[one.key()] = append(byKey[one.key()], one)
				bySpace[one.space] = append(bySpace[one.space], one)
				if c.asked[u.unit] {
					asked = append(asked, one)
				}
			}
		}
	}
	var findings Findings
	var collisions []collision
	for _, one := range asked {
		if len(one.doubts) > 0 {
			findings = append(findings, one.undecided(bySpace[one.space])...)
		} else if rival := c.rivalOf(one, byKey[one.key()]); rival != nil && !one.dependsOn(isRandom) {
			collisions = append(collisions, collision{one, rival})
		}
	}
	for _, found := range withoutEchoes(collisions) {
		findings = append(findings, found.finding(c.asked[found.rival.unit]))
	}
	return findings
}

// rivalOf picks among the claims of one key the surest to name: one in the same environment, that is applied.
func (c comparison) rivalOf(one *claim, same []*claim) *claim {
	rivals := slices.DeleteFunc(slices.Clone(same), func(other *claim) bool { return !one.rivals(other) })
	if len(rivals) == 0 {
		return nil
	}
	for _, preferred := range []func(*claim) bool{
		func(other *claim) bool {
			return !other.maybe && other.environment == one.environment && !c.asked[other.unit]
		},
		func(other *claim) bool { return !other.maybe && other.environment == one.environment },
		func(other *claim) bool { return !other.maybe },
	} {
		if at := slices.IndexFunc(rivals, preferred); at >= 0 {
			return rivals[at]
		}
	}
	return rivals[0]
}

// undecided reports a claim that is not known, where another region of its environment may have the same.
func (c *claim) undecided(inSpace []*claim) Findings {
	rivals := slices.DeleteFunc(slices.Clone(inSpace), func(other *claim) bool {
		return c.environment != other.environment || !c.rivals(other) || !c.couldEqual(other)
	})
	if len(rivals) == 0 || c.distinct() || c.inOwnParent() {
		return nil
	}
	// Its own copy is the likeliest.
	at := max(0, slices.IndexFunc(rivals, func(other *claim) bool { return other.key() == c.key() }))
	message := diag.Warnf(NameUnknown, "A global name is not known",
		"In %s, %s takes %s, and so might %s. It depends on %s, which is not known offline. "+
			"See that it differs between the regions, or give it in a values block of the config.",
		c.unit.Dir, c.address(), c.describe(), rivals[at].unit.Dir, c.doubts)
	b := c.blame()
	return Findings{{Diagnostic: message.At(b.at), Unit: c.unit.Dir, Subject: c.address(), Input: b.input}}
}

// inOwnParent reports whether the resource lies in something that its unit makes, which is reported in its place:
//
//	bucket = aws_s3_bucket.logs.id
func (c *claim) inOwnParent() bool {
	isOwn := func(ref *syntax.Ref) bool {
		return ref.Is("module") || c.in.Module.Resources()[ref.Name(0)+"."+ref.Name(1)] != nil
	}
	return slices.ContainsFunc(c.naming.Within, func(attribute string) bool {
		expr := c.item.Expr(attribute)
		return expr != nil && slices.ContainsFunc(syntax.RefsIn(expr), isOwn)
	})
}

// describe gives `the name "app" (role "shared")`.
func (c *claim) describe() string {
	var within []string
	for i, value := range c.within {
		if value != "" {
			within = append(within, fmt.Sprintf("%s %q", c.naming.Within[i], eval.Show(value)))
		}
	}
	switch parents := strings.Join(within, ", "); {
	case c.name == "" && parents == "":
		return "the only " + c.kind + " of its account"
	case c.name == "":
		return "the only " + c.kind + " of " + parents
	case parents == "":
		return fmt.Sprintf("the name %q", eval.Show(c.name))
	default:
		return fmt.Sprintf("the name %q (%s)", eval.Show(c.name), parents)
	}
}

func (c *claim) blame() blame {
	if c.name == "" {
		return blame{setter: hardCoded, at: c.item.Range()}
	}
	return c.blameName(c.name, site{c.in, c.item, c.item.Expr(c.naming.Name)})
}
