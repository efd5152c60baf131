package region

import (
	"net/netip"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/region/global"
)

// rangeAttributes holds the types that make a network, with the attribute that gives its addresses.
var rangeAttributes = map[string]string{
	"aws_vpc":                             "cidr_block",
	"aws_vpc_ipv4_cidr_block_association": "cidr_block",
	"google_compute_subnetwork":           "ip_cidr_range",
	"azurerm_virtual_network":             "address_space",
}

// namesOwnRange matches the usual names of the input that gives a network its addresses.
var namesOwnRange = regexp.MustCompile(`^((vpc|vnet|network)_)?(cidr|cidr_block|cidr_range|address_space)$`).MatchString

// network is a range of addresses that a unit takes.
type network struct {
	*evaluation
	prefix netip.Prefix
	blame  blame
}

// networks gives the ranges of a unit's networks. Where it is not seen to make one, the names of its inputs tell.
func (u evaluated) networks() []network {
	var found []network
	add := func(text string, b blame) {
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Bits() > 0 {
			found = append(found, network{u.evaluation, prefix, b})
		}
	}
	inCloud := false
	for _, r := range u.resources {
		inCloud = inCloud || !r.data && !global.InNoCloud(r.kind)
		if attribute, makesNetwork := rangeAttributes[r.kind]; makesNetwork && !r.data {
			for _, text := range eval.StringsIn(r.value(attribute)) {
				add(text, u.blameValue(text, site{r.in, r.item, r.item.Expr(attribute)}))
			}
		}
	}
	for _, closed := range u.closed {
		for _, argument := range u.arguments(closed) {
			for _, text := range u.texts(argument.value) {
				if namesOwnRange(argument.attribute) && !u.wasReceived(text) {
					add(text, argument.blame(text))
				}
			}
		}
	}
	if inCloud || len(found) > 0 {
		return found
	}
	for _, name := range sortedKeys(u.unit.Vars.Set) {
		if !namesOwnRange(name) {
			continue
		}
		for _, text := range u.texts(u.unit.Vars.Set[name].Value) {
			if b := u.blameInput(name, text); b.setter == ownConfig {
				add(text, b)
			}
		}
	}
	return found
}

// networks warns of each range that overlaps one of another region of the same environment.
func (c comparison) networks() Findings {
	var all []network
	for _, u := range c.inSeveralRegions() {
		all = append(all, u.networks()...)
	}
	var findings Findings
	for _, one := range all {
		at := slices.IndexFunc(all, func(other network) bool {
			return other.environment == one.environment && other.place.Region != one.place.Region &&
				other.prefix.Overlaps(one.prefix)
		})
		if at < 0 || !c.asked[one.unit] {
			continue
		}
		message := diag.Warnf(CIDROverlap, "Two regions have the same addresses",
			"In %s, a network takes the CIDR %s, and %s takes %s, so the two can never be peered.",
			one.unit.Dir, one.prefix, all[at].unit.Dir, all[at].prefix)
		findings = append(findings, one.finding(message, one.prefix.String(), one.blame))
	}
	return findings
}
