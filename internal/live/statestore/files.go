package statestore

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// SameKey reports whether two stores certainly hold the same states, in every workspace.
func (s *Store) SameKey(other *Store) bool {
	if s.local == nil {
		return s.Location.Same(other.Location) || s.Settings.Equal(other.Settings)
	}
	return s.SharesFile(other, backend.DefaultWorkspace) && s.SharesFile(other, "any-other")
}

// SharesFile reports whether two local keys keep a workspace in one file. That is so for every workspace but the
// default where only path differs, and for all where a link leads from one key to the other.
func (s *Store) SharesFile(other *Store, workspace string) bool {
	if s.local == nil || other.local == nil {
		return false
	}
	own, others := s.local.actual.file(workspace), other.local.actual.file(workspace)
	ownInfo, ownMissing := os.Stat(own)
	othersInfo, othersMissing := os.Stat(others)
	return own == others || ownMissing == nil && othersMissing == nil && os.SameFile(ownInfo, othersInfo)
}

// Tracked gives the path of a workspace's local state, and whether git tracks that.
func (s *Store) Tracked(workspace string) (string, bool) {
	if s.local == nil {
		return "", false
	}
	name := s.local.name(workspace)
	options := s.worker.space.options
	return name, options.Checkout.InGit() && !tree.Outside(name) && options.Graph.Tree.Tracked(name)
}

// KeepLike has a workspace's local state kept as that of source is. A new file gets the source's permissions, less
// those of others. Where git tracks either, the file is not written, and Changes holds it.
func (s *Store) KeepLike(source *Store, workspace string) error {
	if s.local == nil || source.local == nil {
		return nil
	}
	s.local.modes[workspace] = source.local.mode(workspace) & 0o060
	name, tracked := s.Tracked(workspace)
	_, sourceTracked := source.Tracked(workspace)
	if !tracked && !sourceTracked || tree.Outside(name) {
		return nil
	}
	data, err := s.local.content(workspace)
	s.local.pending[workspace] = data
	return err
}

// Changes gives the local states that the caller must commit.
func (s *Store) Changes() []tree.Change {
	if s.local == nil {
		return nil
	}
	var changes []tree.Change
	for _, workspace := range slices.Sorted(maps.Keys(s.local.pending)) {
		name, tracked := s.Tracked(workspace)
		data := s.local.pending[workspace]
		before, _ := os.ReadFile(s.local.actual.file(workspace))
		if data != nil && (!tracked || !bytes.Equal(data, before)) {
			changes = append(changes, tree.Change{Path: name, Data: data})
		}
	}
	return changes
}

// replaceWhole writes a file so that a full disk or a kill leaves it as it was.
func replaceWhole(name string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	// The name ends as the state's does, so that what ignores the one ignores the other.
	partial := filepath.Join(filepath.Dir(name), ".tfrewire-partial."+filepath.Base(name))
	defer func() { _ = os.Remove(partial) }()
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, name)
}

func createWithMode(name string, mode os.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(mode), file.Close())
}

// rewrittenByPush finds the fields in which a copy may differ from its source.
var rewrittenByPush = regexp.MustCompile(`"(serial|terraform_version)":[^,]*(,|$)|\s`)

// CutShort reports whether a local state's file is no more than the start of a copy of another.
func CutShort(file, source string) bool {
	data, err := os.ReadFile(file)
	if err != nil || len(data) == 0 || json.Valid(data) || isLocked(file) {
		return false
	}
	whole, err := os.ReadFile(source)
	if err != nil || !json.Valid(whole) {
		return false
	}
	isStart := bytes.HasPrefix(whole, data)
	return isStart || bytes.HasPrefix(rewrittenByPush.ReplaceAll(whole, nil), rewrittenByPush.ReplaceAll(data, nil))
}
