package tool

import (
	"runtime"
	"slices"
	"strings"
)

// environ is NAME=VALUE pairs, of which the last wins.
type environ []string

func (e environ) get(name string) string {
	for _, pair := range slices.Backward(e) {
		if sets(pair, name) {
			return pair[len(name)+1:]
		}
	}
	return ""
}

// without returns a copy that sets none of the names.
func (e environ) without(names ...string) environ {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return sets(pair, name) })
	})
}

// unattended stops prompts, the debug logs that would copy state to stderr or to a file, and the flags that would
// change what a command does.
func (e environ) unattended() environ {
	return append(e.undiverted().without("TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER", "TF_LOG_PATH"),
		"TF_INPUT=0", "TF_IN_AUTOMATION=1", "GIT_TERMINAL_PROMPT=0")
}

func sets(pair, name string) bool {
	key, _, found := strings.Cut(pair, "=")
	return found && (key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name))
}
