package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/copies"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// changedFile is a path at which the sides differ, with what decides whose plans it can reach.
type changedFile struct {
	name string
	// environment is the directory of the environment that holds it, or "." for none.
	environment string
	// unclaimed marks a file that a tool may read though no code names it, as .terraform-version is.
	unclaimed bool
}

// classify describes each changed path. known is what all the units are known to read.
func (c *change) classify(known *inputs) []changedFile {
	environments := map[string]bool{".": true}
	for _, on := range c.sides() {
		for _, u := range on.graph.Units {
			environments[u.Environment] = true
		}
	}
	var files []changedFile
	for _, name := range c.paths {
		file := changedFile{name: name, environment: path.Dir(name)}
		for !environments[file.environment] {
			file.environment = path.Dir(file.environment)
		}
		// A new region.hcl does nothing until a configuration reads it.
		passive := isCode(name) || isInert(name) || isSettings(name)
		file.unclaimed = !passive && !known.covers(name)
		files = append(files, file)
	}
	return files
}

// reaching lists the changed paths that these inputs include, or may.
func (c *change) reaching(in *inputs) []string {
	var found []string
	enters := map[string]bool{}
	for _, file := range c.files {
		if _, asked := enters[file.environment]; !asked {
			enters[file.environment] = in.enters(file.environment)
		}
		if in.covers(file.name) || in.mayRead(file, enters[file.environment]) {
			found = append(found, file.name)
		}
	}
	return found
}

// enters reports whether any of the paths lies in dir.
func (in *inputs) enters(dir string) bool {
	for name := range in.paths {
		if tree.Within(dir, name) {
			return true
		}
	}
	return false
}

// mayRead holds for a file that could be read in a way that evaluation does not see. near says that the plan reads
// something else of the file's environment.
func (in *inputs) mayRead(file changedFile, near bool) bool {
	switch {
	case isInert(file.name):
		return false
	case in.doubt == anyFile || file.unclaimed && near:
		return true
	case isSettings(file.name):
		// A hook of prod may open its own env.hcl, or any script. It has no use for the root.hcl of stage.
		return in.doubt == anyData && near
	}
	return in.doubt == anyData && !isCode(file.name)
}

// isCode picks the files whose readers evaluation finds.
func isCode(name string) bool {
	base := path.Base(name)
	return syntax.IsTerraform(base) || slices.Contains(unit.FileNames, base) || base == ".terraform.lock.hcl"
}

// isSettings picks the files that are there for a configuration to include or to read.
func isSettings(name string) bool {
	return path.Ext(name) == ".hcl" && !isCode(name) && path.Base(name) != unit.StackFile
}

// isInert picks the files that no plan reads, unless the code names them or they lie in its directory.
func isInert(name string) bool {
	base := path.Base(name)
	top, _, _ := strings.Cut(name, "/")
	return path.Ext(base) == ".md" || isRecord(name) ||
		slices.Contains([]string{".github", ".gitlab", ".circleci", ".buildkite"}, top) ||
		slices.Contains([]string{
			typefile.Name, config.FileName, copies.RecordFile, splits.RecordFile,
			".gitignore", ".gitlab-ci.yml", ".pre-commit-config.yaml", "CODEOWNERS", "LICENSE",
			"atlantis.yaml", "atlantis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "Jenkinsfile",
		}, base)
}
