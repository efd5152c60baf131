package convert

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

var (
	usualEnvironment = regexp.MustCompile(
		`^(dev|development|test|testing|qa|uat|sandbox|stage|staging|stg|(pre|non)?[-_]?prod|production|prd)\d*$`)
	// environmentsParent is narrower than the guess that reports go by: below stacks/ there may be networks and apps.
	environmentsParent = regexp.MustCompile(`^(environments?|envs?)$`)
	container          = regexp.MustCompile(
		`^(\.|src|live|stacks?|units?|infra|infrastructure|terraform|terragrunt|tf)$`)
)

// environmentNames gives the names by which the config and the layout know environments, in lower case.
func environmentNames(g *graph.Graph) map[string]bool {
	names := map[string]bool{}
	for _, environment := range g.Options.Config.Environments {
		names[strings.ToLower(path.Base(environment.Name))] = true
	}
	for _, u := range g.Units {
		if environmentsParent.MatchString(path.Base(path.Dir(u.Environment))) {
			names[strings.ToLower(path.Base(u.Environment))] = true
		}
	}
	return names
}

func (x *index) isEnvironment(name string) bool {
	name = strings.ToLower(name)
	return x.environments[name] || usualEnvironment.MatchString(name)
}

// isPlace reports whether a directory's name says where a unit is, and not what it is.
func (x *index) isPlace(name string) bool {
	return x.places.Get(name, func() bool {
		isRegion := region.IsName(name) || name == "global" || name == "_global"
		return x.isEnvironment(name) || isRegion || container.MatchString(name) ||
			environmentsParent.MatchString(name)
	})
}

// namingDir gives the directory that says what a unit is: for src/common/prod, that is src/common.
func (x *index) namingDir(unitDir string) string {
	for dir := unitDir; dir != path.Dir(dir); dir = path.Dir(dir) {
		if !x.isPlace(path.Base(dir)) {
			return dir
		}
	}
	return unitDir
}

// unitName is the name of namingDir.
func (x *index) unitName(u *graph.Unit) string { return path.Base(x.namingDir(u.Dir)) }

func wordsOf(text string) []string {
	return strings.Fields(nonWord.ReplaceAllString(strings.ToLower(text), " "))
}

// shareWord reports whether two names have a word in common, as iam-roles and app_role do.
func shareWord(a, b string) bool {
	return slices.ContainsFunc(wordsOf(a), func(first string) bool {
		return slices.ContainsFunc(wordsOf(b), func(second string) bool {
			return strings.TrimSuffix(first, "s") == strings.TrimSuffix(second, "s")
		})
	})
}
