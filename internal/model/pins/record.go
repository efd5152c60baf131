package pins

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// RecordFile is the name of the record, in the directory of its environment.
const RecordFile = "tfrewire.moves.json"

// RecordVersion is the newest form of the record that this build reads. Version 2 adds Via, Renamed, Key, Env,
// Others and Left, and a record that needs none of them is written as version 1.
const RecordVersion = 2

// Record says where the units of one environment were, and which of their states have been copied.
type Record struct {
	Version int `json:"version"`
	// Units is keyed by each unit's path inside the environment.
	Units map[string]Moved `json:"units"`
	// Left are the units that were left at a flat path on purpose, by their paths inside the environment.
	Left []string `json:"left,omitempty"`
}

// Relocated reports whether relocate has put any of the units in a region.
func (r *Record) Relocated() bool {
	for _, moved := range r.Units {
		if !moved.Renamed {
			return true
		}
	}
	return false
}

// Moved is one unit that has moved.
type Moved struct {
	// From is the first path that the unit had, from the record's directory. It may climb out of that.
	From string `json:"from"`
	// Via are the paths that it had after that one, oldest first, if it has moved more than once.
	Via []string `json:"via,omitempty"`
	// Renamed says that mv chose the path, whose first directory then need not be a region.
	Renamed bool `json:"renamed,omitempty"`
	// Key is the key of its state when it last moved, as graph.StateKey gives it.
	Key string `json:"key,omitempty"`
	// State is set once `state move` has taken the unit's pin away.
	State *Copied `json:"state,omitempty"`
}

// Copied is one unit's change of state key. It holds nothing of the state's content.
type Copied struct {
	// From and To are the locations, for people.
	From string `json:"from"`
	To   string `json:"to"`
	// Settings are those of the backend that changed. A local path starts at the repository's root.
	Settings map[string]Setting `json:"settings"`
	// Workspaces describes each state at the old key, as it was when it was copied.
	Workspaces map[string]Snapshot `json:"workspaces"`
	// Env holds the environment variables that choose this key, for one that is built with get_env.
	Env map[string]string `json:"env,omitempty"`
	// Others are the unit's states for other values of those variables.
	Others []Copied `json:"others,omitempty"`
}

// Setting is one backend setting, with and without the pin.
type Setting struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Snapshot identifies one version of a state.
type Snapshot struct {
	Serial uint64 `json:"serial"`
	Digest string `json:"digest"`
}

// NewRecord gives a record of no unit.
func NewRecord() *Record { return &Record{Version: 1, Units: map[string]Moved{}} }

// ReadRecord gives the record of an environment, which is empty when there is no file.
func ReadRecord(files *tree.Tree, environment string) (*Record, error) {
	name := path.Join(environment, RecordFile)
	src, err := files.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return NewRecord(), nil
	}
	invalid := func(line int, cause string) error {
		return diag.Errorf("pins", "Cannot read the record of moves",
			"%s. Restore the file from git.", cause).In(name, line)
	}
	if err != nil {
		return nil, invalid(0, err.Error())
	}
	record := &Record{}
	switch cause, line := syntax.DecodeJSON(src, record); {
	case record.Version > RecordVersion:
		return nil, diag.Errorf("pins", "The record of moves is newer than this tfrewire",
			"It has version %d, and this build reads %d. Upgrade tfrewire.", record.Version, RecordVersion).In(name, 0)
	case cause != "":
		return nil, invalid(line, cause)
	case record.Version < 1 || record.Units == nil:
		return nil, invalid(0, "It lacks its version or its units")
	}
	return record, nil
}

// Change writes the record into its environment.
func (r *Record) Change(environment string) (tree.Change, error) {
	for _, moved := range r.Units {
		byEnv := moved.State != nil && len(moved.State.Env) > 0
		if moved.Renamed || moved.Key != "" || len(moved.Via) > 0 || byEnv || len(r.Left) > 0 {
			r.Version = max(r.Version, 2)
		}
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	return tree.Change{Path: path.Join(environment, RecordFile), Data: data.Bytes()}, err
}

// RecordOf finds the record that lists the unit in dir, and that record's environment. The record is nil
// for a unit that never moved.
func RecordOf(files *tree.Tree, dir string) (*Record, string, error) {
	for environment := dir; environment != "." && !strings.HasPrefix(environment, ".."); {
		environment = path.Dir(environment)
		if files.Stat(path.Join(environment, RecordFile)) != tree.File {
			continue
		}
		record, err := ReadRecord(files, environment)
		if err != nil {
			return nil, "", err
		}
		if _, listed := record.Units[tree.Rel(environment, dir)]; listed {
			return record, environment, nil
		}
	}
	return nil, "", nil
}
