package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/live/tool"
)

// plainRoot is a module that Terraform runs alone, as a step describes it:
//
//	root: stacks/vpc | -backend-config=dev.hcl | -var-file=dev.tfvars | blue
type plainRoot struct {
	dir, workspace     string
	initArgs, planArgs []string
}

func parseRoot(value string) plainRoot {
	// All but the first column may be left out.
	columns := strings.Split(value+"|||", "|")
	return plainRoot{
		dir:       strings.TrimSpace(columns[0]),
		initArgs:  strings.Fields(columns[1]),
		planArgs:  strings.Fields(columns[2]),
		workspace: strings.TrimSpace(columns[3]),
	}
}

// PlanRoots requires that each of the case's plain roots plans clean without Terragrunt.
func (s *Sandbox) PlanRoots() error { return s.inEachRoot("plan", "-detailed-exitcode") }

func (s *Sandbox) inEachRoot(args ...string) error {
	for _, value := range s.Case.Values("root") {
		root := parseRoot(value)
		lines := [][]string{slices.Concat([]string{"init", "-input=false"}, root.initArgs)}
		if root.workspace != "" {
			lines = append(lines, []string{"workspace", "select", "-or-create", root.workspace})
		}
		lines = append(lines, slices.Concat(args, []string{"-input=false", "-no-color"}, root.planArgs))

		// One directory may be run with several backends, so none may remember another's.
		env := []string{"TF_DATA_DIR=" + s.t.TempDir()}
		for _, line := range lines {
			command := tool.Command{Dir: s.Path(root.dir), Args: line, Env: env, Timeout: timeout}
			result, err := s.tools.Terraform(s.t.Context(), command)
			if err != nil {
				return fmt.Errorf("the root %s: %w\n%s", value, err, result.Stdout)
			}
		}
	}
	return nil
}
