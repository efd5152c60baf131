package tree_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func open(t *testing.T) (*fixture.Repo, *tree.Tree) {
	t.Helper()
	repo := fixture.Plain(t, fixture.Files{
		"a/one": "1", "a/two": "2", "b/link": "-> ../a/one", "dir": "-> a", "out": "-> ../beside", "../beside/file": "outside",
		"loop/x": "-> y", "loop/y": "-> x", "a/.terraform/cached": "",
	})
	files, err := tree.Open(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo, files
}

// expect takes, for each name, its content or the end of the error.
func expect(t *testing.T, files *tree.Tree, want map[string]string) {
	t.Helper()
	for name, text := range want {
		data, err := files.Read(name)
		if err == nil && string(data) != text || err != nil && !strings.HasSuffix(err.Error(), ": "+text) {
			t.Errorf("%s gave %q, %v; want %q", name, data, err, text)
		}
	}
}

const missing = "file does not exist"

func TestReadsThroughLinksAndBeyondTheRoot(t *testing.T) {
	_, files := open(t)
	expect(t, files, map[string]string{
		"a/one": "1", "b/link": "1", "dir/two": "2", "out/file": "outside", "../beside/file": "outside", "../repo/a/one": "1",
		"a": missing, "a/one/below": missing, "none/one": missing, "loop/x": "loop/x -> loop/y -> loop/x",
	})
	for name, want := range map[string]bool{"a/one": true, "a/new": true, "b/link": false, "dir/one": false, "out/new": false, "../beside/file": false} {
		if files.Writable(name) != want {
			t.Errorf("Writable(%q) is not %v", name, want)
		}
	}
}

func TestChangesLieOverTheDisk(t *testing.T) {
	_, files := open(t)
	changed := files.With([]tree.Change{
		{Path: "a/one", Data: []byte("edited")}, {From: "a/two", Path: "c/d/two"}, {Path: "b/link", Delete: true}, {Path: "c/link", Link: "d"},
	})
	expect(t, changed, map[string]string{"a/one": "edited", "dir/one": "edited", "a/two": missing, "c/d/two": "2", "c/link/two": "2", "b/link": missing})
	expect(t, files, map[string]string{"a/one": "1", "a/two": "2", "c/d/two": missing})
	if got, want := strings.Join(changed.Files("."), " "), "a/one c/d/two c/link dir loop/x loop/y out"; got != want || changed.Stat("b") != tree.Missing {
		t.Errorf("got the files %s, want %s and no directory b", got, want)
	}
}

func TestTheDiskIsReadOnce(t *testing.T) {
	repo, files := open(t)
	expect(t, files, map[string]string{"a/one": "1"})
	repo.WriteAll(fixture.Files{"a/one": "later", "a/three": "later"})
	expect(t, files.With(nil), map[string]string{"a/one": "1", "dir/one": "1", "a/three": missing})
}

func TestEachViewListsItsOwnFiles(t *testing.T) {
	_, files := open(t)
	// What the first view has listed, and what its caller does with the list, must not show in any other.
	clear(files.Files("a"))
	for want, view := range map[string]*tree.Tree{
		"a/one a/two":        files.With([]tree.Change{{Path: "a/one", Data: []byte("edited")}}),
		"a/new a/one a/two":  files.With([]tree.Change{{Path: "a/new", Data: []byte("new")}}),
		"a/two":              files.With([]tree.Change{{Path: "a/one", Delete: true}}),
		"a/one":              files.WithStatus(tree.Status{Ignored: map[string]bool{"a/two": true}}),
		"a/copy a/one a/two": files.WithCopies(map[string]string{"a/one": "a/copy"}),
	} {
		if got := strings.Join(view.Files("a"), " "); got != want {
			t.Errorf("listed %q, want %q", got, want)
		}
	}
}
