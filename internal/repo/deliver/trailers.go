package deliver

import (
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
)

// The keys of the trailers, and the version of their format. They are stored in users' histories.
const (
	formatKey  = "Tfrewire-Format"
	stepKey    = "Tfrewire-Step"
	rolloutKey = "Tfrewire-Rollout"

	trailerFormat = "1"
)

// Trailers are what a commit tells a later run, whatever becomes of its title and body.
type Trailers struct {
	Kind plan.Kind
	// Rollout is the directory of the environment whose rollout made the commit, or "".
	Rollout string
}

// paragraph gives the end of a commit's message. It is empty for a step of no kind.
func (t Trailers) paragraph() string {
	if t.Kind == "" {
		return ""
	}
	lines := []string{formatKey + ": " + trailerFormat, stepKey + ": " + string(t.Kind)}
	if t.Rollout != "" {
		lines = append(lines, rolloutKey+": "+words.Safe(t.Rollout))
	}
	return strings.Join(lines, "\n")
}

// ReadTrailers reads a commit's message. found is false where it has none, as in the commits of the first release.
// Those of a newer format are found, and empty. Where commits were squashed into one, the last of each key counts.
func ReadTrailers(message string) (t Trailers, found bool) {
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		switch key {
		case formatKey:
			if value != trailerFormat {
				return Trailers{}, true
			}
		case stepKey:
			t.Kind = plan.Kind(value)
		case rolloutKey:
			t.Rollout = value
		}
	}
	return t, t != Trailers{}
}
