package verify

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func TestMain(m *testing.M) {
	fixture.Isolate()
	os.Exit(m.Run())
}

func unitFile(module, more string) string {
	return fmt.Sprintf("include { path = find_in_parent_folders(\"root.hcl\") }\nterraform { source = \"${get_repo_root()}/modules//%s\" }\n%s\n", module, more)
}

const rootFile = `remote_state {
  backend = "s3"
  config  = { bucket = "b", key = path_relative_to_include() }
}`

const pinnedRoot = `remote_state {
  backend = "s3"
  config  = { bucket = "b", key = lookup(local.pinned_state, path_relative_to_include(), path_relative_to_include()) }
}

locals {
  # tfrewire pins, version 1
  pinned_state = { "vpc" = "network" }
}`

// chosen lists the units that a change to the work tree affects, as "now", "was>now", "+now" or "-was".
func chosen(t *testing.T, repo *fixture.Repo, shard Shard) string {
	t.Helper()
	checkout, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	v := &verifier{Options: Options{Shard: shard, Options: scratch.Options{Checkout: checkout, Graph: graph.Load(checkout.Tree, graph.Options{})}}}
	if v.change, err = readChange(t.Context(), v.Options.Options, git.Base{Commit: "main"}, filepath.Join(t.TempDir(), "base")); err != nil {
		t.Fatal(err)
	}
	var names []string
	pairs, err := v.choose(&Report{})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range pairs {
		u := p.describe()
		if u.MovedFrom != "" {
			u.MovedFrom += ">"
		}
		names = append(names, map[Status]string{Added: "+", Removed: "-"}[u.Status]+u.MovedFrom+u.Unit)
	}
	return strings.ReplaceAll(strings.Join(names, " "), "live/", "")
}

var estate = fixture.Files{
	".gitignore":                 "*.secret\n",
	"live/root.hcl":              rootFile,
	"live/sizes.yaml":            "size: 1",
	"live/vpc/terragrunt.hcl":    unitFile("vpc", ""),
	"live/app/terragrunt.hcl":    unitFile("app", `inputs = yamldecode(file("../sizes.yaml"))`),
	"live/web/terragrunt.hcl":    unitFile("web", `dependency "vpc" { config_path = "../vpc" }`),
	"live/dns/terragrunt.hcl":    unitFile("dns", `inputs = read_terragrunt_config("../optional.hcl", { inputs = {} }).inputs`),
	"live/pinned/terragrunt.hcl": `terraform { source = "git::https://git.invalid/m.git//a?ref=v1" }`,
	"modules/vpc/main.tf":        "",
	"modules/app/main.tf":        `module "a" { source = "../shared/a" }`,
	"modules/shared/a/main.tf":   `module "b" { source = "../b" }`,
	"modules/shared/b/main.tf":   "",
	"modules/web/main.tf":        "",
	"modules/web/versions.tf":    "-> ../../common/versions.tf",
	"modules/dns":                "-> dns-v1",
	"modules/dns-v1/main.tf":     "",
	"modules/dns-v2/main.tf":     "",
	"common/versions.tf":         "",
}

func TestWhichUnitsAChangeAffects(t *testing.T) {
	for name, c := range map[string]struct {
		base, change fixture.Files
		want         string
	}{
		"nothing":                       {},
		"the same bytes written again":  {change: fixture.Files{"live/root.hcl": rootFile}},
		"prose, the config and state":   {change: fixture.Files{"README.md": "x", ".tfrewire.hcl": "", "tfrewire.types.json": "{}", ".state/a.tfstate": "{}"}},
		"an ignored file":               {change: fixture.Files{"live/app/a.secret": "x"}},
		"a module that nothing runs":    {change: fixture.Files{"modules/dns-v2/main.tf": "#"}},
		"an include":                    {change: fixture.Files{"live/root.hcl": rootFile + "\n"}, want: "app dns vpc web"},
		"a pin of another unit":         {change: fixture.Files{"live/root.hcl": pinnedRoot}, want: "vpc web"},
		"a pin and more":                {change: fixture.Files{"live/root.hcl": pinnedRoot + "\ndownload_dir = \"x\""}, want: "app dns vpc web"},
		"a nearer include":              {base: fixture.Files{"live/a/b/terragrunt.hcl": unitFile("vpc", "")}, change: fixture.Files{"live/a/root.hcl": rootFile}, want: "a/b"},
		"a file that is read":           {change: fixture.Files{"live/sizes.yaml": "size: 2"}, want: "app"},
		"a file that was absent":        {change: fixture.Files{"live/optional.hcl": "inputs = {}"}, want: "dns"},
		"a new var file":                {change: fixture.Files{"live/app/a.auto.tfvars": "a = 1"}, want: "app"},
		"a module two calls down":       {change: fixture.Files{"modules/shared/b/new.tf": ""}, want: "app"},
		"a module's template":           {change: fixture.Files{"modules/shared/b/files/a.tpl": "x"}, want: "app"},
		"a producer's module":           {change: fixture.Files{"modules/vpc/main.tf": "#"}, want: "vpc"},
		"a producer's configuration":    {change: fixture.Files{"live/vpc/terragrunt.hcl": unitFile("vpc", "#")}, want: "vpc web"},
		"the target of a linked file":   {change: fixture.Files{"common/versions.tf": "#"}, want: "web"},
		"a file in a linked directory":  {change: fixture.Files{"modules/dns-v1/main.tf": "#"}, want: "dns"},
		"a link that leads elsewhere":   {change: fixture.Files{"modules/dns": "-> dns-v2"}, want: "dns"},
		"a pinned ref":                  {change: fixture.Files{"live/pinned/terragrunt.hcl": `terraform { source = "git::https://git.invalid/m.git//a?ref=v2" }`}, want: "pinned"},
		"a file that no code names":     {change: fixture.Files{".terraform-version": "1.9.0"}, want: "app dns pinned vpc web"},
		"data, for a module that reads": {base: fixture.Files{"modules/vpc/main.tf": `locals { a = file("${path.module}/../../live/sizes.yaml") }`}, change: fixture.Files{"live/sizes.yaml": "size: 2"}, want: "app vpc"},
		"data, for a unit with scripts": {base: fixture.Files{"live/dns/terragrunt.hcl": unitFile("dns", `inputs = { a = run_cmd("x") }`)}, change: fixture.Files{"live/sizes.yaml": "size: 2"}, want: "app dns"},
		"code, for an unknown source":   {base: fixture.Files{"live/dns/terragrunt.hcl": unitFile(`${get_env("M")}`, "")}, change: fixture.Files{"modules/dns-v2/main.tf": "#"}, want: "dns"},
		"code, for a broken unit":       {base: fixture.Files{"live/dns/terragrunt.hcl": "{"}, change: fixture.Files{"modules/dns-v2/main.tf": "#"}, want: "dns"},
		"a producer's backend": {
			base:   fixture.Files{"live/vpc/terragrunt.hcl": `terraform { source = "../../modules/vpc" }`},
			change: fixture.Files{"modules/vpc/main.tf": "terraform {\n backend \"local\" { path = \"/x\" }\n}"}, want: "vpc web",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := maps.Clone(estate)
			maps.Copy(files, c.base)
			repo := fixture.New(t, files)
			repo.WriteAll(c.change)
			if got := chosen(t, repo, Shard{}); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestShardsDivideTheAffectedUnits(t *testing.T) {
	repo := fixture.New(t, estate)
	repo.WriteAll(fixture.Files{".terraform-version": "1.9.0"})
	for i, want := range []string{"app vpc", "dns web", "pinned"} {
		if got := chosen(t, repo, Shard{i + 1, 3}); got != want {
			t.Errorf("shard %d is %q, want %q", i+1, got, want)
		}
	}
	for _, text := range []string{"0/2", "3/2", "1", "1/", "a/b", "1/0", "-1/2"} {
		if _, ok := ParseShard(text); ok {
			t.Errorf("%q passes for a shard", text)
		}
	}
}

func TestAMovedUnitIsPairedOnlyWhereThatIsClear(t *testing.T) {
	vpc, other := unitFile("vpc", ""), unitFile("app", "")
	pinnedTo := func(key string) string {
		return unitFile("vpc", strings.Replace(rootFile, "path_relative_to_include()", key, 1))
	}
	for name, c := range map[string]struct {
		before, after map[string]string
		want          string
	}{
		"into a region, with twins": {map[string]string{"a/vpc": vpc, "b/vpc": vpc}, map[string]string{"a/eu/vpc": vpc, "b/eu/vpc": vpc}, "a/vpc>a/eu/vpc b/vpc>b/eu/vpc"},
		"nested, with one name":     {map[string]string{"a/x": vpc, "a/iam/x": vpc}, map[string]string{"a/eu/x": vpc, "a/_global/iam/x": vpc}, "a/iam/x>a/_global/iam/x a/x>a/eu/x"},
		"out of a region":           {map[string]string{"a/eu/vpc": vpc}, map[string]string{"a/vpc": other}, "a/eu/vpc>a/vpc"},
		"by the pinned key":         {map[string]string{"a/x": vpc, "a/y": vpc}, map[string]string{"b/p": pinnedTo(`"a/y"`), "b/q": pinnedTo(`"a/x"`)}, "a/y>b/p a/x>b/q"},
		"by name and module":        {map[string]string{"a/x": vpc, "a/y": vpc}, map[string]string{"b/x": vpc + "#", "b/y": vpc + "#"}, "a/x>b/x a/y>b/y"},
		"renamed":                   {map[string]string{"a/x": vpc}, map[string]string{"a/y": vpc}, "a/x>a/y"},
		"split in two":              {map[string]string{"a/x": vpc}, map[string]string{"a/eu/x": vpc, "a/us/x": vpc}, "+a/eu/x +a/us/x -a/x"},
		"unrelated":                 {map[string]string{"a/x": vpc}, map[string]string{"a/y": other}, "-a/x +a/y"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			placed := func(units map[string]string) fixture.Files {
				files := fixture.Files{"live/root.hcl": rootFile, "modules/vpc/main.tf": "", "modules/app/main.tf": ""}
				for dir, text := range units {
					files["live/"+dir+"/terragrunt.hcl"] = text
				}
				return files
			}
			repo := fixture.New(t, placed(c.before))
			repo.Git("rm", "-qr", "live")
			repo.WriteAll(placed(c.after))
			if got := chosen(t, repo, Shard{}); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAChangeInOneEnvironmentLeavesTheOthersAlone(t *testing.T) {
	hooked := "include { path = find_in_parent_folders(\"root.hcl\") }\nterraform {\n source = \"../../../modules//vpc\"\n before_hook \"lint\" {}\n}"
	for name, want := range map[string]string{
		"live/stage/tfrewire.moves.json": "",
		"atlantis.yaml":                  "",
		"live/stage/eu/region.hcl":       "stage/hooked",
		"live/stage/root.hcl":            "prod/peer stage/hooked stage/vpc",
		"live/stage/.terraform-version":  "prod/hooked prod/peer stage/hooked stage/vpc",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := fixture.Files{"modules/vpc/main.tf": ""}
			for _, env := range []string{"live/stage/", "live/prod/"} {
				files[env+"root.hcl"] = rootFile
				files[env+"vpc/terragrunt.hcl"] = unitFile("vpc", "")
				files[env+"hooked/terragrunt.hcl"] = hooked
			}
			files["live/prod/peer/terragrunt.hcl"] = unitFile("vpc", `dependency "a" { config_path = "../../stage/vpc" }`)
			repo := fixture.New(t, files)
			text := rootFile + "\n"
			if isRecord(name) {
				text = `{"version": 1, "units": {}}`
			}
			repo.WriteAll(fixture.Files{name: text})
			if got := chosen(t, repo, Shard{}); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestTheRecordPairsUnitsThatLookAlike(t *testing.T) {
	// A layout lists its units, as "dir", as "dir<from" or as "dir<from<via".
	for name, c := range map[string]struct{ before, after, want string }{
		"renamed twins":             {"a b", "c<b d<a", "b>c a>d"},
		"swapped":                   {"a b", "a<b b<a", "b>a a>b"},
		"into a vacated directory":  {"a c", "a<c b<a", "c>a a>b"},
		"a new unit in the old one": {"a", "a b<a", "+a a>b"},
		"a chain":                   {"a b", "e<b<d f<a<c", "b>e a>f"},
		"a chain through the base":  {"c<a d<b", "e<b<d f<a<c", "d>e c>f"},
		"a chain past a new unit":   {"a b<a", "a c<a<b", "b>c"},
		"after the state has moved": {"c<a d<b", "e<d f<c", "d>e c>f"},
		"back again":                {"c<a d<b", "a b", "c>a d>b"},
		"an earlier move":           {"b<a c", "b<a d<c", "c>d"},
		"a deleted entry":           {"b<a c", "b d<c", "c>d"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			placed := func(layout string) fixture.Files {
				files := fixture.Files{"live/root.hcl": rootFile, "modules/vpc/main.tf": ""}
				var entries []string
				for _, word := range strings.Fields(layout) {
					dir, from, moved := strings.Cut(word, "<")
					files["live/"+dir+"/terragrunt.hcl"] = unitFile("vpc", "")
					if moved {
						former := strings.Split(from, "<")
						entries = append(entries, fmt.Sprintf(`%q: {"from": %q, "via": %q}`, dir, former[0], former[1:]))
					}
				}
				files["live/tfrewire.moves.json"] = `{"version": 2, "units": {` + strings.Join(entries, ",") + `}}`
				return files
			}
			repo := fixture.New(t, placed(c.before))
			repo.Git("rm", "-qr", "live")
			repo.WriteAll(placed(c.after))
			if got := chosen(t, repo, Shard{}); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
