package repoint_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert/repoint"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

const (
	include = "include \"root\" {\n  path = \"../root.hcl\"\n}\n"
	shared  = "terraform {\n  source = \"git::https://example.com/m.git//app?ref=v1\"\n}\n"
)

func TestASharedRefChangesOnlyWithAllItsUnits(t *testing.T) {
	next := strings.Replace(shared, "v1", "v2", 1)
	for _, test := range []struct {
		changing []string
		want     fixture.Files
		notes    int
	}{
		{[]string{"a", "b"}, fixture.Files{"root.hcl": next, "a/terragrunt.hcl": include}, 0},
		{[]string{"a"}, fixture.Files{"root.hcl": shared, "a/terragrunt.hcl": include + "\n" + next}, 1},
	} {
		repo := fixture.Files{"root.hcl": shared, "a/terragrunt.hcl": include, "b/terragrunt.hcl": include}
		files, err := tree.Open(fixture.Plain(t, repo).Dir)
		if err != nil {
			t.Fatal(err)
		}
		d := draft.New(graph.Load(files, graph.Options{}))
		changes := map[*graph.Unit]repoint.Change{}
		for _, dir := range test.changing {
			changes[d.Graph().Unit(dir)] = repoint.Change{Mount: "m", Ref: "v2"}
		}
		if notes := repoint.Units(d, changes, func(string) bool { return true }); len(notes) != test.notes {
			t.Errorf("changing %v, the notes are %v", test.changing, notes)
		}
		if err := d.Flush(); err != nil {
			t.Fatal(err)
		}
		for name, want := range test.want {
			if got, _ := d.Tree().Read(name); string(got) != want {
				t.Errorf("changing %v, %s is\n%s\nand not\n%s", test.changing, name, got, want)
			}
		}
	}
}
