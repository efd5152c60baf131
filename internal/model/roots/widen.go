package roots

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/config"
)

// widen gives a root the block of a larger group, where that differs from its own only by var files that set none of
// its variables. A script passes those to every root, and one block then covers them all.
func widen(open []*study, bodies []string) {
	sizes := map[string]int{}
	for _, body := range bodies {
		sizes[body]++
	}
	largestFirst := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
	})
	blocks := map[string]*config.Adopt{}
	for _, body := range largestFirst {
		if parsed, err := config.Parse(config.FileName, []byte("adopt \"**\" {\n"+body+"}\n")); err == nil {
			blocks[body] = &parsed.Adopts[0]
		}
	}
	for i, s := range open {
		own := bodies[i]
		for _, body := range largestFirst[:slices.Index(largestFirst, own)] {
			if !s.described() && s.runsAlike(blocks[own], blocks[body]) {
				bodies[i] = body
				break
			}
		}
	}
}

func (s *study) runsAlike(own, other *config.Adopt) bool {
	if own == nil || other == nil {
		return false
	}
	ours, ourErr := own.Evaluate(s.dir)
	theirs, theirErr := other.Evaluate(s.dir)
	return ourErr == nil && theirErr == nil && slices.EqualFunc(ours, theirs, func(a, b config.AdoptValues) bool {
		withEffect := slices.DeleteFunc(b.VarFiles, s.hasNoEffect)
		return a.Env == b.Env && a.Into == b.Into && a.Workspace == b.Workspace &&
			slices.Equal(a.BackendConfig, b.BackendConfig) &&
			slices.Equal(slices.DeleteFunc(a.VarFiles, s.hasNoEffect), withEffect)
	})
}

// hasNoEffect reports whether a var file, or else its example, can be read and sets none of the root's variables.
func (s *study) hasNoEffect(file string) bool {
	read := s.read(cmp.Or(s.exampleOf(file), file))
	return !read.unreadable && !slices.ContainsFunc(read.names, s.declares)
}
