package draft_test

import (
	"reflect"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func newDraft(t *testing.T) *draft.Draft {
	files, err := tree.Open(fixture.Plain(t, fixture.Files{
		"a/terragrunt.hcl": "inputs = {}\n",
		"a/run.sh":         "#!/bin/sh\n",
		"a/link":           "-> ../shared.txt",
		"a/secret":         "ignored\n",
		"shared.txt":       "shared\n",
	}).Dir)
	if err != nil {
		t.Fatal(err)
	}
	files = files.WithStatus(tree.Status{Ignored: map[string]bool{"a/secret": true}})
	return draft.New(graph.Load(files, graph.Options{}))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requirePlan(t *testing.T, d *draft.Draft, changes []tree.Change, copies []plan.Copy) {
	t.Helper()
	want := plan.Plan{Steps: []plan.Step{{Kind: plan.Move, Title: "Move", Changes: changes}}, Copies: copies}
	if got := d.Plan(); !reflect.DeepEqual(got, want) {
		t.Errorf("the plan is\n%+v\nand not\n%+v", got, want)
	}
}

var message = draft.Message{Kind: plan.Move, Title: "Move"}

func TestARenameTakesItsEditsAlong(t *testing.T) {
	d := newDraft(t)
	files := d.Graph().Tree
	move := &paths.Move{Before: files, After: files, Paths: map[string]string{"a": "x/a"}, Ignores: files.Ignored}
	d.File("a/terragrunt.hcl").Append("# Moved.")
	d.Link("a/link", "../../shared.txt")
	for _, name := range files.Files("a") {
		d.Rename(name, move.Path(name))
	}
	must(t, d.Copy("a/secret", "x/a/secret"))
	must(t, d.Step(message, compare.Expect{Move: move}))

	requirePlan(t, d, []tree.Change{
		{Path: "x/a/link", From: "a/link", Link: "../../shared.txt"},
		{Path: "x/a/run.sh", From: "a/run.sh"},
		{Path: "x/a/terragrunt.hcl", From: "a/terragrunt.hcl", Data: []byte("inputs = {}\n\n# Moved.\n")},
	}, []plan.Copy{{From: "a/secret", To: "x/a/secret"}})
	if d.Graph().Unit("x/a") == nil || !d.Graph().Tree.Ignored("x/a/secret") {
		t.Error("the next step does not begin from the moved repository")
	}
}

func TestACopyCanBeEdited(t *testing.T) {
	d := newDraft(t)
	for _, name := range []string{"terragrunt.hcl", "run.sh", "link"} {
		must(t, d.Copy("a/"+name, "b/"+name))
	}
	must(t, d.Flush())
	d.File("b/terragrunt.hcl").Append("# A copy.")
	must(t, d.Step(message, compare.Expect{NewUnits: []string{"b"}}))

	requirePlan(t, d, []tree.Change{
		{Path: "b/link", Link: "../shared.txt"},
		{Path: "b/run.sh", Data: []byte("#!/bin/sh\n"), Executable: true},
		{Path: "b/terragrunt.hcl", Data: []byte("inputs = {}\n\n# A copy.\n")},
	}, nil)
}

func TestAStepThatChangesNothingIsNotRecorded(t *testing.T) {
	d := newDraft(t)
	d.Write("shared.txt", []byte("shared\n"))
	must(t, d.Step(message, compare.Expect{}))
	if steps := d.Plan().Steps; len(steps) > 0 {
		t.Errorf("the steps are %+v", steps)
	}
}

func TestAnEditedConfigTakesEffect(t *testing.T) {
	d := newDraft(t)
	d.Write(".tfrewire.hcl", []byte(`exclude = ["a"]`))
	trial, err := d.Try(compare.Expect{Files: []string{".tfrewire.hcl"}})
	must(t, err)
	if len(trial.Differences) != 1 || trial.Differences[0].What != "whether the config excludes it" {
		t.Errorf("the differences are %v", trial.Differences)
	}
	if d.Record(trial, message) == nil || len(d.Plan().Steps) > 0 {
		t.Error("a trial that found a difference was recorded")
	}
}
