package cli

import (
	"regexp"
	"strings"
	"testing"
)

func TestCompletions(t *testing.T) {
	meanings := regexp.MustCompile("\t.*")
	for line, want := range map[string]string{
		"":                     "none convert state rollout completion",
		"co":                   "none convert completion",
		"--v":                  "none --version",
		"convert ":             "dirs",
		"convert . ":           "none",
		"convert --":           "none --help --preview --env --format --config --jobs",
		"convert . --pre":      "none --preview",
		"convert --preview ":   "dirs",
		"convert --nonsense ":  "dirs",
		"convert --format ":    "none text json",
		"convert --format=j":   "none --format=json",
		"convert --config ":    "files",
		"--format json state ": "none move check",
		"state move --t":       "none --to",
		"rollout ":             "dirs status",
		"completion ":          "none bash zsh fish",
	} {
		got := probe(t.Context(), echoCommands, append([]string{completeWord}, strings.Split(line, " ")...)...)
		if offered := strings.Join(strings.Fields(meanings.ReplaceAllString(got.stdout, "")), " "); offered != want || got.code != 0 {
			t.Errorf("completing %q offers %q, want %q", line, offered, want)
		}
	}
}
