package roots_test

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// s3 is a root with these settings of its backend, and the variable env.
func s3(settings ...string) string {
	return "terraform {\nbackend \"s3\" {\n" + strings.Join(settings, "\n") + "\n}\n}\nvariable \"env\" {}\n"
}

func keyed(key string) string   { return s3(`key = "` + key + `"`) }
func literal(key string) string { return s3(`bucket = "all"`, `key = "`+key+`"`) }

// inEach gives files in which ENV stands for dev, and again for prod.
func inEach(files fixture.Files) fixture.Files {
	both := fixture.Files{}
	for name, text := range files {
		for _, env := range []string{"dev", "prod"} {
			both[strings.ReplaceAll(name, "ENV", env)] = strings.ReplaceAll(text, "ENV", env)
		}
	}
	return both
}

// explain takes the directory of each main.tf for a root.
func explain(t *testing.T, files fixture.Files, configText string) ([]roots.Root, diag.List) {
	t.Helper()
	view, err := tree.Open(fixture.Plain(t, files).Dir)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := config.Parse(config.FileName, []byte(configText))
	if err != nil {
		t.Fatalf("%v\n%s", err, configText)
	}
	var dirs []string
	for name := range maps.Keys(files) {
		if path.Base(name) == "main.tf" {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	return roots.Explain(&module.Loader{Tree: view, Syntax: &syntax.Cache{}}, settings, dirs)
}

func proposed(all []roots.Root) string {
	var blocks []string
	for _, root := range all {
		if root.Unexplained != nil && root.Unexplained.Config != "" && !slices.Contains(blocks, root.Unexplained.Config) {
			blocks = append(blocks, root.Unexplained.Config)
		}
	}
	return strings.Join(blocks, "\n")
}

// runsOf has a line for each run, with its unit, state and var files, and one for each root that is left.
func runsOf(all []roots.Root) string {
	var lines []string
	for _, root := range all {
		if root.Unexplained != nil {
			lines = append(lines, root.Dir+": "+root.Unexplained.Cause+" "+root.Unexplained.Remedy)
		}
		for _, run := range root.Runs {
			lines = append(lines, strings.Join(append([]string{run.Dir, run.Location.String()}, run.VarFiles...), " "))
		}
	}
	return strings.Join(lines, "\n")
}

const (
	bucketOfEnv = `bucket = "ENV"`
	setsEnv     = `env = "ENV"`
	readsSize   = "locals {\nenv = terraform.workspace\nsizes = { dev = 1, prod = 3 }\nsize = local.sizes[local.env]\n}\n"
)

func TestPastingTheProposedBlocksSettlesTheRoots(t *testing.T) {
	for name, c := range map[string]struct {
		files  fixture.Files
		config string
		// labels are those of the proposed blocks, and runs what follows from pasting them.
		labels, runs []string
	}{
		"shared backend files": {
			files: inEach(fixture.Files{"stacks/a/main.tf": keyed("a"), "stacks/b/main.tf": keyed("b"),
				"backends/ENV.backend.hcl": bucketOfEnv, "stacks/a/ENV.tfvars": setsEnv, "stacks/b/ENV.tfvars": setsEnv}),
			labels: []string{"stacks/*"},
			runs: []string{"live/dev/a s3://dev/a stacks/a/dev.tfvars", "live/prod/a s3://prod/a stacks/a/prod.tfvars",
				"live/dev/b s3://dev/b stacks/b/dev.tfvars", "live/prod/b s3://prod/b stacks/b/prod.tfvars"},
		},
		"backends and tfvars in the root, and a file for all": {
			files: inEach(fixture.Files{"a/main.tf": keyed("a") + `variable "tags" {}`, "a/tfvars/tags.tfvars": "tags = 1",
				"a/backends/ENV.tfvars": bucketOfEnv, "a/tfvars/ENV.tfvars": setsEnv, "a/example.tfvars": setsEnv}),
			labels: []string{"a"},
			runs: []string{"live/dev/a s3://dev/a a/tfvars/tags.tfvars a/tfvars/dev.tfvars",
				"live/prod/a s3://prod/a a/tfvars/tags.tfvars a/tfvars/prod.tfvars"},
		},
		"ENV.hcl, and names with the environment inside": {
			files: inEach(fixture.Files{"a/main.tf": s3(), "a/ENV.hcl": bucketOfEnv + "\nkey = \"a\"",
				"a/terraform-ENV.tfvars.json": `{"env": "ENV"}`}),
			labels: []string{"a"},
			runs: []string{"live/dev/a s3://dev/a a/terraform-dev.tfvars.json",
				"live/prod/a s3://prod/a a/terraform-prod.tfvars.json"},
		},
		"a directory for the one environment": {
			files: fixture.Files{"a/main.tf": s3(), "a/env/weu-prod01/backend.tfvars": "bucket = \"p\"\nkey = \"a\"",
				"a/env/weu-prod01/terraform.tfvars": setsEnv},
			labels: []string{"a"},
			runs:   []string{"a s3://p/a a/env/weu-prod01/terraform.tfvars"},
		},
		"accounts": {
			files: inEach(fixture.Files{"ENV/eu/a/main.tf": keyed("a") + "variable \"profile\" {}\nvariable \"project\" {}",
				"ENV/config/backend.tfvars": bucketOfEnv + "\nprofile = \"p\"", "ENV/config/account.tfvars": setsEnv,
				"config/common.tfvars": "project = 1", "config/variables.tf": "", "dev/b/main.tf": keyed("b") + `variable "profile" {}`}),
			labels: []string{"*"},
			runs: []string{"dev/b s3://dev/b config/common.tfvars dev/config/account.tfvars dev/config/backend.tfvars",
				"dev/eu/a s3://dev/a config/common.tfvars dev/config/account.tfvars dev/config/backend.tfvars",
				"prod/eu/a s3://prod/a config/common.tfvars prod/config/account.tfvars prod/config/backend.tfvars"},
		},
		"the environment is in the root's path": {
			files:  inEach(fixture.Files{"envs/ENV/a/main.tf": keyed("a"), "backends/ENV.hcl": bucketOfEnv}),
			labels: []string{"envs/*"},
			runs:   []string{"envs/dev/a s3://dev/a", "envs/prod/a s3://prod/a"},
		},
		"files named for their roots": {
			files: inEach(fixture.Files{"s/a/main.tf": s3(), "s/b/main.tf": s3(),
				"config/ENV/a.tfbackend": bucketOfEnv + "\nkey = \"a\"", "config/ENV/a.tfvars": setsEnv,
				"config/ENV/b.tfbackend": bucketOfEnv + "\nkey = \"b\"", "config/ENV/b.tfvars": setsEnv}),
			labels: []string{"s/*"},
			runs: []string{"live/dev/a s3://dev/a config/dev/a.tfvars", "live/prod/a s3://prod/a config/prod/a.tfvars",
				"live/dev/b s3://dev/b config/dev/b.tfvars", "live/prod/b s3://prod/b config/prod/b.tfvars"},
		},
		"backend files kept with a sibling, and a root in one environment": {
			files: inEach(fixture.Files{"s/a/main.tf": keyed("a"), "s/a/tfvars/backends/ENV.tfvars": bucketOfEnv,
				"s/b/main.tf": keyed("b"), "s/b/prod.tfvars": setsEnv, "s/c/main.tf": literal("c")}),
			labels: []string{"s/a", "s/b"},
			runs: []string{"live/dev/a s3://dev/a", "live/prod/a s3://prod/a", "live/prod/b s3://prod/b s/b/prod.tfvars",
				"s/c s3://all/c"},
		},
		"the repository is the root": {
			files:  inEach(fixture.Files{"main.tf": keyed("a"), "envs/ENV.s3.tfbackend": bucketOfEnv, "envs/ENV.tfvars": setsEnv}),
			labels: []string{"."},
			runs:   []string{"live/dev s3://dev/a envs/dev.tfvars", "live/prod s3://prod/a envs/prod.tfvars"},
		},
		"var files and one backend": {
			files:  inEach(fixture.Files{"a/main.tf": literal("a"), "a/ENV.tfvars": setsEnv}),
			labels: []string{"a"},
			runs:   []string{"live/dev/a s3://all/env:/dev/a a/dev.tfvars", "live/prod/a s3://all/env:/prod/a a/prod.tfvars"},
		},
		"local workspaces": {
			files: fixture.Files{"a/main.tf": "", "a/terraform.tfstate": "{}",
				"a/terraform.tfstate.d/blue/terraform.tfstate": "{}"},
			labels: []string{"a"},
			runs: []string{"live/blue/a local:a/terraform.tfstate.d/blue/terraform.tfstate",
				"live/default/a local:a/terraform.tfstate"},
		},
		"a map by workspace, a producer that is silent, and a root inside": {
			files: fixture.Files{"t/vpc/main.tf": literal("vpc"), "t/app/dns/main.tf": literal("dns"),
				"t/app/main.tf": literal("app") + readsSize + "data \"terraform_remote_state\" \"vpc\" {\nbackend = \"s3\"\n" +
					"workspace = local.env\nconfig = { bucket = \"all\", key = \"vpc\" }\n}"},
			labels: []string{"t/*"},
			runs: []string{"live/dev/app s3://all/env:/dev/app", "live/prod/app s3://all/env:/prod/app",
				"t/app/dns s3://all/dns", "live/dev/vpc s3://all/env:/dev/vpc", "live/prod/vpc s3://all/env:/prod/vpc"},
		},
		"two roots of one name, and a glob that must leave one out": {
			files: inEach(fixture.Files{"x/a/main.tf": keyed("x"), "y, z/a/main.tf": keyed("y"), "x/b/main.tf": literal("b"),
				"backend-ENV.conf": bucketOfEnv}),
			labels: []string{`{x/a,y\\, z/a}`},
			runs: []string{"live/dev/x/a s3://dev/x", "live/prod/x/a s3://prod/x", "x/b s3://all/b",
				"live/dev/y, z/a s3://dev/y", "live/prod/y, z/a s3://prod/y"},
		},
		"a block that lacks var files and directories": {
			files:  inEach(fixture.Files{"a/main.tf": keyed("a"), "a/ENV.tfvars": setsEnv}),
			config: "adopt \"*\" {\nenvironments = [\"dev\", \"prod\"]\nbackend_config = [\"bucket=${env}\"]\n}",
			labels: []string{"a"},
			runs:   []string{"live/dev/a s3://dev/a a/dev.tfvars", "live/prod/a s3://prod/a a/prod.tfvars"},
		},
		"a block with an environment that a root lacks": {
			files: fixture.Files{"a/main.tf": keyed("a"), "a/prod.tfvars": setsEnv},
			config: "adopt \"*\" {\nenvironments = [\"dev\", \"prod\"]\ninto = \"u/${env}\"\n" +
				"backend_config = [\"bucket=${env}\"]\nvar_files = [\"${root}/${env}.tfvars\"]\n}",
			labels: []string{"a"},
			runs:   []string{"u/prod s3://prod/a a/prod.tfvars"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, _ := explain(t, c.files, c.config)
			blocks := proposed(before)
			for _, label := range c.labels {
				if !strings.Contains(blocks, `adopt "`+label+`" {`) || strings.Count(blocks, "adopt ") != len(c.labels) {
					t.Errorf("want blocks for %q, got:\n%s\n%s", c.labels, blocks, runsOf(before))
				}
			}
			after, problems := explain(t, c.files, c.config+"\n"+blocks)
			if got, want := runsOf(after), strings.Join(c.runs, "\n"); got != want || len(problems) > 0 {
				t.Errorf("%s\ngives:\n%s\nwant:\n%s\n%v", blocks, got, want, problems)
			}
		})
	}
}

func TestWhatIsMeantForOthersLeavesARootAlone(t *testing.T) {
	all, _ := explain(t, inEach(fixture.Files{
		"a/main.tf":            strings.Replace(literal("a"), `"env" {}`, `"env" { default = "x" }`, 1),
		"a/terraform.tfvars":   setsEnv,
		"a/x.auto.tfvars":      setsEnv,
		"a/prod.tfvars.sample": setsEnv,
		"a/tests/one.tfvars":   setsEnv,
		"a/other.tfvars":       "undeclared = 1",
		"a/policy.hcl":         `path "secret/*" {}`,
		"vars/ENV.tfvars":      setsEnv,
		"backends/ENV.hcl":     bucketOfEnv,
	}), "")
	if got := runsOf(all); got != "a s3://all/a" {
		t.Error(got)
	}
}

func TestRootsThatAreLeftSayWhy(t *testing.T) {
	const both = "environments = [\"dev\", \"prod\"]\n"
	files := fixture.Files{
		"a/main.tf": literal("a"), "b/main.tf": literal("b"), "locked.hcl": "\x00GITCRYPT\x00abc",
		"common.tfvars.example": "x = 1", "held/terraform.tfvars": "x = 1",
	}
	for body, want := range map[string]string{
		both:                                "a in dev and a in prod would both be the unit a.",
		both + `into = "u/${env}"`:          "a in dev and a in prod have one state, s3://all/a.",
		`backend_config = ["key=b"]`:        "a and b have one state, s3://all/b.",
		`backend_config = ["bucket="]`:      "nothing sets bucket",
		`backend_config = ["bucket=VALUE"]`: "still has the placeholder VALUE",
		`backend_config = ["none.hcl"]`:     "names none.hcl, and there is no such file",
		`backend_config = ["locked.hcl"]`:   "backend file cannot be read",
		`var_files = ["common.tfvars"]`:     "Copy it from common.tfvars.example",
		`var_files = ["../x.tfvars"]`:       "outside the repository",
		`var_files = "x.tfvars"`:            "must be a list of strings",
		`workspace = "WORKSPACE"`:           "still has the placeholder WORKSPACE",
		`workspace = "a/b"`:                 "cannot be the name of a workspace",
		`workspace = env`:                   "env has no value",
		`workspace = timestamp()`:           "Use only functions",
		`into = "/tmp/a"`:                   "outside the repository",
		`into = ".units/a"`:                 "hidden directory",
		`into = "locked.hcl/a"`:             "locked.hcl is a file or a link",
		`into = "b"`:                        "copy b/main.tf over",
		`into = "held"`:                     "copy held/terraform.tfvars over",
		`vars = ["a"]`:                      "must be an object",
		`environments = ["dev", "dev"]`:     `lists "dev" twice`,
	} {
		all, _ := explain(t, files, "adopt \"a\" {\n"+body+"\n}")
		if left := all[0].Unexplained; left == nil || !strings.Contains(runsOf(all[:1]), want) || left.Range.Filename == "" {
			t.Errorf("%s\nwant %q, got %s", body, want, runsOf(all))
		}
	}
}

func TestALaterBlockWinsForEachAttribute(t *testing.T) {
	all, problems := explain(t, inEach(fixture.Files{"s/a/main.tf": keyed("a"), "s/a/ENV.tfvars": setsEnv}), `
adopt "s/a" { workspace = "lost" }
adopt "stack/*" {}
adopt "s" {
  environments   = ["dev", "prod"]
  backend_config = ["bucket=${upper(env)}"]
  var_files      = ["${root}/${env}.tfvars"]
  workspace      = "default"
  vars           = { name = name, zones = [env], unset = null }
}
adopt "s/a" { environments = ["prod"] }
`)
	if got := runsOf(all); got != "s/a s3://PROD/a s/a/prod.tfvars" {
		t.Fatal(got)
	}
	if got := fmt.Sprint(all[0].Runs[0].Environment()); got != `map[TF_VAR_name:a TF_VAR_zones:["prod"]]` {
		t.Error(got)
	}
	var told []string
	for _, problem := range problems {
		told = append(told, fmt.Sprint(problem.Line, " ", problem.Summary))
	}
	want := []string{"2 The adopt block has no effect", "3 The adopt block matches no root", "11 An environment is not listed"}
	if !slices.Equal(told, want) {
		t.Errorf("got %q", told)
	}
}
