//go:build e2e

package e2e

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// This needs no real tool either. It has the tag because it runs each case three times.
func TestOtherFormsGiveTheSame(t *testing.T) {
	t.Parallel()
	for _, c := range offlineCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			first := &runner{Sandbox: sandbox.Offline(t, c)}
			if err := first.doAll(offlineSteps(c)); err != nil {
				t.Fatal(err)
			}

			second := &runner{Sandbox: sandbox.Offline(t, c)}
			if err := second.describeAsJSON(); err != nil {
				t.Error(err)
			}
			if err := second.repeat(first); err != nil {
				t.Errorf("in a second copy: %v", err)
			}
			requireSameInEveryStyle(t, first)
		})
	}
}
