package pins

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// RecordFile is the name of the record, in the directory of its environment.
const RecordFile = "tfrewire.moves.json"

// Record says where the units of one environment were, and which of their states have been copied.
type Record struct {
	Version int `json:"version"`
	// Units is keyed by each unit's path inside the environment.
	Units map[string]Moved `json:"units"`
}

// Moved is one unit that relocate moved.
type Moved struct {
	// From is the former path inside the environment.
	From string `json:"from"`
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

// ReadRecord gives the record of an environment, which is empty when there is no file.
func ReadRecord(files *tree.Tree, environment string) (*Record, error) {
	name := path.Join(environment, RecordFile)
	src, err := files.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &Record{Version: Version, Units: map[string]Moved{}}, nil
	}
	invalid := func(line int, cause string) error {
		return diag.Errorf("pins", "Cannot read the record of moves", "%s. Restore the file from git.", cause).In(name, line)
	}
	if err != nil {
		return nil, invalid(0, err.Error())
	}
	record := &Record{}
	switch cause, line := syntax.DecodeJSON(src, record); {
	case record.Version > Version:
		return nil, diag.Errorf("pins", "The record of moves is newer than this tfrewire",
			"It has version %d, and this build reads %d. Upgrade tfrewire.", record.Version, Version).In(name, 0)
	case cause != "":
		return nil, invalid(line, cause)
	case record.Version < 1 || record.Units == nil:
		return nil, invalid(0, "It lacks its version or its units")
	}
	return record, nil
}

// Change writes the record into its environment.
func (r *Record) Change(environment string) (tree.Change, error) {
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
