package git_test

import (
	"os"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func TestMain(m *testing.M) {
	fixture.Isolate()
	os.Exit(m.Run())
}
