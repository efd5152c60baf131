package git_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func TestTheDefaultBase(t *testing.T) {
	// History is a line, 0 - 1 - 2 - 3, and each case places refs on it.
	for _, c := range []struct{ current, refs, want string }{
		{"topic", "heads/main=1", "1"},
		{"topic", "heads/master=1", "1"},
		{"topic", "remotes/origin/main=1", "1"},
		{"topic", "heads/main=0 remotes/origin/main=2", "2"},
		{"topic", "heads/main=2 remotes/origin/main=0", "2"},
		{"topic", "heads/main=2 remotes/origin/trunk=1", "1"},
		{"main", "remotes/origin/main=1", "1"},
		{"main", "", "3"},
		{"topic", "", "Name the commit before the change with --base"},
	} {
		repo := fixture.New(t, fixture.Files{"a": "0"})
		repo.Git("branch", "-M", c.current)
		for _, n := range []string{"1", "2", "3"} {
			repo.WriteAll(fixture.Files{"a": n})
			repo.Commit(n)
		}
		for ref := range strings.FieldsSeq(c.refs) {
			name, at, _ := strings.Cut(ref, "=")
			repo.Git("update-ref", "refs/"+name, "HEAD"+strings.Repeat("^", int('3'-at[0])))
			if strings.HasSuffix(name, "trunk") {
				repo.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/"+name)
			}
		}
		checkout, err := git.Open(t.Context(), repo.Dir)
		if err != nil {
			t.Fatal(err)
		}
		if base, err := checkout.Base(t.Context(), ""); err != nil && (len(c.want) == 1 || !strings.Contains(err.Error(), c.want)) || err == nil && repo.Git("show", base.Commit+":a") != c.want {
			t.Errorf("%+v: got %+v, %v", c, base, err)
		}
	}
}

func TestExportGivesTheBasesFilesAndWritesNothing(t *testing.T) {
	repo := fixture.New(t, fixture.Files{".gitattributes": "*.bat eol=crlf\n", ".gitignore": "*.secret\n",
		"kept": "x", "edited.bat": "a\nb\n", "deleted é": "#!x", "link": "-> kept"})
	inner := fixture.New(t, fixture.Files{"main.tf": "old", "same.tf": ""})
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.Dir, "sub")
	repo.Commit("Add a submodule")
	repo.Git("config", "core.splitIndex", "true")
	repo.Git("rm", "-q", "deleted é")
	repo.WriteAll(fixture.Files{"edited.bat": "c\n", "link": "-> new", "new": "", "a.secret": "", "sub/main.tf": "new"})
	checkout, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	before, want := repo.State(), fixture.Plain(t, fixture.Files{"edited.bat": "a\r\nb\r\n", "deleted é": "#!x", "link": "-> kept", "sub/main.tf": "old"})
	got := fixture.Plain(t, fixture.Files{"sub/main.tf": ""})
	if err := os.Remove(got.Path("sub/main.tf")); err != nil {
		t.Fatal(err)
	}
	names, err := checkout.Export(t.Context(), "HEAD", got.Dir)
	if err != nil || !slices.Equal(names, []string{"deleted é", "edited.bat", "link", "new", "sub/main.tf"}) {
		t.Fatalf("got %q, %v", names, err)
	}
	if got.Disk() != want.Disk() || repo.State() != before {
		t.Errorf("exported\n%s\nwant\n%s\nor the repository changed", got.Disk(), want.Disk())
	}
}
