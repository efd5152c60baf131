// Package copies holds the record of the units that `region add` made.
//
// The record is a file in the new region's directory, so it survives a squash merge and an edit of a copy. Its paths
// start at the repository's root, so it says nothing of a directory that somebody copied by hand, record and all.
package copies

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// RecordFile is the name of the record.
const RecordFile = "tfrewire.copies.json"

// Version is the newest form of the record that this build reads.
const Version = 1

// Record lists the copies in one region's directory.
type Record struct {
	Version int `json:"version"`
	// Originals gives the unit that each one was copied from, by the directory that it was copied to.
	Originals map[string]string `json:"copied_from"`
}

// Read gives the record in a directory, which is empty when there is no file.
func Read(files *tree.Tree, dir string) (*Record, error) {
	name := path.Join(dir, RecordFile)
	src, err := files.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &Record{Version: Version, Originals: map[string]string{}}, nil
	}
	invalid := func(line int, cause string) error {
		return diag.Errorf("copies", "Cannot read the record of copies",
			"%s. Restore the file from git, or delete it.", cause).In(name, line)
	}
	if err != nil {
		return nil, invalid(0, err.Error())
	}
	record := &Record{}
	switch cause, line := syntax.DecodeJSON(src, record); {
	case record.Version > Version:
		return nil, diag.Errorf("copies", "The record of copies is newer than this tfrewire",
			"It has version %d, and this build reads %d. Upgrade tfrewire.", record.Version, Version).In(name, 0)
	case cause != "":
		return nil, invalid(line, cause)
	case record.Version < 1 || record.Originals == nil:
		return nil, invalid(0, "It lacks its version or its units")
	}
	return record, nil
}

// Encode gives the content of the record's file.
func (r *Record) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	return append(data, '\n'), err
}

// Originals joins the records among the named files.
func Originals(files *tree.Tree, names []string) (map[string]string, error) {
	originals := map[string]string{}
	for _, name := range names {
		if path.Base(name) != RecordFile || files.Foreign(name) {
			continue
		}
		record, err := Read(files, path.Dir(name))
		if err != nil {
			return nil, err
		}
		maps.Copy(originals, record.Originals)
	}
	return originals, nil
}
