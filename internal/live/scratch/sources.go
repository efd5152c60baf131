package scratch

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// redirect is one url.<to>.insteadOf setting. Git itself is told, because Terragrunt's own source map reads
// a clone's work tree rather than the pinned ref, and does not reach the calls inside a module.
type redirect struct{ from, to string }

func (s *Space) redirects(ctx context.Context) ([]redirect, error) {
	var all []redirect
	used := sources(s.options.Graph)
	for i, pair := range s.options.SourceMap {
		url, dir, err := source.ParsePair(pair)
		if err != nil {
			return nil, err
		}
		standIn := s.Path(fmt.Sprintf("clone-%d", i))
		if err := s.mirrorClone(ctx, dir, standIn); err != nil {
			return nil, err
		}
		for _, spelling := range spellingsAmong(used, url) {
			all = append(all, redirect{spelling, "file://" + filepath.ToSlash(standIn)})
		}
	}
	return append(all, exemptions(all, used)...), nil
}

func (s *Space) mirrorClone(ctx context.Context, dir, standIn string) error {
	clone, err := git.OpenClone(ctx, dir)
	if err != nil {
		return err
	}
	mirror, err := clone.Mirror(ctx)
	if err != nil {
		return err
	}
	s.Clones += mirror.Refs()
	return mirror.Write(standIn)
}

// exemptions send to itself each other repository whose address only starts like a mapped one.
func exemptions(mapped []redirect, used []string) []redirect {
	var others []redirect
	for _, source := range used {
		for _, spelling := range spellings(source) {
			starts := slices.ContainsFunc(mapped, func(r redirect) bool { return strings.HasPrefix(spelling, r.from) })
			isRedirected := slices.ContainsFunc(slices.Concat(mapped, others), func(r redirect) bool {
				return r.from == spelling
			})
			if starts && !isRedirected {
				others = append(others, redirect{spelling, spelling})
			}
		}
	}
	return others
}

func sources(g *graph.Graph) []string {
	var all []string
	for _, u := range g.Units {
		all = append(all, u.Source.Text)
	}
	for _, m := range g.Modules {
		for _, call := range m.Calls {
			source, _ := syntax.Literal(call.Expr("source"))
			all = append(all, source)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// address splits the ways to write a repository into user, host, port and path.
var address = regexp.MustCompile(`^(?:[a-z+]+://)?([^@/]+@)?([\w.-]+)(:\d+)?[:/]/?(.+)$`)

// spellingsAmong adds to the spellings of url those of each source that names the same repository, in another case
// or with a port.
func spellingsAmong(sources []string, url string) []string {
	all := spellings(url)
	for _, text := range sources {
		if source.Parse(text).Repository() == source.Parse(url).Repository() {
			all = append(all, spellings(text)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// spellings gives the addresses by which git may be asked for the repository of a source.
func spellings(text string) []string {
	written := strings.TrimSuffix(strings.TrimSuffix(source.Parse(text).Address, "/"), ".git")
	stems := []string{written}
	if local := strings.TrimPrefix(written, "file://"); strings.HasPrefix(local, "/") {
		stems = []string{"file://" + local}
	} else if parts := address.FindStringSubmatch(written); parts != nil {
		host, port, path := parts[2], parts[3], parts[4]
		stems = append(stems, "https://"+host+"/"+path, "http://"+host+"/"+path, "git://"+host+"/"+path)
		for _, user := range []string{"", "git@", parts[1]} {
			stems = append(stems, "ssh://"+user+host+"/"+path, "ssh://"+user+host+port+"/"+path, user+host+":"+path)
		}
	}
	var all []string
	for _, stem := range stems {
		all = append(all, stem, stem+".git")
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// withGitConfig adds the redirects to whatever settings the environment gives git already.
func withGitConfig(env []string, redirects []redirect) []string {
	if len(redirects) == 0 {
		return env
	}
	count, _ := strconv.Atoi(graph.Environ(env)["GIT_CONFIG_COUNT"])
	for _, r := range redirects {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=url.%s.insteadOf", count, r.to),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, r.from))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}
