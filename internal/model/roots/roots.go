package roots

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Root is a plain root, with either its Runs or the reason why they are not known.
type Root struct {
	Dir         string
	Runs        []Run
	Unexplained *Unexplained
}

// Unexplained says why it is not known how a root is run.
type Unexplained struct {
	// Cause and Remedy are sentences.
	Cause, Remedy string
	// Range is the code or the config that the cause is about. Its line is 0 for a whole file.
	Range hcl.Range
	// Config is the adopt block that would settle it, ready to paste, or "". Roots that one block covers have the
	// same text.
	Config string
}

func unexplained(where hcl.Range, remedy, format string, args ...any) *Unexplained {
	return &Unexplained{Cause: fmt.Sprintf(format, args...), Remedy: remedy, Range: where}
}

// Explain says how each of the roots in dirs is run, in their order. Give it all the roots of the repository, those
// that units run already too, so that it sees two runs that collide, and proposes no glob that takes in too much.
//
// The diagnostics are about the adopt blocks. An error leaves its root unexplained.
func Explain(loader *module.Loader, settings *config.Config, dirs []string) ([]Root, diag.List) {
	repo := &repository{loader: loader, files: loader.Tree, dirs: dirs}
	studies := parallel.Map(dirs, func(dir string) *study {
		return repo.study(dir, settings.AdoptFor(dir, repo.loader.HasBackend))
	})
	noteWorkspacesRead(studies)
	parallel.Each(studies, (*study).judge)
	leaveCollisions(studies)
	repo.propose(studies)

	problems := repo.idleBlocks(settings)
	all := make([]Root, len(dirs))
	for i, s := range studies {
		all[i] = Root{Dir: s.dir, Unexplained: s.left}
		if s.left == nil {
			all[i].Runs = s.runs
			problems = append(problems, s.environmentsLeftOut()...)
		}
		// A mistake in a block is the same for all of its roots, and is told once.
		sameLine := func(told diag.Diagnostic) bool { return told.Line == s.invalid.Line }
		if s.invalid != nil && !slices.ContainsFunc(problems, sameLine) {
			problems = append(problems, *s.invalid)
		}
	}
	return all, problems
}

// study is what is known of one root.
type study struct {
	*repository
	dir  string
	code *module.Module
	// block is the merged adopt blocks. It sets nothing if none matches.
	block   *config.Adopt
	invalid *diag.Diagnostic
	// bare is the root with no arguments, and runs is what the block makes of it.
	bare       Run
	runs       []Run
	families   []*family
	workspaces workspaceUse

	left *Unexplained
	// proposal is the block that would settle what is left, or nil.
	proposal *proposal
}

func (r *repository) study(dir string, block *config.Adopt) *study {
	s := &study{repository: r, dir: dir, code: r.loader.Load(dir), block: block}
	s.bare = Run{Root: dir, Dir: dir}.located(r.loader)
	s.families = s.findFamilies()
	s.workspaces = s.findWorkspaceUse()
	if block == nil {
		s.block, s.runs = &config.Adopt{}, []Run{s.bare}
		return s
	}
	described, err := block.Evaluate(dir)
	if invalid := (diag.Diagnostic{}); errors.As(err, &invalid) {
		s.invalid = &invalid
		return s
	}
	for _, values := range described {
		s.runs = append(s.runs, newRun(dir, values).located(r.loader))
	}
	return s
}

// described reports whether an adopt block matches the root.
func (s *study) described() bool { return s.block.Roots != "" }

func newRun(root string, values config.AdoptValues) Run {
	run := Run{Root: root, Dir: root, Env: values.Env, Vars: values.Vars}
	if values.Into != "" {
		run.Dir = path.Clean(values.Into)
	}
	if values.Workspace != backend.DefaultWorkspace {
		run.Workspace = values.Workspace
	}
	for _, text := range values.BackendConfig {
		// Terraform too takes anything with an equals sign for a setting.
		if key, value, isSetting := strings.Cut(text, "="); isSetting {
			run.BackendConfig = append(run.BackendConfig, BackendConfig{Key: key, Value: value})
		} else {
			run.BackendConfig = append(run.BackendConfig, BackendConfig{File: path.Clean(text)})
		}
	}
	for _, file := range values.VarFiles {
		run.VarFiles = append(run.VarFiles, path.Clean(file))
	}
	return run
}
