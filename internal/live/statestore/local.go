package statestore

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// localKey is the two settings of a local backend, as absolute paths.
type localKey struct{ path, workspaceDir string }

func localKeyFrom(dir string, settings Settings) localKey {
	return localKey{
		path:         from(dir, cmp.Or(settings.text("path"), backend.LocalFile)),
		workspaceDir: from(dir, cmp.Or(settings.text("workspace_dir"), backend.LocalWorkspaces)),
	}
}

// file holds a workspace's state. No link leads to it.
func (k localKey) file(workspace string) string {
	if workspace == backend.DefaultWorkspace {
		return resolved(k.path)
	}
	return resolved(filepath.Join(k.workspaceDir, workspace, backend.LocalFile))
}

// resolved follows the links in as much of a path as exists.
func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	if name == filepath.Dir(name) {
		return name
	}
	return filepath.Join(resolved(filepath.Dir(name)), filepath.Base(name))
}

// inCopy reports whether a path leads to the copy of the checkout, and not through a link to something real.
func (s *Store) inCopy(name string) bool {
	name = resolved(name)
	return s.workdir.Real(name) != name
}

// localState ties the files that Terraform uses in the copy of the checkout to the real ones.
type localState struct {
	store *Store
	// used is what Terraform opens. shown differs from it for a relative path: Terragrunt copies that from the
	// unit's directory to its cache.
	actual, used, shown localKey
	// seen holds each workspace's real file as it was last read, with nil for none.
	seen map[string][]byte
	// modes holds the permissions for files that are new.
	modes map[string]os.FileMode
	// pending holds the files that git is to track, by workspace.
	pending map[string][]byte
}

func (s *Store) newLocalState(actual, used, shown localKey) *localState {
	return &localState{
		store: s, actual: actual, used: used, shown: shown,
		seen: map[string][]byte{}, modes: map[string]os.FileMode{}, pending: map[string][]byte{},
	}
}

// localBackend takes the settings that init saved in the copy, and gives those that they stand for.
func (s *Store) localBackend(saved Settings) (*localState, Settings) {
	shown := localKeyFrom(s.unitFile("."), saved)
	actual := localKey{s.workdir.Real(shown.path), s.workdir.Real(shown.workspaceDir)}
	files := s.target.Version.files
	settings := Settings{
		"path":          cty.StringVal(files.Join(".", filepath.ToSlash(actual.path))),
		"workspace_dir": cty.StringVal(files.Join(".", filepath.ToSlash(actual.workspaceDir))),
	}
	return s.newLocalState(actual, localKeyFrom(s.workingDir, saved), shown), settings
}

// standInFor gives the settings of files in the copy that take the place of a real key's.
func (s *Store) standInFor(actual Settings) (*localState, Settings) {
	used := localKeyFrom(s.workdir.Path(".git/stand-in/"+s.target.Unit.Dir), Settings{})
	settings := Settings{"path": cty.StringVal(used.path), "workspace_dir": cty.StringVal(used.workspaceDir)}
	return s.newLocalState(localKeyFrom(s.target.Version.files.Abs("."), actual), used, used), settings
}

func (l *localState) workspaces() []string {
	names := []string{backend.DefaultWorkspace}
	entries, _ := os.ReadDir(l.actual.workspaceDir)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// content gives a workspace's file as the store's version of the repository has it, or nil.
func (l *localState) content(workspace string) ([]byte, error) {
	if data := l.pending[workspace]; data != nil {
		return data, nil
	}
	file := l.actual.file(workspace)
	if planned := l.store.target.Version.onDisk.Files[l.name(workspace)]; planned != "" {
		file = planned
	}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// name is the path of a workspace's file in the tree.
func (l *localState) name(workspace string) string {
	return l.store.target.Version.files.Join(".", filepath.ToSlash(l.actual.file(workspace)))
}

// copyIn brings the copy of a workspace's file up to date.
func (l *localState) copyIn(workspace string) error {
	data, err := l.content(workspace)
	l.seen[workspace] = data
	for _, file := range []string{l.used.file(workspace), l.shown.file(workspace)} {
		if err == nil && l.store.inCopy(file) {
			// The directory is what makes a workspace exist.
			err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), put(file, data))
		}
	}
	return err
}

func (l *localState) requireUnlocked(workspace string) error {
	file := l.actual.file(workspace)
	if !isLocked(file) {
		return nil
	}
	var lock struct{ ID, Operation, Who, Created string }
	info, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".lock.info"))
	locked := &LockedError{Location: l.store.Location.String()}
	if json.Unmarshal(info, &lock) == nil {
		locked.Holder = fmt.Sprintf("ID: %s, Operation: %s, Who: %s, Created: %s",
			lock.ID, lock.Operation, lock.Who, lock.Created)
	}
	return locked
}

// write lets push write the copy of a workspace's file, and then puts that in the place of the real one.
func (l *localState) write(workspace string, push func() error) error {
	used := l.used.file(workspace)
	if !l.store.inCopy(used) {
		return l.writeInPlace(workspace, used, push)
	}
	if err := push(); err != nil {
		return err
	}
	data, err := os.ReadFile(used)
	if err != nil {
		return err
	}
	if _, tracked := l.pending[workspace]; tracked {
		l.pending[workspace] = data
		return nil
	}
	if err := l.requireUnlocked(workspace); err != nil {
		return err
	}
	current, err := l.content(workspace)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, l.seen[workspace]) {
		return fmt.Errorf("%s changed during the write, and was left as it is; run the command again", l.name(workspace))
	}
	return replaceWhole(l.actual.file(workspace), data, l.mode(workspace))
}

// writeInPlace is for a file outside the checkout, which Terraform writes itself. A write that fails is taken back.
func (l *localState) writeInPlace(workspace, file string, push func() error) error {
	before := l.seen[workspace]
	// Terraform would let everyone read the files that it creates.
	names := []string{file, file + ".backup"}
	err := os.MkdirAll(filepath.Dir(file), 0o777)
	for _, name := range names {
		err = errors.Join(err, createWithMode(name, l.mode(workspace)))
	}
	if err == nil {
		err = push()
	}
	if after, _ := os.ReadFile(file); err != nil && len(after) > 0 && !json.Valid(after) {
		err = errors.Join(err, os.WriteFile(file, before, l.mode(workspace)))
	}
	for _, name := range names {
		if info, missing := os.Stat(name); missing == nil && info.Size() == 0 && !isLocked(name) {
			_ = os.Remove(name)
		}
	}
	return err
}

// mode is that of the file, if it is there.
func (l *localState) mode(workspace string) os.FileMode {
	if info, err := os.Stat(l.actual.file(workspace)); err == nil {
		return info.Mode().Perm()
	}
	return 0o600 | l.modes[workspace]
}
