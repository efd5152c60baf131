package pins_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func open(t *testing.T, archive string) *tree.Tree {
	t.Helper()
	files, err := tree.Open(fixture.Text(t, archive).Write(t))
	if err != nil {
		t.Fatal(err)
	}
	return files
}

const repository = `
-- root.hcl --
locals {
  # tfrewire pins, version 1
  pinned_state = { "stage/eu/app" = "stage/app", "prod/eu/app" = "prod/app" }
}
remote_state {
  backend = "s3"
  config = {
    bucket = "states"
    key    = lookup(local.pinned_state, path_relative_to_include(), path_relative_to_include())
  }
}
-- stage/eu/app/main.tf --
resource "terraform_data" "app" {}
-- stage/eu/app/terragrunt.hcl --
include { path = find_in_parent_folders("root.hcl") }
-- stage/eu/new/terragrunt.hcl --
include { path = find_in_parent_folders("root.hcl") }
locals { app = read_terragrunt_config("../app/terragrunt.hcl") }
-- prod/eu/app/terragrunt.hcl --
include { path = find_in_parent_folders("root.hcl") }
-- dev/local/terragrunt.hcl --
-- dev/local/tfrewire_pin_override.tf --
# tfrewire pins, version 1
`

func TestFind(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// old becomes new throughout the repository.
		dir, old, new string
		want          []string
		refusal       string
	}{
		"only the unit with an entry": {dir: "stage", want: []string{"stage/eu/app root.hcl pinned_state"}},
		"an override file":            {dir: "dev", want: []string{"dev/local dev/local/tfrewire_pin_override.tf "}},
		"a second table": {dir: "prod", old: "pinned_state", new: "pinned_state_2",
			want: []string{"prod/eu/app root.hcl pinned_state_2"}},
		"a local of the user's": {dir: "stage", old: "pinned_state", new: "pinned_states"},
		"a newer table":         {dir: "stage", old: "version 1", new: "version 99", refusal: "Upgrade tfrewire"},
		"a newer override file": {dir: "dev", old: "version 1", new: "version 99", refusal: "Upgrade tfrewire"},
		"a computed table": {dir: "stage", old: "pinned_state = {", new: "pinned_state = true ? {} : {",
			refusal: "local.pinned_state is not a table"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := graph.Load(open(t, strings.ReplaceAll(repository, c.old, c.new)), graph.Options{})
			found, err := pins.Find(g, c.dir)
			requireRefusal(t, err, c.refusal)
			var got []string
			for _, pin := range found {
				got = append(got, fmt.Sprintf("%s %s %s", pin.Unit.Dir, pin.File, pin.Table))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
}

func requireRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Fatalf("the error is %v, want %q", err, want)
	}
}

func TestReadRecord(t *testing.T) {
	t.Parallel()
	const valid = `{"version": 1, "units": {"eu/app": {"from": "app"}}}`
	for name, c := range map[string]struct{ content, refusal string }{
		"plain":            {valid, ""},
		"with a BOM":       {"\ufeff" + valid + "\r", ""},
		"newer":            {`{"version": 99, "units": []}`, "Upgrade tfrewire"},
		"with no version":  {`{"units": {}}`, "lacks its version"},
		"with no units":    {`{"version": 1}`, "lacks its version or its units"},
		"a merge conflict": {"{\n<<<<<<< HEAD\n}", "line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			record, err := pins.ReadRecord(open(t, "-- stage/tfrewire.moves.json --\n"+c.content), "stage")
			requireRefusal(t, err, c.refusal)
			if err == nil && record.Units["eu/app"].From != "app" {
				t.Errorf("read %+v", record)
			}
		})
	}
}

func TestRecordOfReadsWhatChangeWrites(t *testing.T) {
	t.Parallel()
	copied := &pins.Copied{
		From:       "old",
		To:         "new",
		Settings:   map[string]pins.Setting{"key": {From: "a&b", To: "eu/a&b"}},
		Workspaces: map[string]pins.Snapshot{"default": {Serial: 7, Digest: "abc"}},
	}
	records := map[string]*pins.Record{
		"stage": {Version: pins.Version, Units: map[string]pins.Moved{"eu/app": {From: "app", State: copied}}},
		".":     {Version: pins.Version, Units: map[string]pins.Moved{"stage/web": {From: "web"}}},
	}
	files := open(t, repository)
	for dir, record := range records {
		change, err := record.Change(dir)
		requireRefusal(t, err, "")
		files = files.With([]tree.Change{change})
	}
	for unit, want := range map[string]string{"stage/eu/app": "stage", "stage/web": ".", "stage/eu/new": ""} {
		record, dir, err := pins.RecordOf(files, unit)
		requireRefusal(t, err, "")
		if dir != want || !reflect.DeepEqual(record, records[want]) {
			t.Errorf("%s: found %+v in %q, want the record of %q", unit, record, dir, want)
		}
	}
}
