package roots

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// judge decides whether the root's runs are known.
func (s *study) judge() {
	if s.invalid != nil {
		where := hcl.Range{Filename: s.invalid.File, Start: hcl.Pos{Line: s.invalid.Line}}
		s.left = unexplained(where, "Correct the adopt block.", "%s. %s", s.invalid.Summary, s.invalid.Detail)
		return
	}
	for _, run := range s.runs {
		s.left = cmp.Or(s.left, s.badBackendConfig(run), s.badWorkspace(run), s.badDirectory(run))
	}
	if s.left == nil {
		s.left = s.badFiles()
	}
	if s.left != nil {
		return
	}
	s.left = cmp.Or(s.incompleteBackend(), s.strayFile(), s.strayWorkspaces())
	if s.left != nil {
		s.proposal = s.guess()
	}
}

// remedy says how to give an attribute. none is the value that says that the root needs no such thing.
func (s *study) remedy(attribute, none string) string {
	text := "Say how it is run in an adopt block"
	if s.described() {
		text = "Give its adopt block " + attribute
	}
	if none != "" {
		text += fmt.Sprintf(", with %s = %s if it is run without", attribute, none)
	}
	return text + "."
}

func inEnvironment(run Run) string {
	if run.Env == "" {
		return ""
	}
	return " in " + run.Env
}

// missingSettings lists what the run's backend needs from init's command line, and does not get.
func missingSettings(run Run) []string {
	var names []string
	for _, origin := range run.Location.Unknowns() {
		// The "workspace name" that a cloud block with tags lacks is no setting.
		if origin.Kind == eval.EmptySetting && syntax.IsIdentifier(origin.Name) {
			names = append(names, origin.Name)
		}
	}
	return names
}

func (s *study) incompleteBackend() *Unexplained {
	decl, declared := s.code.Backend()
	if !declared {
		return nil
	}
	where := decl.Block.DefRange()
	for _, run := range s.runs {
		if missing := missingSettings(run); len(missing) > 0 {
			return unexplained(where, s.remedy("backend_config", ""),
				"Its backend is incomplete: nothing sets %s%s.", strings.Join(missing, ", "), inEnvironment(run))
		}
		// key = "${var.env}/vpc", which OpenTofu allows; or an address that TF_HTTP_ADDRESS gives to each run.
		for _, origin := range run.Location.Unknowns() {
			namesState := origin.Kind == eval.BackendEnvVariable && !eval.KnownText(run.Location.Key) &&
				run.Location.Backend != "remote"
			if origin.Kind == eval.Variable || namesState {
				return unexplained(where, s.remedy("backend_config, var_files or vars", ""),
					"Where its state is depends on %s, which nothing sets%s.", origin, inEnvironment(run))
			}
		}
	}
	return nil
}

// strayFile finds a backend file or a var file that the root seems to be run with, where the config is silent.
func (s *study) strayFile() *Unexplained {
	for _, f := range s.families {
		where, names := hcl.Range{Filename: f.paths()[0]}, words.Some(f.paths(), 3)
		switch {
		case f.backend && f.own && s.block.BackendConfig == nil:
			return unexplained(where, s.remedy("backend_config", "[]"),
				"It has settings for its backend in %s, which nothing explains.", names)
		case s.block.VarFiles == nil && s.seemsPassed(f):
			return unexplained(where, s.remedy("var_files", "[]"),
				"It has variables in %s, which Terraform loads only when asked to.", names)
		}
	}
	return nil
}

// seemsPassed reports whether a family of files is evidence that the root is run with var files. One outside the root
// may be meant for other roots, which share a variable such as region with this one.
func (s *study) seemsPassed(f *family) bool {
	switch {
	case f.example:
		return false
	case f.own && !f.backend:
		return true
	case slices.ContainsFunc(f.names(), s.needs):
		return true
	}
	return !f.backend && !f.perEnvironment() && !s.described() && all(f.names(), s.declares)
}

func (s *study) strayWorkspaces() *Unexplained {
	if s.workspaces.sign == "" || s.block.Workspace != nil {
		return nil
	}
	return unexplained(s.workspaces.where, s.remedy("workspace", `"default"`),
		"It %s, and nothing says which workspaces it is run in.", s.workspaces.sign)
}

func (s *study) badBackendConfig(run Run) *Unexplained {
	if _, declared := s.code.Backend(); !declared && len(run.BackendConfig) > 0 {
		return unexplained(s.block.BackendConfig.Range, "Give it a later block with backend_config = [].",
			"It has no backend block, so Terraform would ignore its backend_config.")
	}
	for _, given := range run.BackendConfig {
		switch {
		case given.File == "" && given.Key == "":
			return unexplained(s.block.BackendConfig.Range, "Write a file's path, or KEY=VALUE.",
				"%q names no setting.", "="+given.Value)
		case given.Value == valuePlaceholder:
			return unexplained(s.block.BackendConfig.Range, "Put what init is given in its place.",
				"Its backend_config still has the placeholder %s for %s.", valuePlaceholder, given.Key)
		}
	}
	return nil
}

func (s *study) badWorkspace(run Run) *Unexplained {
	switch {
	case run.Workspace == workspacePlaceholder:
		return unexplained(s.block.Range, "List the names that `terraform workspace list` prints.",
			"Its adopt block still has the placeholder %s.", workspacePlaceholder)
	case url.PathEscape(run.Workspace) != run.Workspace:
		return unexplained(s.block.Workspace.Range, "Use the name that `terraform workspace list` prints.",
			"%q cannot be the name of a workspace.", run.Workspace)
	}
	return nil
}

func leavesRepository(name string) bool { return tree.IsAbs(name) || tree.Outside(name) }

func (s *study) badDirectory(run Run) *Unexplained {
	if run.Dir == run.Root {
		return nil
	}
	const remedy = "Choose another directory with into."
	where := s.block.Into.Range
	if leavesRepository(run.Dir) {
		return unexplained(where, remedy, "%s is outside the repository, where paths start.", run.Dir)
	}
	if strings.Contains("/"+run.Dir, "/.") {
		return unexplained(where, remedy, "%q is or lies in a hidden directory, or is the repository's root.", run.Dir)
	}
	for dir := run.Dir; dir != "."; dir = path.Dir(dir) {
		if kind := s.files.Lstat(dir); kind == tree.File || kind == tree.Link {
			return unexplained(where, remedy, "%s is a file or a link, so %s cannot be made.", dir, run.Dir)
		}
	}
	if unit.FileIn(s.files, run.Dir) != "" {
		// The unit exists, and what has been put beside it since is its owner's choice.
		return nil
	}
	for _, entry := range s.files.List(run.Dir) {
		file := path.Join(run.Dir, entry.Name)
		replaces := entry.Kind != tree.Dir && s.files.Stat(path.Join(run.Root, entry.Name)) != tree.Missing
		loads := unit.LoadsUnasked(entry.Name) && !slices.Contains(run.VarFiles, file)
		if syntax.IsTerraform(entry.Name) || replaces || loads {
			return unexplained(where, remedy, "Terragrunt would copy %s over the root's files.", file)
		}
	}
	return nil
}

// badFiles finds a file of a run that cannot be read. If only some environments lack theirs, it proposes the others.
func (s *study) badFiles() *Unexplained {
	var first *Unexplained
	var whole []string
	for _, run := range s.runs {
		var fault *Unexplained
		for _, given := range run.BackendConfig {
			if given.File != "" {
				fault = cmp.Or(fault, s.badFile(run, s.block.BackendConfig, given.File))
			}
		}
		for _, file := range run.VarFiles {
			fault = cmp.Or(fault, s.badFile(run, s.block.VarFiles, file))
		}
		if fault == nil {
			whole = append(whole, run.Env)
		}
		first = cmp.Or(first, fault)
	}
	if first != nil && len(whole) > 0 && first.Remedy == createIt {
		first.Remedy = "Create it. If the root is not run in that environment, " +
			"give it a later block that lists its own."
		s.proposal = &proposal{environments: whole}
	}
	return first
}

const createIt = "Create it, or correct the path, which starts at the repository's root."

func (s *study) badFile(run Run, attr *hcl.Attribute, file string) *Unexplained {
	if leavesRepository(file) {
		return unexplained(attr.Range, "Give a path from the repository's root.",
			"%s is outside the repository, so another checkout would not find it.", file)
	}
	if s.files.Stat(file) != tree.File {
		remedy := createIt
		if example := s.exampleOf(file); example != "" {
			remedy = "Copy it from " + example + ", and fill it in."
		}
		return unexplained(attr.Range, remedy, "Its %s%s names %s, and there is no such file.",
			attr.Name, inEnvironment(run), file)
	}
	// A var file that is encrypted here is only passed on. A backend file decides where the state is.
	if err := s.loader.Syntax.Read(s.files, file).Err; err != nil && attr == s.block.BackendConfig {
		where := hcl.Range{Filename: file, Start: hcl.Pos{Line: err.Line}}
		return unexplained(where, "Make it readable, and adopt again.",
			"Its backend file cannot be read: %s.", strings.TrimSuffix(err.Summary, "."))
	}
	return nil
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
