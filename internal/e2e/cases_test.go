//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/fixture"
	"github.com/tfrewire/tfrewire/internal/sandbox"
)

func TestCases(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.Glob(t, "*") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			if !slices.ContainsFunc(c.Steps, func(step fixture.Step) bool { return step.Key == "run" || step.Key == "try" }) {
				t.Fatal("the case never runs tfrewire")
			}
			for _, toolchain := range toolchains(c) {
				t.Run(toolchain.Name, func(t *testing.T) {
					t.Parallel()
					if err := rehearse(sandbox.New(t, c, toolchain), c); err != nil {
						t.Fatal(err)
					}
				})
			}
		})
	}
}

func rehearse(s *sandbox.Sandbox, c *fixture.Case) error {
	r := &runner{Sandbox: s}
	r.ApplyAll()
	if err := r.Plan(); err != nil {
		return fmt.Errorf("before any step: %w", err)
	}
	if len(c.Values("rebuild")) > 0 {
		r.firstOutputs = r.outputs()
	}
	for _, step := range c.Steps {
		if err := r.do(step); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}

func toolchains(c *fixture.Case) []sandbox.Toolchain {
	family, _, _ := strings.Cut(c.Name, "-")
	if len(c.Values("s3")) == 0 && (family == "convert" || family == "shapes") {
		return []sandbox.Toolchain{sandbox.Tofu, sandbox.Terraform, sandbox.Legacy}
	}
	return []sandbox.Toolchain{sandbox.Tofu}
}
