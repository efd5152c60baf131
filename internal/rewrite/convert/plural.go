package convert

import (
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/module"
)

var (
	// takesEs matches address, alias, status, prefix and hash, but not ids.
	takesEs  = regexp.MustCompile(`(ss|alias|status|bus|x|ch|sh)$`)
	takesIes = regexp.MustCompile(`[^aeiou]y$`)
	// noPlural matches db_1, enabled, ID and a.
	noPlural = regexp.MustCompile(`([^a-z]|[^e]ed|(^|_)([a-z]|all|data|info|json|metadata|public|private))$`)
)

// plural names a variable that holds a value for each instance: job_arn gives job_arns.
func plural(name string, repeat module.Repeat) string {
	switch {
	case repeat == module.Single:
		return name
	case takesEs.MatchString(name):
		return name + "es"
	case noPlural.MatchString(name):
		return collectionName(name, repeat)
	case strings.HasSuffix(name, "s"):
		return name
	case takesIes.MatchString(name):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}

func collectionName(name string, repeat module.Repeat) string {
	if repeat == module.Count {
		return name + "_list"
	}
	return name + "_map"
}
