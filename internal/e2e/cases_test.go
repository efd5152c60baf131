//go:build e2e

package e2e

import (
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

func toolchains(c *fixture.Case) []sandbox.Toolchain {
	family, _, _ := strings.Cut(c.Name, "-")
	if len(c.Values("s3")) == 0 && (family == "convert" || family == "shapes") {
		return []sandbox.Toolchain{sandbox.Tofu, sandbox.Terraform, sandbox.Legacy}
	}
	return []sandbox.Toolchain{sandbox.Tofu}
}
