package move_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/move"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func load(t *testing.T) *graph.Graph {
	t.Helper()
	text, err := os.ReadFile("testdata/repository.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, err := tree.Open(fixture.Text(t, string(text)).Write(t))
	if err != nil {
		t.Fatal(err)
	}
	src, err := files.Read(".tfrewire.hcl")
	if err != nil {
		t.Fatal(err)
	}
	settings, err := config.Parse(".tfrewire.hcl", src)
	if err != nil {
		t.Fatal(err)
	}
	return graph.Load(files, graph.Options{Config: settings})
}

func TestAnyMappingIsPlanned(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		paths map[string]string
		// pinned lists the new directories of the moved units, all of which must keep their keys by a pin.
		pinned []string
		// holds gives, for files after the move, text that each must hold.
		holds    map[string][]string
		mentions []move.Mention
	}{
		"a unit and a module, each to another parent, depth and name": {
			paths:  map[string]string{"stage/app": "apps/public/web", "modules/app": "modules/services/web"},
			pinned: []string{"apps/public/web"},
			holds: map[string][]string{
				"apps/public/web/terragrunt.hcl": {
					`source = "../../../modules//services/web"`,
					`paths = ["../../../stage/vpc"]`,
					"# Keeps the value from before the move.\n  name = \"app\"",
				},
				"stage/dns/terragrunt.hcl":     {`"../../modules//services/web"`, `["../../apps/public/web"]`},
				"modules/services/web/main.tf": {`source = "../../tags"`},
				"root.hcl":                     {`"apps/public/web" = "stage/app"`},
				"apps/tfrewire.moves.json":     {`"public/web"`, `"from": "../stage/app"`},
				".gitignore":                   {"stage/app/secrets.tfvars\napps/public/web/secrets.tfvars\n"},
				".tfrewire.hcl":                {`lookup "modules/services/web"`, `["apps/public/web"]`},
				"atlantis.yaml":                {"dir: apps/public/web", "../../../modules/services/web/*.tf"},
			},
			mentions: []move.Mention{{File: "deploy.sh", Line: 1, Path: "stage/app"}},
		},
		"a unit renamed where it is": {
			paths:  map[string]string{"stage/app": "stage/web"},
			pinned: []string{"stage/web"},
			holds: map[string][]string{
				"stage/dns/terragrunt.hcl":  {`["../web"]`},
				"stage/tfrewire.moves.json": {`"web"`, `"from": "app"`},
			},
			mentions: []move.Mention{{File: "deploy.sh", Line: 1, Path: "stage/app"}},
		},
		"a module alone": {
			paths: map[string]string{"modules/tags": "modules/labels"},
			holds: map[string][]string{
				"modules/app/main.tf":      {`source = "../labels"`},
				"stage/vpc/terragrunt.hcl": {`"../../modules//labels"`},
			},
		},
		"a directory of units, one of which stays": {
			paths:  map[string]string{"stage": "staging", "stage/vpc": "stage/vpc"},
			pinned: []string{"staging/app", "staging/dns"},
			holds: map[string][]string{
				"staging/app/terragrunt.hcl": {`["../../stage/vpc"]`},
				"staging/dns/terragrunt.hcl": {`["../app"]`},
				".gitignore":                 {"\nstaging/app/secrets.tfvars\n"},
				"stage/vpc/terragrunt.hcl":   {`"../../modules//tags"`},
			},
			mentions: []move.Mention{{File: "deploy.sh", Line: 1, Path: "stage"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := load(t)
			result, err := move.Plan(g, move.Request{Paths: c.paths, Wording: move.Wording{Title: "Move"}})
			if err != nil {
				t.Fatal(err)
			}
			after := g.Tree
			for _, step := range result.Plan.Steps {
				after = after.With(step.Changes)
			}
			for file, texts := range c.holds {
				src, _ := after.Read(file)
				for _, text := range texts {
					if !strings.Contains(string(src), text) {
						t.Errorf("%s lacks %s:\n%s", file, text, src)
					}
				}
			}
			var moved []string
			for _, u := range result.Units {
				moved = append(moved, u.To)
				if !strings.Contains(u.State, u.From+"/") || !strings.Contains(u.NextState, u.To+"/") {
					t.Errorf("no pin holds the key of %+v", u)
				}
			}
			if !slices.Equal(moved, c.pinned) {
				t.Errorf("moved %v, want %v", moved, c.pinned)
			}
			if !slices.Equal(result.Mentions, c.mentions) {
				t.Errorf("mentions are %v, want %v", result.Mentions, c.mentions)
			}
		})
	}
}

func TestABadMappingIsRefused(t *testing.T) {
	t.Parallel()
	for want, paths := range map[string]map[string]string{
		"stage/gone is not a directory":             {"stage/gone": "stage/web"},
		`"../web" is no plain path`:                 {"stage/app": "../web"},
		`"stage/web/" is no plain path`:             {"stage/app": "stage/web/"},
		"to stage/vpc/terragrunt.hcl, which exists": {"stage/app": "stage/vpc"},
		"would both move to web/terragrunt.hcl":     {"stage/app": "web", "stage/dns": "web"},
	} {
		_, err := move.Plan(load(t), move.Request{Paths: paths})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", paths, err, want)
		}
	}
}
