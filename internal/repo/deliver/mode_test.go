package deliver_test

import (
	"os"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// newScript writes an executable, and then edits it.
func newScript() plan.Plan {
	return planOf(
		changes{{Path: "prod/hook.sh", Data: []byte("one\n"), Executable: true}},
		changes{write("prod/hook.sh", "two\n")},
	)
}

func TestANewExecutableIsCommittedAsOne(t *testing.T) {
	repo := fixture.New(t, estate())
	contains(t, succeed(repo, newScript(), dry(onBranch)).Diff, "new file mode 100755")
	commit(repo, newScript(), onBranch)
	contains(t, repo.Git("ls-tree", "HEAD", "prod/hook.sh"), "100755")
}

func TestANewExecutableIsWrittenAsOne(t *testing.T) {
	repo := fixture.New(t, estate())
	succeed(repo, newScript(), inPlace)
	equal(t, "the owner's right to run it", must(os.Stat(repo.Path("prod/hook.sh"))).Mode()&0o100, 0o100)
}
