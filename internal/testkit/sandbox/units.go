package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/live/tool"
)

// Units lists the directories of the tracked units, less the case's `not-unit:` files.
func (s *Sandbox) Units() []string {
	s.t.Helper()
	units := s.unitsAmong(s.Tracked())
	if len(units) == 0 && len(s.Case.Values("root")) == 0 {
		s.t.Fatal("the repository has no unit")
	}
	return units
}

// Deployed is Units, less those under the case's `pending:` that have not been applied yet.
func (s *Sandbox) Deployed() []string {
	s.t.Helper()
	return slices.DeleteFunc(s.Units(), func(unit string) bool {
		return s.Case.Names("pending", unit) && !slices.Contains(s.applied, unit)
	})
}

func (s *Sandbox) unitsAmong(files []string) []string {
	var units []string
	for _, file := range files {
		isConfig := strings.TrimSuffix(path.Base(file), ".json") == "terragrunt.hcl"
		if isConfig && !strings.HasPrefix(file, "../") && !s.Case.Names("not-unit", file) {
			units = append(units, path.Dir(file))
		}
	}
	return units
}

// Terragrunt runs a Terraform command in a unit, and gives its stdout. It must succeed.
func (s *Sandbox) Terragrunt(unit string, args ...string) string {
	s.t.Helper()
	result, err := s.terragrunt(unit, args...)
	must(s.t, err)
	return string(result.Stdout)
}

func (s *Sandbox) terragrunt(unit string, args ...string) (tool.Result, error) {
	// These processes are brief, and spend much of their time collecting garbage as they start.
	command := tool.Command{Dir: s.Path(unit), Args: args, Env: []string{"GOGC=400"}, Timeout: timeout}
	return s.tools.Terragrunt(s.t.Context(), command)
}

// Apply applies one unit.
func (s *Sandbox) Apply(unit string) {
	s.t.Helper()
	s.Terragrunt(unit, "apply", "-auto-approve")
	s.applied = append(s.applied, unit)
}

// ApplyAll applies the plain roots, and then the units at their first paths, in the order in which the case
// lists them.
func (s *Sandbox) ApplyAll() {
	s.t.Helper()
	must(s.t, s.inEachRoot("apply", "-auto-approve"))
	var files []string
	for _, file := range s.Case.Files {
		files = append(files, file.Path)
	}
	for _, unit := range s.unitsAmong(files) {
		s.Apply(unit)
	}
}

// Plan plans each deployed unit, and reports each that fails or would change anything.
func (s *Sandbox) Plan() error {
	s.t.Helper()
	var failures []error
	for _, unit := range s.Deployed() {
		result, err := s.PlanUnit(unit)
		switch {
		case result.Code == 2:
			failures = append(failures, fmt.Errorf("%s does not plan clean:\n%s", unit, result.Stdout))
		case err != nil:
			failures = append(failures, fmt.Errorf("%s cannot be planned: %w", unit, err))
		}
	}
	return errors.Join(failures...)
}

// PlanUnit plans one unit alone from a cold cache, with -detailed-exitcode. A producer's warm cache would hide
// how Terragrunt reads its outputs in a fresh checkout.
func (s *Sandbox) PlanUnit(unit string) (tool.Result, error) {
	s.t.Helper()
	s.ClearCaches()
	return s.terragrunt(unit, "plan", "-detailed-exitcode", "-lock=false", "-no-color")
}

// RequireClean stops the test unless every unit plans clean.
func (s *Sandbox) RequireClean() {
	s.t.Helper()
	must(s.t, s.Plan())
}

// Outputs gives a unit's `output -json`.
func (s *Sandbox) Outputs(unit string) string {
	s.t.Helper()
	result, err := s.terragrunt(unit, "output", "-json")
	must(s.t, err)
	document, err := result.JSON(tool.IsOutputs)
	must(s.t, err)
	return string(document)
}

// Rebuild wipes all state, in .state and in the buckets, and applies every unit in the order that Terragrunt
// derives from the dependencies.
func (s *Sandbox) Rebuild() error {
	s.t.Helper()
	s.ClearCaches()
	must(s.t, os.RemoveAll(s.Path(".state")))
	s.S3.Empty()
	command := tool.Command{Dir: s.Dir, Args: []string{"apply"}, Env: []string{"TG_ALL=true"}, Timeout: timeout}
	if s.legacy {
		command.Args = []string{"run-all", "apply"}
		command.Env = nil
	}
	_, err := s.tools.Terragrunt(s.t.Context(), command)
	return err
}

// ClearCaches deletes what Terragrunt and Terraform remember of earlier commits and backends.
func (s *Sandbox) ClearCaches() {
	s.t.Helper()
	must(s.t, filepath.WalkDir(s.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() != ".terragrunt-cache" && entry.Name() != ".terraform" {
			return nil
		}
		if err := os.RemoveAll(name); err != nil {
			return err
		}
		return filepath.SkipDir
	}))
}
