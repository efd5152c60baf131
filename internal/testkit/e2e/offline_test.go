package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

func offlineCases(t *testing.T) []*fixture.Case {
	return slices.Concat(fixture.Glob(t, "*"), fixture.In(t, "offline", "*"), fixture.In(t, "release", "*"))
}

var (
	// readsState finds a command of tfrewire that runs a real tool, unless it has one of skipsState's words.
	readsState = regexp.MustCompile(`(^|tfrewire )(state|types|verify|rollout|split)\b`)
	skipsState = regexp.MustCompile(`--dry-run|--no-verify|rollout status`)
	// usesTools finds a real tool, or a state that one wrote, in a line of shell.
	usesTools = regexp.MustCompile(`\b(terragrunt|tofu|terraform|tflint) |\.state\b`)
)

// needsTools reports whether a step runs a real tool, or looks at what one has left.
func needsTools(step fixture.Step) bool {
	switch step.Key {
	case "run", "try":
		return readsState.MatchString(step.Value) && !skipsState.MatchString(step.Value)
	case "sh":
		for command := range strings.SplitSeq(step.Value, "&&") {
			if needsTools(fixture.Step{Key: "run", Value: command}) {
				return true
			}
		}
		return usesTools.MatchString(step.Value)
	case "exists":
		return strings.Contains(step.Value, "tfstate") || strings.HasPrefix(step.Value, "s3://")
	}
	return slices.Contains([]string{"apply", "output", "fails", "plain", "rebuild"}, step.Key)
}

// splitOffline gives the steps that run with no real tool, and those from the first that cannot. A check that
// needs one is passed over, since no later step depends on it.
func splitOffline(c *fixture.Case) (offline, rest []fixture.Step) {
	lastRunSkipped := false
	for i, step := range c.Steps {
		onlyChecks := checks[step.Key] != nil || strings.HasPrefix(step.Value, "verify")
		if isRun(step) {
			lastRunSkipped = needsTools(step)
		}
		switch {
		case step.Key == "says" && lastRunSkipped:
		case !needsTools(step):
			offline = append(offline, step)
		case !onlyChecks:
			return offline, c.Steps[i:]
		}
	}
	return offline, nil
}

func offlineSteps(c *fixture.Case) []fixture.Step {
	offline, _ := splitOffline(c)
	return offline
}

func TestOffline(t *testing.T) {
	t.Parallel()
	for _, c := range offlineCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			first := &runner{Sandbox: sandbox.Offline(t, c)}
			if err := first.doAll(offlineSteps(c)); err != nil {
				t.Fatal(err)
			}
			requireExpected(t, c, first.transcript.String())
		})
	}
}
