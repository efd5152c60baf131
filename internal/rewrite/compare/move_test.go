package compare_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

const (
	movedUnit = "stage/app/terragrunt.hcl"
	movedCode = "stage/app/main.tf"
)

// repairs are all that testdata/in-place.txtar needs when stage/app becomes stage/eu/app. Each is keyed by the
// refusal that comes without it.
var repairs = map[string]change{
	"dependencies: paths":         {movedUnit, `"../vpc"`, `"../../vpc"`},
	"before_hook lint: execute":   {movedUnit, "../lint.sh", "../../lint.sh"},
	"the place of its state":      {movedUnit, "get_path_from_repo_root()", `"stage/app"`},
	"the input env":               {movedUnit, "basename(dirname(get_terragrunt_dir()))", `"stage"`},
	"the source of module.child":  {movedCode, `"../../child"`, `"../../../child"`},
	"terraform_data.policy.input": {movedCode, `"../policy.json"`, `"../../policy.json"`},
	"module.child.terraform_data": {movedCode, "basename(dirname(path.cwd))", `"stage"`},
}

func beginMove(t *testing.T, skipFile string) (*draft.Draft, compare.Expect) {
	d := draft.New(load(t, "in-place"))
	files := d.Graph().Tree
	move := &paths.Move{Before: files, Paths: map[string]string{"stage/app": "stage/eu/app"}, Ignores: files.Ignored}
	for _, name := range files.Files("stage/app") {
		if name != skipFile {
			d.Rename(name, move.Path(name))
		}
	}
	move.After, _, _ = d.Planned()
	return d, compare.Expect{Move: move}
}

func repairAllBut(t *testing.T, d *draft.Draft, omitted string) {
	for refusal, repair := range repairs {
		if refusal != omitted {
			apply(t, d, []change{repair})
		}
	}
}

func TestAMoveNeedsEachRepairAndNoMore(t *testing.T) {
	t.Parallel()
	d, expect := beginMove(t, "")
	repairAllBut(t, d, "")
	requireVerdict(t, d, expect, "")
	for omitted := range repairs {
		t.Run(omitted, func(t *testing.T) {
			d, expect := beginMove(t, "")
			repairAllBut(t, d, omitted)
			requireVerdict(t, d, expect, omitted)
		})
	}
}

func TestAMoveAllowsNoOtherChange(t *testing.T) {
	t.Parallel()
	for want, slip := range map[string]change{
		"terraform_data.keywords.input":  {movedCode, "input = 80", "input = 81"},
		"ignore_changes":                 {movedCode, "[input]", "[output]"},
		"terraform_data.off.input":       {movedCode, `"unplanned"`, `"other"`},
		"no unit is known to run":        {"idle/main.tf", "1", "2"},
		"module.child.terraform_data.it": {"child/main.tf", "= var.env", "= upper(var.env)"},
	} {
		t.Run(want, func(t *testing.T) {
			d, expect := beginMove(t, "")
			repairAllBut(t, d, "")
			apply(t, d, []change{slip})
			requireVerdict(t, d, expect, want)
		})
	}
}

func TestAMoveLeavesNoFileBehind(t *testing.T) {
	t.Parallel()
	d, expect := beginMove(t, "stage/app/data.txt")
	repairAllBut(t, d, "")
	requireVerdict(t, d, expect, "whether stage/app/data.txt moves")
}

func TestARenameMustBeDeclared(t *testing.T) {
	t.Parallel()
	d := draft.New(load(t, "in-place"))
	d.Rename("stage/app/data.txt", "stage/app/other.txt")
	requireVerdict(t, d, compare.Expect{}, "the place of stage/app/data.txt")
}

func TestAPathThatReachesTerraformIsFollowed(t *testing.T) {
	t.Parallel()
	d, expect := beginMove(t, "")
	repairAllBut(t, d, "")
	trial, err := d.Try(expect)
	if err != nil || len(trial.Followed) != 1 || !strings.Contains(trial.Followed[0].What, "terraform_data.own.input") {
		t.Fatalf("followed %v: %v", trial.Followed, err)
	}
}
