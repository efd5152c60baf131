package module_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// start runs the module a, whose main.tf starts an archive.
func start(t *testing.T, archive string) *module.Instance {
	t.Helper()
	files, err := tree.Open(fixture.Text(t, "-- a/main.tf --\n"+archive).Write(t))
	if err != nil {
		t.Fatal(err)
	}
	run := &module.Run{Loader: &module.Loader{Tree: files, Syntax: &syntax.Cache{}}, Dir: "a", Workspace: "default"}
	run.Vars.Rest = eval.Null
	return run.Root(run.Loader.Load("a"))
}

func TestOutputs(t *testing.T) {
	const echo = "\n-- b/main.tf --\nvariable \"x\" { default = \"default\" }\noutput \"x\" { value = var.x }\n"
	for archive, want := range map[string]string{
		`output "o" { value = "${data.aws_region.r.name}/key" }`:                   "${data.aws_region.r.name}/key",
		"variable \"v\" {}\noutput \"o\" { value = var.v }":                        "${var.v}",
		"locals { a = local.a }\noutput \"o\" { value = local.a }":                 "${the failing expression at a/main.tf:1}",
		"module \"m\" { source = \"x/y/z\" }\noutput \"o\" { value = module.m.x }": "${module.m.x}",

		"module \"m\" { source = \"../b\" }\noutput \"o\" { value = module.m.x }" + echo:                                               "default",
		"module \"m\" {\nsource = \"../b\"\ncount = 2\nx = count.index\n}\noutput \"o\" { value = join(\",\", module.m[*].x) }" + echo: "0,1",
		"module \"m\" {\nsource = \"../b\"\nfor_each = { k = \"v\" }\nx = each.value\n}\noutput \"o\" { value = module.m.k.x }" + echo: "v",
		"module \"m\" {\nsource = \"../b\"\ncount = length(data.d.d.all)\n}\noutput \"o\" { value = length(module.m) }" + echo:         "${data.d.d.all}",
		"module \"m\" { source = \"../link\" }\noutput \"o\" { value = module.m.x }\n-- link -> b --" + echo:                           "default",

		"output \"o\" { value = \"tf\" }\n-- a/main.tofu --\noutput \"o\" { value = \"tofu\" }":                                  "tofu",
		"output \"o\" { value = \"own\" }\n-- a/a_override.tf --\noutput \"o\" { value = \"override\" }":                         "override",
		"output \"o\" { value = \"own\" }\n-- a/.hidden.tf --\n{\n-- a/main.tf.bak --\n{":                                        "own",
		"-- a/x.tf.json --\n" + `{"variable": {"v": {"type": "string", "default": 1}}, "output": {"o": {"value": "${var.v}!"}}}`: "1!",
	} {
		root := start(t, archive)
		value, err := root.Output("o")
		if got := eval.Show(eval.Text(value)); got != want || err != nil || root.Module.Broken != nil {
			t.Errorf("%s\ngot %s, %v, %v; want %s", archive, got, err, root.Module.Broken, want)
		}
	}
}

// firstCut follows every call, and gives the first reason to stop.
func firstCut(in *module.Instance) error {
	for _, call := range in.Module.Calls {
		children := in.Children(call)
		for _, child := range children.Instances {
			if err := firstCut(child); err != nil {
				return err
			}
		}
		if children.Err != nil {
			return children.Err
		}
	}
	return nil
}

func TestCallsThatLoopOrPassALimitAreCut(t *testing.T) {
	ladder := func(levels int, names ...string) string {
		var archive strings.Builder
		for i := range levels {
			for _, name := range names {
				fmt.Fprintf(&archive, "module %q { source = \"../%d\" }\n", name, i)
			}
			fmt.Fprintf(&archive, "-- %d/main.tf --\n", i)
		}
		return archive.String()
	}
	for _, c := range [][2]string{
		{`module "m" { source = "./" }`, "a -> a"},
		{"module \"m\" { source = \"../b\" }\n-- b/main.tf --\nmodule \"m\" { source = \"../a\" }", "a -> b -> a"},
		{"module \"m\" { source = \"./self\" }\n-- a/self -> . --", "a -> a"},
		{"module \"m\" {\nsource = \"../b\"\ncount = 1000000000\n}\n-- b/main.tf --", "limit of 10000 instances"},
		{ladder(module.MaxCallDepth+1, "m"), "limit of 200 deep"},
		{ladder(40, "left", "right"), "limit of 10000 module instances"},
	} {
		if err := firstCut(start(t, c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("want %q, got %v", c[1], err)
		}
	}
}
