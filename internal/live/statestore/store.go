package statestore

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// selectionFile, in Terraform's data directory, names the selected workspace.
const selectionFile = "environment"

// Store is one state key, as a unit's Terragrunt reaches it.
type Store struct {
	// Location and Settings are those that init was given, with nothing unknown.
	Location backend.Location
	Settings Settings

	worker  *Worker
	target  Target
	workdir *scratch.Workdir
	env     []string
	// originals holds the files of the copy that were adjusted, with nil for one that was not there.
	originals map[string][]byte
	// workingDir is where Terragrunt runs Terraform.
	workingDir string
	// kind is the backend's type.
	kind string
	// local is nil for a remote backend.
	local *localState
	// workspaces is nil until they have been listed.
	workspaces []string
}

func (s *Store) run(ctx context.Context, stdin []byte, args ...string) (tool.Result, error) {
	result, err := s.workdir.Terragrunt(ctx, s.target.Unit.Dir, tool.Command{Args: args, Stdin: stdin, Env: s.env})
	if err != nil && strings.Contains(result.Stderr, "acquiring the state lock") {
		return result, &LockedError{Location: s.Location.String(), Holder: lockHolder(result.Stderr)}
	}
	return result, err
}

func (s *Store) dataDir() string {
	// A TF_DATA_DIR of the user's does not reach the copies.
	dir := cmp.Or(s.target.Unit.OwnEnvironment("init")["TF_DATA_DIR"], tree.TerraformCache)
	return from(s.workingDir, dir)
}

// from resolves a path that may be relative.
func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Adjusted reports whether TF_WORKSPACE had to be unset, so that the unit was not run just as it is written.
func (s *Store) Adjusted() bool {
	return !s.target.AsWritten && s.target.Workspace(s.worker.space.options.Env) != ""
}

// Hosted reports whether a service names the workspaces, so that the key is the name of one.
func (s *Store) Hosted() bool { return s.kind == "remote" || s.kind == "cloud" }

// Workspaces lists the workspaces that the backend has at this key.
func (s *Store) Workspaces(ctx context.Context) ([]string, error) {
	if s.local != nil {
		return s.local.workspaces(), nil
	}
	if s.workspaces != nil {
		return slices.Clone(s.workspaces), nil
	}
	result, err := s.run(ctx, nil, "workspace", "list", "-no-color")
	if err != nil && !strings.Contains(result.Stderr, "workspaces not supported") {
		return nil, err
	}
	s.workspaces = []string{}
	for line := range strings.Lines(string(result.Stdout)) {
		// A name stands alone on its line, after "* " if it is the current one and else after two spaces.
		isListed := line[0] == '*' || strings.HasPrefix(line, "  ")
		fields := strings.Fields(strings.TrimPrefix(line, "*"))
		if isListed && len(fields) == 1 {
			s.workspaces = append(s.workspaces, fields[0])
		}
	}
	return slices.Clone(s.workspaces), nil
}

// enter selects a workspace for the next run. It reports false for one that does not exist, and creates none.
func (s *Store) enter(ctx context.Context, workspace string) (bool, error) {
	if s.Hosted() {
		// Init has selected the one that the key names.
		return true, nil
	}
	if s.local != nil {
		if err := s.local.copyIn(workspace); err != nil {
			return false, err
		}
	} else if workspace != backend.DefaultWorkspace {
		names, err := s.Workspaces(ctx)
		if err != nil || !slices.Contains(names, workspace) {
			return false, err
		}
	}
	return true, put(filepath.Join(s.dataDir(), selectionFile), []byte(workspace))
}

// stayedIn is false after a run in which a hook selected a workspace of its own. The unit reaches no other.
func (s *Store) stayedIn(workspace string) bool {
	selected, _ := os.ReadFile(filepath.Join(s.dataDir(), selectionFile))
	return s.Hosted() || strings.TrimSpace(string(selected)) == workspace
}

// Pull reads a workspace's state.
func (s *Store) Pull(ctx context.Context, workspace string) (Document, error) {
	exists, err := s.enter(ctx, workspace)
	if err != nil || !exists {
		return Document{}, err
	}
	result, err := s.run(ctx, nil, "state", "pull", "-no-color")
	if err != nil || !s.stayedIn(workspace) {
		return Document{}, err
	}
	return Parse(result)
}

// Push writes a workspace's state, under its lock. Terraform refuses where the key holds an unrelated or a later one.
func (s *Store) Push(ctx context.Context, workspace string, state Document) error {
	return s.push(ctx, workspace, state, "-")
}

// Overwrite writes a workspace's state, under its lock, whatever the key holds.
func (s *Store) Overwrite(ctx context.Context, workspace string, state Document) error {
	return s.push(ctx, workspace, state, "-force", "-")
}

func (s *Store) push(ctx context.Context, workspace string, state Document, args ...string) error {
	exists, err := s.enter(ctx, workspace)
	if err == nil && !exists {
		// This selects it too.
		_, err = s.run(ctx, nil, "workspace", "new", "-no-color", workspace)
		s.workspaces = nil
	}
	if err != nil {
		return err
	}
	write := func() error {
		_, err := s.run(ctx, state.raw, append([]string{"state", "push", "-no-color", "-lock-timeout=0s"}, args...)...)
		if err == nil && !s.stayedIn(workspace) {
			return errors.New("a hook selected another workspace than " + workspace + " for the write")
		}
		return err
	}
	if s.local != nil {
		return s.local.write(workspace, write)
	}
	return write()
}
