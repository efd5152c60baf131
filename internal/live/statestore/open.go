package statestore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// Target is a unit in one version of the repository.
type Target struct {
	Version *Version
	// Unit is as that version evaluates with Env.
	Unit *graph.Unit
	// Env holds environment variables besides the user's, for a key that is built with get_env.
	Env map[string]string
	// AsWritten leaves the unit in the workspace that its code or the environment sets, if either sets one.
	// Otherwise the store reaches every workspace.
	AsWritten bool
}

// Open initialises a unit's backend, and finds out where that keeps the state.
func (w *Worker) Open(ctx context.Context, target Target) (*Store, error) {
	s, err := w.newStore(ctx, target)
	if err != nil {
		return nil, err
	}
	if err := s.initialise(ctx, adjustments{}); err != nil {
		return nil, err
	}
	if err := s.readBackend(); err != nil {
		return nil, err
	}
	return s, s.requireEvaluatedLocation()
}

// Elsewhere opens another key of the same backend, with the same unit's Terragrunt.
func (s *Store) Elsewhere(ctx context.Context, settings Settings) (*Store, error) {
	other, err := s.worker.newStore(ctx, s.target)
	if err != nil {
		return nil, err
	}
	other.kind, other.Settings = s.kind, settings
	other.locate()
	changed := Settings{}
	for _, name := range s.Settings.differing(settings) {
		changed[name] = settings[name]
	}
	if s.kind == local {
		other.local, changed = other.standInFor(settings)
		// Without a backend block, init ignores the settings that it is given.
		block := []byte(`{"terraform": {"backend": {"local": {}}}}`)
		if err := other.replace(other.unitFile(keyOverride), block); err != nil {
			return nil, err
		}
	}
	// Init would offer to migrate a terraform.tfstate in the unit's directory to the other key.
	if err := other.replace(other.unitFile(backend.LocalFile), nil); err != nil {
		return nil, err
	}
	if err := other.initialise(ctx, adjustments{settings: changed}); err != nil {
		return nil, err
	}
	saved, err := other.savedBackend()
	if err != nil {
		return nil, err
	}
	if ignored := changed.differing(flattened(saved.Config.Value)); len(ignored) > 0 {
		return nil, fmt.Errorf("the unit's arguments for init overrule the %s of %s", ignored[0], other.Location)
	}
	return other, nil
}

func (w *Worker) newStore(ctx context.Context, target Target) (*Store, error) {
	s := &Store{worker: w, target: target, workdir: w.nextWorkdir(), originals: map[string][]byte{}}
	w.stores = append(w.stores, s)
	s.env = target.environment()
	return s, s.workdir.Show(ctx, target.Version.onDisk)
}

// environment adds to Env what extra_arguments set for the commands that reach the state. A unit seldom gives its
// AWS_PROFILE to `workspace list` too.
func (t Target) environment() []string {
	set := t.Unit.OwnEnvironment("init", "plan", "state")
	maps.DeleteFunc(set, func(name, value string) bool {
		isForTools := strings.HasPrefix(name, "TF_") || strings.HasPrefix(name, "TG_") || name == "PATH"
		return isForTools || !eval.KnownText(value) || t.readsVariable(name)
	})
	var env []string
	for _, variables := range []map[string]string{set, t.Env} {
		for name, value := range variables {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// readsVariable errs towards true. What get_env gives must stay as it is.
func (t Target) readsVariable(name string) bool {
	if !t.Unit.CallsGetEnv {
		return false
	}
	for _, config := range t.Unit.Configs() {
		if strings.Contains(string(config.File.Src), `get_env("`+name+`"`) {
			return true
		}
	}
	return false
}

// initialise runs init, and finds the directory in which that saved the backend.
func (s *Store) initialise(ctx context.Context, adjust adjustments) error {
	adjust.anyWorkspace = s.Adjusted()
	// The workspace that was last selected in the checkout need not exist at this key.
	if err := s.replace(s.unitFile(tree.TerraformCache+"/"+selectionFile), nil); err != nil {
		return err
	}
	err := s.tryInit(ctx, adjust)
	if err != nil && ctx.Err() == nil && s.canSkipOutputs() {
		// A dependency that was never applied stops Terragrunt before it looks for this unit's state.
		adjust.noOutputs = true
		if s.tryInit(ctx, adjust) == nil {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	s.workingDir, err = s.workdir.WorkingDir(ctx, s.target.Unit.Dir, s.env)
	return err
}

func (s *Store) tryInit(ctx context.Context, adjust adjustments) error {
	if err := s.adjust(adjust); err != nil {
		return err
	}
	_, err := s.run(ctx, nil, "init", "-no-color", "-input=false")
	return err
}

func (s *Store) canSkipOutputs() bool {
	u := s.target.Unit
	return len(u.Dependencies) > 0 && !slices.ContainsFunc(u.Location.Unknowns(), eval.Origin.FromState)
}

// Workspace gives the TF_WORKSPACE that the unit's code sets, or else the user's environment, or "".
func (t Target) Workspace(env []string) string {
	own := t.Unit.Unit.Environment("init", "plan", "state", "workspace")
	return cmp.Or(own[workspaceVariable], graph.Environ(env)[workspaceVariable])
}

// savedBackend is what init notes of the backend.
type savedBackend struct {
	Type   string                  `json:"type"`
	Config ctyjson.SimpleJSONValue `json:"config"`
}

func (s *Store) savedBackend() (savedBackend, error) {
	saved := struct {
		Backend savedBackend `json:"backend"`
	}{savedBackend{Type: local, Config: ctyjson.SimpleJSONValue{Value: Settings{}.value()}}}
	data, err := os.ReadFile(filepath.Join(s.dataDir(), backend.LocalFile))
	if errors.Is(err, fs.ErrNotExist) {
		// Code with no backend block has a local state, and init saves nothing.
		return saved.Backend, nil
	}
	if err != nil || json.Unmarshal(data, &saved) != nil {
		return savedBackend{}, errors.New("cannot read the backend's settings that init saved")
	}
	return saved.Backend, nil
}

func (s *Store) readBackend() error {
	saved, err := s.savedBackend()
	if err != nil {
		return err
	}
	s.kind, s.Settings = saved.Type, flattened(saved.Config.Value)
	if s.kind == local {
		s.local, s.Settings = s.localBackend(s.Settings)
	}
	s.locate()
	return nil
}

func (s *Store) locate() {
	config := s.target.Unit.Backend
	config.Type = s.kind
	s.Location, _ = s.Settings.locate(s.target.Version.files, config)
}

// requireEvaluatedLocation stops a key that is another in a copy of the checkout, where it would pass for empty:
//
//	key = md5(get_terragrunt_dir())
func (s *Store) requireEvaluatedLocation() error {
	evaluated := s.target.Unit.Location
	key := s.Location.String()
	if s.Location.CouldBe(evaluated) && s.workdir.Real(key) == key {
		return nil
	}
	return fmt.Errorf("in a copy of the checkout, Terragrunt gives %s the state %s, where tfrewire finds %s; "+
		"correct the values in the config, or make the key independent of where the checkout is",
		s.target.Unit.Dir, key, evaluated)
}
