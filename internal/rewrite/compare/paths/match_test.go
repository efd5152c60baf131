package paths_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

const repository = `
-- stage/app/terragrunt.hcl --
-- stage/app/main.tf --
-- stage/app/scripts/lint.sh --
-- stage/vpc/terragrunt.hcl --
-- stage/vpc/main.tf --
-- stage/dns/terragrunt.hcl --
-- stage/dns/main.tf --
-- stage/common.tfvars --
-- modules/app/main.tf --
`

// moved takes stage/app and stage/vpc one level down, and leaves stage/dns. Git ignores every local.yaml.
func moved(t *testing.T) (*paths.Move, *graph.Unit) {
	t.Helper()
	files, err := tree.Open(fixture.Text(t, repository).Write(t))
	if err != nil {
		t.Fatal(err)
	}
	return &paths.Move{
		Before:  files,
		After:   files,
		Paths:   map[string]string{"stage/app": "stage/eu/app", "stage/vpc": "stage/eu/vpc"},
		Ignores: func(name string) bool { return strings.HasSuffix(name, "/local.yaml") },
	}, graph.Load(files, graph.Options{}).Unit("stage/app")
}

func TestSameText(t *testing.T) {
	t.Parallel()
	m, app := moved(t)
	of := func(block, name string) paths.Matcher { return m.Matcher(paths.RuleOf(block, name), paths.At(app)) }
	var (
		dependency = of("dependency", "config_path")
		source     = of("terraform", "source")
		varFile    = of("extra_arguments", "optional_var_files")
		hook       = of("before_hook", "execute")
		input      = of("", "inputs")
		other      = of("", "iam_role")
		state      = m.Matcher(paths.Rule{Kind: paths.Path, Base: paths.UnitDir, Stay: true}, paths.At(app))
	)
	for name, c := range map[string]struct {
		matcher paths.Matcher
		// was must match same, and not differs. ROOT stands for the repository.
		was, same, differs string
	}{
		"a unit that moves too":    {dependency, "../vpc", "../vpc", "../../vpc"},
		"a unit that stays":        {dependency, "../dns", "../../dns", "../dns"},
		"another spelling":         {dependency, "../dns", "ROOT/stage/dns/", "ROOT/stage/eu/dns"},
		"a way through what moved": {dependency, "ROOT/stage/app/../dns", "ROOT/stage/dns", "ROOT/stage/app/../dns"},
		"what a source copies":     {source, "../../modules//app", "../../../modules//app", "../../..//modules/app"},
		"a remote source":          {source, "example.com/a/b//app", "example.com/a/b//app", "../example.com/a/b//app"},
		"an ignored file":          {varFile, "local.yaml", "../../app/local.yaml", "../local.yaml"},
		"a tracked file":           {varFile, "main.tf", "main.tf", "../../app/main.tf"},
		"a local state":            {state, "app.tfstate", "../../app/app.tfstate", "app.tfstate"},
		"a path in a command":      {hook, "cat ../common.tfvars", "cat ../../common.tfvars", "cat ../common.tfvars"},
		"the words of a command":   {hook, "cat ROOT/stage/app", "cat ROOT/stage/eu/app", "tac ROOT/stage/eu/app"},
		"dots that name no file":   {hook, "echo ../nothing", "echo ../nothing", "echo ../../nothing"},
		"a bare path in a hook":    {m.Command(app, ".."), "vpc/main.tf", "eu/vpc/main.tf", "vpc/main.tf"},
		"a name like a path":       {input, "stage/app", "stage/app", "stage/eu/app"},
		"data that still leads":    {input, "./main.tf", "./main.tf", "../app/main.tf"},
		"data that must follow":    {input, "../common.tfvars", "../../common.tfvars", "../common.tfvars"},
		"an unlisted attribute":    {other, "../common.tfvars", "../common.tfvars", "../../common.tfvars"},
		"an exact value":           {m.Exact(), "ROOT/stage/app", "ROOT/stage/app", "ROOT/stage/eu/app"},
	} {
		inRoot := strings.NewReplacer("ROOT", m.Root()).Replace
		if !c.matcher.SameText(inRoot(c.was), inRoot(c.same)) {
			t.Errorf("%s: %s does not match %s", name, c.was, c.same)
		}
		if c.matcher.SameText(inRoot(c.was), inRoot(c.differs)) {
			t.Errorf("%s: %s matches %s", name, c.was, c.differs)
		}
	}
}

func TestSameLooksIntoCollections(t *testing.T) {
	t.Parallel()
	m, app := moved(t)
	matcher := m.Matcher(paths.RuleOf("dependencies", "paths"), paths.At(app))
	object := func(key string, elements ...cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{key: cty.TupleVal(elements)})
	}
	was, now := object("a", cty.StringVal("../dns"), cty.True), cty.StringVal("../../dns")
	for name, c := range map[string]struct {
		now  cty.Value
		want bool
	}{
		"repaired":        {object("a", now, cty.True), true},
		"not repaired":    {was, false},
		"another key":     {object("b", now, cty.True), false},
		"another element": {object("a", now, cty.False), false},
		"shorter":         {object("a", now), false},
		"null":            {cty.NullVal(cty.DynamicPseudoType), false},
	} {
		if got := matcher.Same(was, c.now); got != c.want {
			t.Errorf("%s: Same = %t", name, got)
		}
	}
}

func TestUnderNoMoveEveryRuleIsEquality(t *testing.T) {
	t.Parallel()
	m, app := moved(t)
	matcher := paths.Still(m.Before).Matcher(paths.RuleOf("dependency", "config_path"), paths.At(app))
	if !matcher.SameText("../dns", "../dns") || matcher.SameText("../dns", "../dns/") {
		t.Error("a path may be respelled, though nothing moves")
	}
}

func TestPathAndFormerUndoEachOther(t *testing.T) {
	t.Parallel()
	m := &paths.Move{Paths: map[string]string{"a": "x/y", "a/stays": "a/stays", "a/b": "z"}}
	for from, to := range map[string]string{
		"a": "x/y", "a/f": "x/y/f", "a/b/f": "z/f", "a/stays/f": "a/stays/f", "ab": "ab", "../a": "../a",
	} {
		if m.Path(from) != to || m.Former(to) != from {
			t.Errorf("%s goes to %s, and %s was %s", from, m.Path(from), to, m.Former(to))
		}
	}
}
