package compare_test

import (
	"slices"
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// slip is a declared step with one more change, and the refusal that it must meet. The first of a list has none.
type slip struct {
	name string
	change
	want string
}

func requireVerdicts(t *testing.T, g *graph.Graph, step []change, expect compare.Expect, slips []slip) {
	t.Helper()
	for _, test := range append([]slip{{name: "as declared"}}, slips...) {
		t.Run(test.name, func(t *testing.T) {
			d := draft.New(g)
			apply(t, d, step)
			if test.file != "" {
				apply(t, d, []change{test.change})
			}
			requireVerdict(t, d, expect, test.want)
		})
	}
}

var bridging = []change{
	{code, "data.terraform_remote_state.vpc.outputs.id", "local.vpc_id"},
	{code, `backend = "s3"`, "# tfrewire bridge v1\ncount = var.vpc_id == null ? 1 : 0\nbackend = \"s3\""},
	{code, "", "variable \"vpc_id\" {\ndefault = null\n}\n"},
	{code, "", "locals {\nvpc_id = try(data.terraform_remote_state.vpc[0].outputs.id, var.vpc_id)\n}\n"},
}

func bridgeNames() compare.Expect {
	names := compare.Code{}
	names.Add("modules/app", compare.Lookup("vpc"), compare.Local("vpc_id"), compare.Variable("vpc_id"))
	return compare.Expect{Code: names}
}

func bridged(t *testing.T) *graph.Graph {
	d := draft.New(load(t, "repository"))
	apply(t, d, bridging)
	requireVerdict(t, d, bridgeNames(), "")
	return d.Graph()
}

func TestNamedCodeAllowsNothingElse(t *testing.T) {
	t.Parallel()
	requireVerdicts(t, load(t, "repository"), bridging, bridgeNames(), []slip{
		{"neighbour in the same expression", change{code, "port = 80", "port = 81"}, "terraform_data.app.input"},
		{"reference that becomes a constant", change{code, "= local.vpc_id", `= "vpc-1"`}, "terraform_data.app.input"},
		{"constant that becomes a reference", change{code, "port = 80", "port = local.vpc_id"}, "terraform_data.app.input"},
		{"new argument", change{code, "  lifecycle {", "triggers_replace = local.vpc_id\nlifecycle {"}, "triggers_replace"},
		{"another state", change{code, "stage/vpc", "stage/other"}, "the state that data.terraform_remote_state.vpc reads"},
		{"dangling reference", change{code, "locals {\nvpc_id", "locals {\n#"}, "local.vpc_id is not declared"},
		{"required too early", change{code, "default = null", ""}, "var.vpc_id to be required"},
		{"switched on by its default", change{code, "default = null", `default = "x"`}, "is read from the state"},
		{"lost depends_on", change{code, "[module.child]", "[]"}, "depends_on"},
	})
}

func TestANewVariableMayNotTakeAnUnusedInput(t *testing.T) {
	t.Parallel()
	d := draft.New(load(t, "repository"))
	apply(t, d, []change{{code, "", "variable \"owner\" {\ndefault = null\n}\n"}})
	names := compare.Code{}
	names.Add("modules/app", compare.Variable("owner"))
	requireVerdict(t, d, compare.Expect{Code: names}, "var.owner")
}

var wiring = []change{
	{app, "", "dependency \"vpc\" {\nconfig_path = \"../vpc\"\n}\n"},
	{app, "size = 1", "size = 1\nvpc_id = dependency.vpc.outputs.id"},
	{app, `paths = ["../vpc"]`, "paths = []"},
}

func wired() compare.Expect {
	producers := []string{"stage/vpc"}
	lookup := compare.Wired{Address: "data.terraform_remote_state.vpc", Variables: []string{"vpc_id"}, Producers: producers}
	return compare.Expect{Units: map[string]compare.Unit{
		"stage/app": {Inputs: []string{"vpc_id"}, Producers: producers, Lookups: []compare.Wired{lookup}},
	}}
}

func TestAWiredUnitIsFedByItsProducer(t *testing.T) {
	t.Parallel()
	const path = `config_path = "../vpc"`
	requireVerdicts(t, bridged(t), wiring, wired(), []slip{
		{"another producer", change{app, path, `config_path = "../other"`}, "dependency vpc"},
		{"a constant", change{app, "dependency.vpc.outputs.id", `"vpc-1"`}, "would not be its producer"},
		{"no input", change{app, "vpc_id = dependency.vpc.outputs.id", ""}, "vpc_id"},
		{"outputs that are skipped", change{app, path, path + "\nskip_outputs = true"}, "dependency vpc"},
		{"mocks that plan may use", change{app, path, path + "\nmock_outputs = { id = 1 }"}, "dependency vpc"},
		{"one more edge", change{app, "paths = []", `paths = ["../other"]`}, "the units that it depends on"},
	})
}

func TestWiringMayNotCloseACycle(t *testing.T) {
	t.Parallel()
	d := draft.New(load(t, "repository"))
	apply(t, d, []change{{"stage/vpc/terragrunt.hcl", "", "dependency \"app\" {\nconfig_path = \"../app\"\n}\n"}})
	requireVerdict(t, d, compare.Expect{Units: map[string]compare.Unit{"stage/vpc": {Producers: []string{"stage/app"}}}}, "cycle")
}

func TestAChangeToOneUnitIsSeenInAnotherThatReadsIt(t *testing.T) {
	t.Parallel()
	before := bridged(t)
	d := draft.New(before)
	apply(t, d, []change{{"stage/other/terragrunt.hcl", "", `generate "audit" {
  path     = "audit.tf"
  contents = "output \"order\" { value = \"${join(",", read_terragrunt_config("../app").dependencies.paths)}\" }"
}
`}})
	d = draft.New(before.Reload(d.Tree()))
	apply(t, d, wiring)
	requireVerdict(t, d, wired(), "In stage/other, it would change output.order.value")
}

func TestABlockStaysWhileAUnitReadsIt(t *testing.T) {
	t.Parallel()
	g := bridged(t)
	block := g.Modules["modules/app"].Lookup("vpc").Decls[0]
	removal := []change{
		{code, block.File.Text(block.Block.Range()), ""},
		{code, "try(data.terraform_remote_state.vpc[0].outputs.id, var.vpc_id)", "var.vpc_id"},
	}
	d := draft.New(g)
	apply(t, d, removal)
	requireVerdict(t, d, bridgeNames(), "whether it reads data.terraform_remote_state.vpc")

	d = draft.New(g)
	apply(t, d, wiring)
	requireVerdict(t, d, wired(), "")
	apply(t, d, removal)
	requireVerdict(t, d, bridgeNames(), "")
}

func TestANewKeyAllowsNothingElse(t *testing.T) {
	t.Parallel()
	g := load(t, "repository")
	units := slices.DeleteFunc(slices.Clone(g.Units), func(u *graph.Unit) bool { return u.Dir != "stage/app" })
	rekey := []change{{root, `"${path_relative_to_include()}`, `"${replace(path_relative_to_include(), "app", "new")}`}}
	requireVerdicts(t, g, rekey, compare.NewStateKeys(units), []slip{
		{"another unit's key", change{root, `"app", "new"`, `"/app|db/", "new"`}, "stage/db"},
		{"a key that is taken", change{root, `"new"`, `"vpc"`}, "which stage/vpc uses"},
		{"the bucket", change{root, `"states"`, `"others"`}, "the place of its state"},
	})
}

func TestACopyHasOnlyTheProblemsOfItsOriginal(t *testing.T) {
	t.Parallel()
	const original, file = "stage/vpc/terragrunt.hcl", "stage/new/terragrunt.hcl"
	d := draft.New(load(t, "repository"))
	apply(t, d, []change{{original, "", "locals {\nsecret = file(\"absent\")\n}\n"}})
	files, _, err := d.Planned()
	if err != nil {
		t.Fatal(err)
	}
	g := d.Graph().Reload(files)
	src, _ := files.Read(original)
	step := []change{{file, "", string(src)}, {"stage/lib/main.tf", "", "locals {\na = 1\n}\n"}}
	expect := compare.Expect{
		NewUnits:  []string{"stage/new"},
		Originals: map[string]string{"stage/new": "stage/vpc"},
		Files:     []string{"stage/lib/main.tf"},
	}
	requireVerdicts(t, g, step, expect, []slip{
		{"a problem of its own", change{file, "secret =", "other = file(\"gone\")\nsecret ="}, "would fail"},
		{"a new module that is not named", change{"stage/other/main.tf", "", "locals {\nb = 1\n}\n"}, "local.b"},
	})
}

func TestANewUnitHasAStateOfItsOwn(t *testing.T) {
	t.Parallel()
	const file = "stage/new/terragrunt.hcl"
	g := load(t, "repository")
	src, _ := g.Tree.Read("stage/vpc/terragrunt.hcl")
	taken := "remote_state {\nbackend = \"s3\"\nconfig = { bucket = \"states\", key = \"stage/vpc.tfstate\" }\n}\n"
	requireVerdicts(t, g, []change{{file, "", string(src)}}, compare.Expect{NewUnits: []string{"stage/new"}}, []slip{
		{"a key that is taken", change{file, "", taken}, "which stage/vpc uses"},
		{"an include that is missing", change{file, "root.hcl", "absent.hcl"}, "would fail"},
	})
}
