package split

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
)

// UnusedProvider is the code of the refusal of a provider that nothing is seen to use. The state may know better.
const UnusedProvider = "split-unused-provider"

// choose gives the resources and the calls that the options take.
func choose(c *code, options Options) (map[*part]bool, error) {
	taken, err := chooseByProvider(c, options.Providers)
	if err != nil {
		return nil, err
	}
	for _, pattern := range options.Take {
		matched := slices.DeleteFunc(c.ofKind(owned), func(p *part) bool {
			matches, _ := path.Match(pattern, p.address)
			return !matches
		})
		if len(matched) == 0 {
			return nil, unmatched(c, pattern)
		}
		for _, p := range matched {
			taken[p] = true
		}
	}
	if len(taken) == len(c.ofKind(owned)) {
		return nil, diag.Errorf("split", "Nothing would be left",
			"That takes every resource and module call of %s. To rename the unit, use tfrewire mv.", options.Unit)
	}
	return taken, nil
}

func unmatched(c *code, pattern string) error {
	const summary = "Nothing to take"
	for _, p := range c.ofKind(owned) {
		if strings.HasPrefix(pattern, p.address+".") || strings.HasPrefix(pattern, p.address+"[") {
			return diag.Errorf("split", summary, "%s lies inside %s, which goes whole, with every instance. "+
				"Take %[2]s, or first give that part a block of its own with a moved block.",
				pattern, p.address).At(p.where())
		}
	}
	if p := c.byAddress[pattern]; p != nil {
		return diag.Errorf("split", summary,
			"%s goes wherever it is needed. Name the resources and the module calls to take.", pattern).At(p.where())
	}
	return diag.Errorf("split", summary, "No resource or module call matches %q. %s has:\n\n%s",
		pattern, c.module.Dir, strings.TrimRight(words.Listed(words.First(addresses(c.ofKind(owned)), 20)), "\n"))
}

// chooseByProvider takes all that uses one of the providers, and all that depends on that.
func chooseByProvider(c *code, providers []string) (map[*part]bool, error) {
	taken := map[*part]bool{}
	for _, name := range providers {
		users := slices.DeleteFunc(c.ofKind(owned), func(p *part) bool { return !needsProvider(p, name) })
		if len(users) == 0 {
			return nil, unusedProvider(c, name)
		}
		for _, p := range users {
			taken[p] = true
		}
	}
	for grew := len(taken) > 0; grew; {
		grew = false
		for _, p := range c.ofKind(owned) {
			sources, _ := reach(p)
			if !taken[p] && slices.ContainsFunc(sources, func(l link) bool { return taken[l.to] }) {
				taken[p], grew = true, true
			}
		}
	}
	return taken, defeated(c, providers, taken)
}

// needsProvider reports whether a part uses a provider, itself or through a data source.
func needsProvider(p *part, names ...string) bool {
	_, onTheWay := reach(p)
	return slices.ContainsFunc(onTheWay, func(other *part) bool {
		return slices.ContainsFunc(other.providers, func(used string) bool { return isAmong(used, names) })
	})
}

func unusedProvider(c *code, name string) error {
	var used []string
	for _, p := range c.ofKind(owned) {
		used = append(used, p.providers...)
	}
	slices.Sort(used)
	detail := fmt.Sprintf("No resource of %s is seen to use %s.", c.module.Dir, name)
	if len(used) > 0 {
		detail += " They use " + strings.Join(slices.Compact(used), ", ") + "."
	}
	refusal := diag.Errorf("split", "Nothing uses the provider", "%s", detail)
	if slices.ContainsFunc(c.parts, func(p *part) bool { return p.unread }) {
		refusal.Code = UnusedProvider
		refusal.Detail += " What a remote module uses is known only from the state. Name its call with --take."
	}
	return refusal
}

// defeated refuses a provider that would take with it what it is configured from:
//
//	module "eks" { source = "terraform-aws-modules/eks/aws" }   # also manages the aws-auth ConfigMap
//	provider "kubernetes" { host = module.eks.cluster_endpoint }
func defeated(c *code, providers []string, taken map[*part]bool) error {
	for _, provider := range c.parts {
		name, isProvider := strings.CutPrefix(provider.address, "provider.")
		if !isProvider || !isAmong(name, providers) {
			continue
		}
		sources, _ := reach(provider)
		for _, l := range sources {
			if taken[l.to] {
				return diag.Errorf("split", "The provider cannot be parted from its source",
					"%s is configured from %s, which uses a provider that is taken, or depends on what does. "+
						"A module call goes whole, so both would still share a state. "+
						"Move those resources out of the module with moved blocks, apply that, and run split again.",
					provider.address, l.to.address).At(l.where())
			}
		}
	}
	return nil
}
