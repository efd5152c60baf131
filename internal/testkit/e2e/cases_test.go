//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

func TestCases(t *testing.T) {
	t.Parallel()
	cases := fixture.Glob(t, "*")
	for _, c := range fixture.In(t, "release", "*") {
		if slices.ContainsFunc(c.Steps, needsTools) {
			cases = append(cases, c)
		}
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			if !slices.ContainsFunc(c.Steps, runsTfrewire) {
				t.Fatal("the case never runs tfrewire")
			}
			for _, toolchain := range toolchains(c) {
				t.Run(toolchain.Name, func(t *testing.T) {
					t.Parallel()
					if err := rehearse(sandbox.New(t, c, toolchain), c, depthOf(c, toolchain)); err != nil {
						t.Fatal(err)
					}
				})
			}
		})
	}
}

func runsTfrewire(step fixture.Step) bool {
	inShell := step.Key == "sh" && strings.Contains(step.Value, "tfrewire ")
	return isRun(step) || inShell
}

func rehearse(s *sandbox.Sandbox, c *fixture.Case, depth depth) error {
	r := &runner{Sandbox: s, tipOnly: depth == tipOnly}
	r.ApplyAll()
	// A case that is never clean fails at its first run too, so this plan only tells whose fault that is.
	if depth == everyCommit {
		if err := errors.Join(r.PlanRoots(), r.Plan()); err != nil {
			return fmt.Errorf("before any step: %w", err)
		}
		r.planned = true
	}
	if len(c.Values("rebuild")) > 0 {
		r.firstOutputs = r.outputs()
	}
	return r.doAll(c.Steps)
}

// depth says at which commits of a run the units are planned.
type depth int

const (
	everyCommit depth = iota
	tipOnly
)

// These cases get more than the default: between them they have every kind of commit, and every form of code
// that the toolchains might read differently.
var (
	atEveryCommit = []string{
		"convert-chain-s3", "convert-cycle", "convert-partial", "shapes-called-twice", "shapes-generated",
		"rollout-count-for-each", "repos-pinned-modules", "relocate-nested", "relocate-generated",
	}
	onEveryToolchain = []string{
		"adopt-layout-local",
		"convert-types", "convert-unit-shapes", "shapes-count-for-each", "region-wire-shared-root",
		"split-values-keep-type-and-secrecy",
	}
)

func depthOf(c *fixture.Case, toolchain sandbox.Toolchain) depth {
	if wholeMatrix || toolchain == sandbox.Tofu && slices.Contains(atEveryCommit, c.Name) {
		return everyCommit
	}
	return tipOnly
}

func toolchains(c *fixture.Case) []sandbox.Toolchain {
	// Their units keep their states in their own directories. Terragrunt 1.0 would run them in its cache.
	if c.Name == "pins-in-place" || c.Name == "split-no-backend" {
		return []sandbox.Toolchain{sandbox.Legacy}
	}
	// One Terragrunt runs a copy of every unit, and the other only of those with a source.
	if strings.HasPrefix(c.Name, "adopt-trap-") {
		return []sandbox.Toolchain{sandbox.Tofu, sandbox.Legacy}
	}
	family, _, _ := strings.Cut(c.Name, "-")
	isPortable := (family == "convert" || family == "shapes") && len(c.Values("s3")) == 0
	if wholeMatrix && isPortable || slices.Contains(onEveryToolchain, c.Name) {
		return []sandbox.Toolchain{sandbox.Tofu, sandbox.Terraform, sandbox.Legacy}
	}
	return []sandbox.Toolchain{sandbox.Tofu}
}

func TestChosenCasesExist(t *testing.T) {
	for _, name := range slices.Concat(atEveryCommit, onEveryToolchain) {
		fixture.Named(t, name)
	}
}
