package graph_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func open(t *testing.T, dir string) *tree.Tree {
	t.Helper()
	files, err := tree.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func load(t *testing.T, files fixture.Files) *graph.Graph {
	t.Helper()
	return graph.Load(open(t, fixture.Plain(t, files).Dir), graph.Options{})
}

// facts is all that a graph says, a line for each fact.
type facts []string

func (f *facts) add(parts ...any) { *f = append(*f, fmt.Sprintln(parts...)) }

// factsOf also evaluates what loading leaves until it is asked for, such as hooks.
func factsOf(g *graph.Graph) facts {
	var f facts
	f.add(g.Diagnostics, len(g.Doubts()))
	for _, dir := range slices.Sorted(maps.Keys(g.Modules)) {
		for _, file := range g.Modules[dir].Files {
			f.add(dir, file.Name, file.Path, file.Shadowed, string(file.Src))
		}
		for _, call := range g.Modules[dir].Calls {
			f.add(dir, "calls", call.Name, call.Dir)
		}
	}
	for _, u := range g.Roots {
		f.addRoot(u)
	}
	for _, u := range g.Units {
		for _, config := range u.Configs() {
			f.addBody(u, config, config.File.Body())
		}
	}
	return f
}

func (f *facts) addRoot(u *graph.Unit) {
	f.add(u.Dir, u.Role, u.Environment, u.Stack, u.Stateless, u.ModuleDir(), u.Location.Key, u.Location)
	f.add(u.Dir, u.Broken != nil, u.Problems.Sorted(), len(u.Reads), len(u.Needs), u.CallsGetEnv)
	f.add(u.Dir, u.Vars.Files, eval.Fingerprint(u.Inputs, u.Vars.Rest, u.Backend.Settings))
	for _, name := range slices.Sorted(maps.Keys(u.Vars.Set)) {
		f.add(u.Dir, "sets", name, eval.Fingerprint(u.Vars.Set[name].Value))
	}
	for _, generate := range u.Generates {
		f.add(u.Dir, "generates", generate.Path, generate.Contents.Text)
	}
	for _, edge := range u.Edges() {
		f.add(u.Dir, "follows", edge.To)
	}
	for lookup := range u.Lookups() {
		f.add(u.Dir, lookup.Address(), lookup.Location, lookup.Reach.Converted, outcome(lookup))
	}
}

func (f *facts) addBody(u *graph.Unit, config *unit.Config, body *hclsyntax.Body) {
	for _, attr := range syntax.Attributes(body) {
		f.add(u.Dir, config.File.Path, attr.Name, eval.Fingerprint(config.Eval(attr.Expr)))
	}
	for _, block := range body.Blocks {
		f.addBody(u, config, block.Body)
	}
}

// reloaded requires a reload to say what a fresh load does, and gives it with its facts.
func reloaded(t *testing.T, g *graph.Graph, change tree.Change) (*graph.Graph, facts) {
	t.Helper()
	files := g.Tree.With([]tree.Change{change})
	next := g.Reload(files)
	got, want := factsOf(next), factsOf(graph.Load(files, g.Options))
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("after a change to %s, a reload says\n%sand a fresh load\n%s", change.Path, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("after a change to %s, a reload has %d facts, and a fresh load %d", change.Path, len(got), len(want))
	}
	return next, got
}

func write(name, text string) tree.Change { return tree.Change{Path: name, Data: []byte(text)} }

func TestAReloadSeesEveryFileThatAUnitReads(t *testing.T) {
	// Each of these puts an expression where loading evaluates it, or where it does not.
	places := map[string]string{
		"input":    "inputs = { a = %s }\n",
		"generate": "generate \"a\" {\n  path = \"a.txt\"\n  contents = jsonencode(%s)\n}\n",
		"hook":     "terraform {\n  before_hook \"a\" {\n    execute = [%s]\n  }\n}\n",
		"role":     "iam_role = %s\n",
	}
	for expr, change := range map[string]tree.Change{
		`file("notes.txt")`:                            write("live/app/notes.txt", "new"),
		`file("link.tf")`:                              {Path: "shared/middle.tf", Link: "two.tf"},
		`templatefile("outer.tpl", {})`:                write("live/app/notes.txt", "new"),
		`fileexists("../../shared/new.tf")`:            write("shared/new.tf", ""),
		`fileset(".", "../../shared/*.tf")`:            write("shared/new.tf", ""),
		`find_in_parent_folders("provider.tf")`:        write("live/provider.tf", ""),
		`find_in_parent_folders("new.tf", "none")`:     write("live/new.tf", ""),
		`read_terragrunt_config("a.hcl").locals.a`:     write("live/app/a.hcl", "locals {\n  a = 2\n}\n"),
		`read_tfvars_file("../../shared/a.tfvars")`:    write("shared/a.tfvars", "a = 2\n"),
		`sops_decrypt_file("../../shared/a.tfvars")`:   write("shared/a.tfvars", "a = 2\n"),
		`fileexists("../new/deep/a.yaml")`:             write("live/new/deep/a.yaml", ""),
		`fileset("..", "*/a.yaml")`:                    write("live/new/a.yaml", ""),
		`find_in_parent_folders("new", "none")`:        write("live/new/a.yaml", ""),
		`find_in_parent_folders("new/a.yaml", "none")`: write("live/new/a.yaml", ""),
		`read_terragrunt_config("../new", null)`:       write("live/new/terragrunt.hcl", "inputs = { a = 1 }\n"),
		`values.a`:                                     write("live/app/terragrunt.values.hcl", "a = 2\n"),
	} {
		for place, format := range places {
			t.Run(place+" "+expr, func(t *testing.T) {
				g := load(t, fixture.Files{
					"live/app/terragrunt.hcl":        fmt.Sprintf(format, expr),
					"live/app/terragrunt.values.hcl": "a = 1\n",
					"live/app/a.hcl":                 "locals {\n  a = 1\n}\n",
					"live/app/notes.txt":             "old",
					"live/app/outer.tpl":             `${file("notes.txt")}`,
					"live/app/link.tf":               "-> ../../shared/middle.tf",
					"shared/middle.tf":               "-> one.tf",
					"shared/one.tf":                  "# One.\n",
					"shared/two.tf":                  "# Two.\n",
					"shared/a.tfvars":                "a = 1\n",
					"provider.tf":                    "",
				})
				_, after := reloaded(t, g, change)
				ofUnit := func(all facts) facts {
					return slices.DeleteFunc(all, func(fact string) bool {
						return !strings.HasPrefix(fact, "live/app live/app/terragrunt.hcl ")
					})
				}
				if slices.Equal(ofUnit(factsOf(g)), ofUnit(after)) {
					t.Error("the change does not reach the unit, so the case tests nothing")
				}
			})
		}
	}
}

func TestAReloadKeepsAUnitThatReadNothingThatChanged(t *testing.T) {
	g := load(t, fixture.Files{
		"root.hcl":         "inputs = { a = file(\"notes.txt\"), b = find_in_parent_folders(\"b.hcl\", \"\") }\n",
		"notes.txt":        "notes",
		"a/terragrunt.hcl": "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n",
		"a/main.tf":        "",
	})
	for _, name := range []string{"a/variables.tf", "new/terragrunt.hcl"} {
		next, _ := reloaded(t, g, write(name, ""))
		if next.Unit("a").Own != g.Unit("a").Own {
			t.Errorf("the unit was evaluated again for %s", name)
		}
	}
}

func TestAReloadFindsTheNewDirectoryThatASourceNames(t *testing.T) {
	g := load(t, fixture.Files{
		"app/terragrunt.hcl":   "terraform {\n  source = \"../modules/new\"\n}\n",
		"modules/old/calls.tf": "module \"inner\" {\n  source = \"../new\"\n}\n",
	})
	next, _ := reloaded(t, g, write("modules/new/terraform.tfvars", "size = 2\n"))
	if dir := next.Modules["modules/old"].Call("inner").Dir; dir != "modules/new" {
		t.Errorf("the call leads to %q", dir)
	}
	if _, set := next.Unit("app").Vars.Set["size"]; !set {
		t.Error("the unit does not get the var file of its module")
	}
}

func TestAReloadEqualsAFreshLoadAfterRandomEdits(t *testing.T) {
	for seed, c := range fixture.Glob(t, "*") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			g := graph.Load(open(t, c.Write(t)), graph.Options{})
			for range 12 {
				g, _ = reloaded(t, g, randomEdit(random, g.Tree))
			}
		})
	}
}

var lastLetter = regexp.MustCompile(`\w"`)

func randomEdit(random *rand.Rand, files *tree.Tree) tree.Change {
	names := files.Files(".")
	if len(names) == 0 {
		return write("main.tf", "")
	}
	name, other := names[random.IntN(len(names))], names[random.IntN(len(names))]
	text, _ := files.Read(name)
	otherText, _ := files.Read(other)
	beside := path.Join(path.Dir(name), fmt.Sprint("new", random.Uint32(), path.Ext(other)))
	switch random.IntN(11) {
	case 0:
		return tree.Change{Path: name, Delete: true}
	case 1:
		return tree.Change{Path: beside, From: other}
	case 2:
		return tree.Change{Path: beside, Link: tree.Rel(path.Dir(name), other)}
	case 3:
		return write(beside, string(otherText))
	case 4:
		return write(name, string(otherText))
	case 5:
		return write(path.Join(beside+".d", path.Base(other)), string(otherText))
	}
	// Most edits lengthen one quoted string, which leaves the file valid.
	ends := lastLetter.FindAllIndex(text, -1)
	if len(ends) == 0 {
		return write(name, string(text)+"\n")
	}
	at := ends[random.IntN(len(ends))][0]
	return write(name, string(text[:at])+"x"+string(text[at:]))
}
