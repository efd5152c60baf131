package adopt_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/adopt"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

const app = "top/envs/app"

func backendAt(key string) string {
	return fmt.Sprintf("terraform {\n  backend \"s3\" {\n    bucket = \"states\"\n    key = %q\n  }\n}\n", key)
}

// storing is a resource whose plan shows any change of a value.
func storing(value string) string {
	return "resource \"terraform_data\" \"it\" {\n  input = " + value + "\n}\n"
}

func archiving(lines string) string {
	return "data \"archive_file\" \"it\" {\n" + lines + "\n}\n"
}

func calling(source string, lines ...string) string {
	return fmt.Sprintf("module \"it\" {\n  source = %q\n%s\n}\n", source, strings.Join(lines, "\n"))
}

// withApp adds a root with some code to the files.
func withApp(code string, files fixture.Files) fixture.Files {
	all := fixture.Files{app + "/backend.tf": backendAt("app"), app + "/main.tf": code}
	for name, text := range files {
		all[name] = text
	}
	return all
}

// plan adopts, and requires that a second run changes nothing and leaves the same roots.
func plan(t *testing.T, files fixture.Files, options adopt.Options) adopt.Result {
	t.Helper()
	checkout, err := tree.Open(fixture.Plain(t, files).Dir)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := config.Parse(config.FileName, []byte(files[config.FileName]))
	if err != nil {
		t.Fatal(err)
	}
	result, err := adopt.Plan(graph.Load(checkout, graph.Options{Config: settings}), options)
	if err != nil {
		t.Fatal(err)
	}
	again, err := adopt.Plan(result.After, options)
	if err != nil || !again.Plan.Empty() || len(again.Left) != len(result.Left) {
		t.Fatalf("a second run gives %v, %+v and leaves %+v, after %+v", err, again.Units, again.Left, result.Left)
	}
	return result
}

func TestTheCopyIsTheSmallestThatServes(t *testing.T) {
	t.Parallel()
	const module = "top/modules/a/main.tf"
	for name, test := range map[string]struct {
		code    string
		files   fixture.Files
		top     string
		include []string
	}{
		"nothing outside": {code: storing(`file("a.txt")`), top: app},
		"a call's call": {
			code:  calling("../lib"),
			files: fixture.Files{"top/envs/lib/main.tf": calling("../../modules/a"), module: ""},
			top:   "top",
		},
		"a call that is switched off": {
			code:  calling("../lib", "count = 0"),
			files: fixture.Files{"top/envs/lib/main.tf": storing(`file("${path.module}/../../a.txt")`)},
			top:   "top",
		},
		"a way that climbs and comes back": {code: storing(`file("../../envs/app/a.txt")`), top: "top"},
		"a path from a var file": {
			code:  "variable \"bundle\" {}\n" + storing("var.bundle"),
			files: fixture.Files{app + "/terraform.tfvars": `bundle = "../../app.zip"`, "top/app.zip": "zip"},
			top:   "top",
		},
		"a provider's path that a build will make": {
			code: "resource \"aws_lambda_function\" \"it\" {\n  filename = \"../build/app.zip\"\n}\n",
			top:  "top/envs",
		},
		"a script in a command": {
			code:  storing(`"sh ../../run.sh --now"`),
			files: fixture.Files{"top/run.sh": "true"},
			top:   "top",
		},
		"prose, and text that is no path": {
			code: "variable \"a\" {\n  description = \"See ../../README.md\"\n}\n" +
				storing(`replace("a/../b", "..", ".")`),
			files: fixture.Files{"top/README.md": "Hello"},
			top:   app,
		},
		"format":          {code: storing(`format("%s/../a.txt", path.module)`), top: "top/envs"},
		"the home folder": {code: storing(`[file("~/.ssh/id.pub"), file("/etc/hosts")]`), top: app},
		"a link": {
			files: fixture.Files{app + "/common.tf": "-> ../../common.tf", "top/common.tf": ""},
			top:   "top",
		},
		"its own name": {code: storing("basename(path.cwd)"), top: "top/envs"},
		"a name that a pattern finds anywhere in the path": {
			code: storing(`can(regex("envs", path.cwd))`),
			top:  app,
		},
		"path.cwd in a command and a provider": {
			code: "provider \"kubernetes\" {\n  config_path = \"${path.cwd}/../kubeconfig\"\n}\n" +
				"resource \"null_resource\" \"it\" {\n  provisioner \"local-exec\" {\n    command = path.cwd\n  }\n}\n",
			top: "top/envs",
		},
		"a backend's key file": {
			files: fixture.Files{
				app + "/backend.tf": "terraform {\n  backend \"gcs\" {\n    bucket = \"states\"\n" +
					"    credentials = \"../.key.json\"\n  }\n}\n",
				"top/envs/.key.json": "{}",
			},
			top:     "top/envs",
			include: []string{".key.json"},
		},
		"a hidden var file": {
			files:   fixture.Files{app + "/.local.auto.tfvars": "a = 1"},
			top:     app,
			include: []string{".local.auto.tfvars"},
		},
		"a hidden module": {
			code:    calling("../.lib"),
			files:   fixture.Files{"top/envs/.lib/main.tf": ""},
			top:     "top/envs",
			include: []string{".lib"},
		},
		"a name that is not known": {
			code:    storing(`file("conf/${random_pet.it.id}.txt")`),
			files:   fixture.Files{app + "/conf/.a.txt": "a", app + "/conf/.b.md": "b"},
			top:     app,
			include: []string{"conf/.a.txt"},
		},
		"each turn of a dynamic block": {
			code: "resource \"a_b\" \"it\" {\n  dynamic \"rule\" {\n    for_each = [\".a\", \"../b\"]\n" +
				"    content {\n      text = file(rule.value)\n    }\n  }\n}\n",
			top:     "top/envs",
			include: []string{".a"},
		},
		"what Terraform makes anew": {code: storing(`fileexists(".terraform/environment")`), top: app},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := plan(t, withApp(test.code, test.files), adopt.Options{})
			if len(result.Units) != 1 {
				t.Fatalf("adopted %+v, and left %+v", result.Units, result.Left)
			}
			got := workcopy.Of(result.After.Tree, result.After.Unit(app))
			if got.Top != test.top || !slices.Equal(got.Include, test.include) {
				t.Errorf("copies %s with %q, want %s with %q", got.Top, got.Include, test.top, test.include)
			}
		})
	}
}

func TestWhatCannotBeRepairedIsLeft(t *testing.T) {
	t.Parallel()
	const cloud = "terraform {\n  cloud {\n    organization = \"acme\"\n    workspaces { name = \"app\" }\n  }\n}\n"
	source := fixture.Files{app + "/src/index.js": "1"}
	for name, test := range map[string]struct {
		code  string
		files fixture.Files
		// want is the reason and the place.
		want string
	}{
		"path.cwd through a module": {
			code: calling("./lib", "dir = local.here") + "locals {\n  here = path.cwd\n}\n",
			files: fixture.Files{
				app + "/lib/main.tf": storing("var.dir") + "variable \"dir\" {}\n",
			},
			want: "own-directory main.tf:2",
		},
		"path.cwd in default tags": {
			code: "provider \"aws\" {\n  default_tags {\n    tags = { dir = path.cwd }\n  }\n}\n",
			want: "own-directory main.tf:3",
		},
		"the name of the checkout": {
			code: storing(`basename(abspath("../../.."))`),
			want: "own-directory main.tf:2",
		},
		"a call that climbs out of a link": {
			code: calling("./lib"),
			files: fixture.Files{
				app + "/lib":    "-> ../../lib",
				"top/lib/a.tf":  calling("../base"),
				"top/base/b.tf": "",
			},
			want: "own-directory a.tf:1",
		},
		"a call outside the repository": {code: calling("../../../../modules/a"), want: "outside-repository main.tf:1"},
		"a loop of links":               {files: fixture.Files{app + "/up": "-> .."}, want: "broken-link up:0"},
		"a fileset of all the root":     {code: storing(`fileset(path.module, "*")`), want: "lists-files main.tf:2"},
		"an archive of the root":        {code: archiving(`source_dir = path.module`), want: "lists-files main.tf:2"},
		"an archive that is a resource": {
			code:  strings.Replace(archiving(`source_dir = "src"`), "data", "resource", 1),
			files: source,
			want:  "lists-files main.tf:2",
		},
		"an archive whose provider has no globs": {
			code: archiving(`source_dir = "src"`),
			files: fixture.Files{
				app + "/.terraform.lock.hcl": "provider \"registry.terraform.io/hashicorp/archive\" {\n" +
					"  version = \"2.4.2\"\n}\n",
			},
			want: "lists-files main.tf:2",
		},
		"an archive that holds its own repair": {
			code:  calling("./lib"),
			files: fixture.Files{app + "/lib/lib.tf": archiving(`source_dir = path.module`)},
			want:  "would-change lib.tf:2",
		},
		"an archive in JSON": {
			files: fixture.Files{app + "/zip.tf.json": `{"data": {"archive_file": {"it": {"source_dir": "src"}}}}`},
			want:  "lists-files zip.tf.json:1",
		},
		"an archive that an existing unit has applied": {
			code: calling("../lib"),
			files: fixture.Files{
				"top/envs/lib/lib.tf":     archiving(`source_dir = "${path.module}/src"`),
				"live/lib/terragrunt.hcl": "terraform {\n  source = \"../../top/envs/lib\"\n}\n",
			},
			want: "lists-files lib.tf:2",
		},
		"a directory for another repository's module to pack": {
			code:  calling("terraform-aws-modules/lambda/aws", `source_path = "src"`),
			files: source,
			want:  "lists-files main.tf:3",
		},
		"another root that would list its unit": {
			files: fixture.Files{"top/audit/main.tf": backendAt("audit") + storing(`fileset("../envs", "**/*.hcl")`)},
			want:  "would-change main.tf:8",
		},
		"remote runs": {files: fixture.Files{app + "/backend.tf": cloud}, want: "remote-runs backend.tf:2"},
		"a required_version of 0.11": {
			code: "terraform {\n  required_version = \"~> 0.11.7\"\n}\n",
			want: "legacy-syntax main.tf:2",
		},
		"0.11 that does not parse": {
			code: "variable \"a\" {\n  type = \"map\"\n  default {\n    \"a-b\" = 1\n  }\n}\n",
			want: "legacy-syntax main.tf:2",
		},
		"a broken module": {
			code:  calling("./lib"),
			files: fixture.Files{app + "/lib/lib.tf": "locals {\n  a = \n}\n"},
			want:  "parse-error lib.tf:2",
		},
		"a copy of another root": {
			files: fixture.Files{"top/old/main.tf": backendAt("app")},
			want:  "shared-state backend.tf:2",
		},
		"the file of a stack": {
			files: fixture.Files{app + "/terragrunt.stack.hcl": ""},
			want:  "cannot-write terragrunt.stack.hcl:0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := withApp(test.code, test.files)
			files["other/main.tf"] = backendAt("other")
			result := plan(t, files, adopt.Options{})
			i := slices.IndexFunc(result.Left, func(left adopt.Left) bool { return left.Root == app })
			if i < 0 || result.After.Unit(app) != nil || result.After.Unit("other") == nil {
				t.Fatalf("adopted %+v, and left %+v", result.Units, result.Left)
			}
			left := result.Left[i]
			if got := fmt.Sprintf("%s %s:%d", left.Reason, path.Base(left.File), left.Line); got != test.want {
				t.Errorf("got %s, want %s: %s", got, test.want, left.Detail)
			}
		})
	}
}

func TestOnlyRootsAreAdopted(t *testing.T) {
	t.Parallel()
	const partial = "terraform {\n  backend \"s3\" {}\n}\n"
	files := fixture.Files{
		"main.tf":                         backendAt("top"),
		"envs/test/app/main.tf":           backendAt("test") + calling("../../../modules/a"),
		"envs/called/main.tf":             backendAt("called"),
		"envs/called/examples/a/main.tf":  backendAt("example") + calling("../.."),
		"envs/migrated/main.tf":           backendAt("migrated"),
		"envs/migrated/terraform.tfstate": "",
		"modules/a/main.tf":               partial,
		"modules/a/test/main.tf":          backendAt("module-test"),
		"modules/unused/main.tf":          partial,
		"modules/deployed/main.tf":        backendAt("deployed"),
		"tests/main.tf":                   backendAt("tests"),
		"scratch/main.tf":                 "provider \"aws\" {}\n",
		"skipped/main.tf":                 backendAt("skipped"),
		config.FileName:                   `exclude = ["skipped"]`,
	}
	for name, test := range map[string]struct {
		options adopt.Options
		want    []string
	}{
		"all":          {want: []string{".", "envs/called", "envs/migrated", "envs/test/app", "modules/deployed"}},
		"a directory":  {adopt.Options{Dir: "envs/test"}, []string{"envs/test/app"}},
		"a glob in it": {adopt.Options{Dir: "envs", Only: []string{"mi*"}}, []string{"envs/migrated"}},
		"by name":      {adopt.Options{Only: []string{"scratch", "tests"}}, []string{"scratch", "tests"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := plan(t, files, test.options)
			var got []string
			for _, u := range result.Units {
				got = append(got, u.Dir)
			}
			if !slices.Equal(got, test.want) || len(result.Left) > 0 {
				t.Errorf("adopted %q, want %q; left %+v", got, test.want, result.Left)
			}
		})
	}
}

func TestTheEngineStays(t *testing.T) {
	t.Parallel()
	lock := func(host string) string { return "provider \"" + host + "/hashicorp/aws\" {}\n" }
	requires := func(constraint string) string {
		return "terraform {\n  required_version = \"" + constraint + "\"\n}\n"
	}
	for name, test := range map[string]struct {
		files fixture.Files
		want  string
	}{
		"no sign": {fixture.Files{app + "/main.tf": requires(">= 1.0, < 2.0")}, ""},
		"the lock file wins": {
			fixture.Files{app + "/.terraform.lock.hcl": lock("registry.opentofu.org"), ".terraform-version": "1.9.0"},
			"tofu",
		},
		"the nearest manager": {
			fixture.Files{".terraform-version": "1.9.0", "top/.tool-versions": "nodejs 22\nopentofu 1.8.0\n"},
			"tofu",
		},
		"a .tofu file":              {fixture.Files{app + "/extra.tofu": ""}, "tofu"},
		"a version before OpenTofu": {fixture.Files{app + "/main.tf": requires("~> 1.5.0")}, "terraform"},
		"the other roots": {
			fixture.Files{"b/main.tf": backendAt("b"), "b/.terraform.lock.hcl": lock("registry.terraform.io")},
			"terraform",
		},
		"other roots that differ": {
			fixture.Files{
				"b/main.tf": backendAt("b"), "b/.terraform.lock.hcl": lock("registry.terraform.io"),
				"c/main.tofu": backendAt("c"),
			},
			"",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := plan(t, withApp("", test.files), adopt.Options{Dir: "top"})
			if len(result.Units) != 1 || result.Units[0].Engine != test.want {
				t.Errorf("got %+v, want the engine %q", result.Units, test.want)
			}
		})
	}
}

func TestTerragruntFindsCodeInTofuFiles(t *testing.T) {
	t.Parallel()
	const local = "terraform {\n  backend \"local\" {}\n}\n"
	result := plan(t, fixture.Files{"remote/main.tofu": backendAt("a"), "local/main.tofu": local}, adopt.Options{})
	for dir, want := range map[string]string{"remote": "placeholder.tf", "local": "backend_override.tf"} {
		u := result.After.Unit(dir)
		if u == nil {
			t.Fatalf("left %+v", result.Left)
		}
		// With no source, Terragrunt 0.67 would write the file into the checkout.
		if got := workcopy.Of(result.After.Tree, u).Added; !slices.Contains(got, want) || u.Source.Text == "" {
			t.Errorf("%s has the source %q and adds %q, want %s", dir, u.Source.Text, got, want)
		}
	}
}

func TestCachesAreIgnoredOnce(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ file, text, want string }{
		"no file":         {"README.md", "", ".terragrunt-cache/\n"},
		"no last newline": {".gitignore", "a\r\nb", "a\r\nb\r\n.terragrunt-cache/\r\n"},
		"by a glob":       {".gitignore", "**/.terragrunt-cache/*\n", "**/.terragrunt-cache/*\n"},
		"by a prefix":     {".gitignore", ".terra*\n", ".terra*\n"},
		"further down":    {"top/.gitignore", ".terragrunt-cache\n", ""},
		"at the top only": {".gitignore", "/.terragrunt-cache\n", "/.terragrunt-cache\n.terragrunt-cache/\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := plan(t, withApp("", fixture.Files{test.file: test.text}), adopt.Options{})
			if got, _ := result.After.Tree.Read(".gitignore"); string(got) != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAnArchiveKeepsItsExcludes(t *testing.T) {
	t.Parallel()
	for excludes, want := range map[string]string{
		`[]`:                        `["**/.terragrunt-*"]`,
		`["a", "b"]`:                `["**/.terragrunt-*", "a", "b"]`,
		`["a", "**/.terragrunt-*"]`: `["a", "**/.terragrunt-*"]`,
		`fileset("src", "test/*")`:  `setunion(coalesce(fileset("src", "test/*"), []), ["**/.terragrunt-*"])`,
	} {
		t.Run(excludes, func(t *testing.T) {
			t.Parallel()
			result := plan(t, withApp(archiving("source_dir = \"src\"\nexcludes = "+excludes), nil), adopt.Options{})
			if got, _ := result.After.Tree.Read(app + "/main.tf"); !strings.Contains(string(got), "= "+want+"\n") {
				t.Errorf("got %s, want %s; left %+v", got, want, result.Left)
			}
		})
	}
}
