//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// wrongProducer makes the conversion of qa's app read the network of prod.
const wrongProducer = `lookup "modules/app" "vpc" {
  units    = ["live/qa"]
  producer = "live/prod/vpc"
}
`

func TestRolloutStopsAtADifferenceUntilItIsFixed(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Load(t, rolloutCase), sandbox.Tofu)
	s.ApplyAll()
	s.Write(configFile, s.Read(configFile)+wrongProducer)
	s.Commit("Name a producer")

	run := rollOut(t, s, 2, "stage verified stage<main, qa stopped qa<stage, prod waiting")
	stage, qa := run.Turns[0].Verification, run.Turns[1].Verification
	requireEqual(t, "the units of stage, and the other two that run the bridged module", stage.Summary.Same, 4)
	requireEqual(t, "the base of qa", qa.Base.Commit, s.Git("rev-parse", stageBranch))
	app := qa.Units[0]
	requireEqual(t, "the unit that differs", fmt.Sprintln(app.Unit, app.MovedFrom, app.Status),
		"live/qa/eu-west-1/app live/qa/app different\n")
	requireText(t, fmt.Sprint(app.Differences), `triggers_replace.vpc "vpc-qa" "vpc-prod"`)
	requireEqual(t, "the branches", s.Git("branch", "--format=%(refname:short)"), "main\n"+qaBranch+"\n"+stageBranch)

	// The code now says that qa is done. A rerun must not believe it.
	changingNothing(t, s, func() {
		again := rollOut(t, s, 2, "stage unchanged, qa unchanged, prod waiting", "next")
		requireEqual(t, "the units that differ", again.Resumed.Summary.Different, 1)
		again = rollOut(t, s, 2, "stage unchanged, qa unchanged, prod waiting", "next")
		requireEqual(t, "the passes that a third run remembers", again.Resumed.Summary.Cached, 4)
	})

	s.Replace("live/qa/eu-west-1/app/terragrunt.hcl", "../../../prod/vpc", "../vpc")
	s.Commit("Read the right network")
	run = rollOut(t, s, 0, "stage unchanged, qa unchanged, prod verified prod<qa", "--verify-own-units")
	requireEqual(t, "the apps of stage and qa", run.Turns[2].Verification.Summary.OutOfScope, 2)
	s.RequireClean()
}

func TestRolloutInPlaceDoesNotWriteWhatDiffers(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Load(t, rolloutCase), sandbox.Tofu)
	for _, unit := range []string{"live/prod/vpc", "live/qa/vpc", "live/qa/app"} {
		s.Apply(unit)
	}
	s.Write(configFile, s.Read(configFile)+wrongProducer)
	changingNothing(t, s, func() {
		printed := s.Expect(2, "rollout", "live/qa", "--no-commit", "--no-relocate", "--verify-own-units").Stdout
		requireText(t, printed, `triggers_replace.vpc: "vpc-qa" -> "vpc-prod"`, "Stopped at qa, and did not write it.")
	})
}

func TestRolloutVerifiesAModuleVersionThatItMakes(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, fixture.Named(t, "repos-pinned-modules"), sandbox.Tofu)
	s.Apply("environments/stage/vpc")
	s.Apply("environments/stage/app")
	s.Write(configFile, `environment "stage" { region = "eu-west-1" }`+"\n")
	s.Commit("Configure")
	modules := s.Sibling("modules").Dir
	run := rollOut(t, s, 0, "stage verified stage<main", "--verify-own-units", "--module-tag", "v2.0.0", "--source-map=file://"+modules+"="+modules)
	requireEqual(t, "the units planned", run.Turns[0].Verification.Summary.Same, 2)
	requireText(t, s.Read("environments/stage/eu-west-1/app/terragrunt.hcl"), "ref=v2.0.0")
}
