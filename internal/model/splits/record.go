// Package splits holds the record of the units that `split` has made two of, and what a plan tells it of a unit.
//
// The record is a file in the unit's environment. Its paths start at the repository's root, and are those of the day
// of the split. It holds digests of states, and nothing of their content.
package splits

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// RecordFile is the name of the record.
const RecordFile = "tfrewire.splits.json"

// Version is the newest form of the record that this build reads.
const Version = 1

type record struct {
	Version int              `json:"version"`
	Units   map[string]Split `json:"units"`
}

// Split is one unit that has become two.
type Split struct {
	// Unit is the directory that it had, and File the record that lists it.
	Unit string `json:"-"`
	File string `json:"-"`
	// Module is the one that it ran, or "" if it ran in place.
	Module string `json:"module,omitempty"`
	Into   Half   `json:"into"`
	Rest   Half   `json:"rest"`
	// Crossings are the values that one half hands to the other.
	Crossings []Crossing `json:"crossings,omitempty"`
	// Replacements gives the code that stands, in the half that reads them, for each expression that crosses.
	Replacements map[string]string `json:"replacements,omitempty"`
	// Source is the old state. It is nil in a plan that has read none.
	Source *Source `json:"source,omitempty"`
}

// Half is one of the two units.
type Half struct {
	Unit   string `json:"unit"`
	Module string `json:"module,omitempty"`
	// State is the location of its state, for people, and Settings those in which its key differs from the old one.
	State    string                  `json:"state,omitempty"`
	Settings map[string]pins.Setting `json:"settings,omitempty"`
	// Digest is that of the resources which it was given.
	Digest string `json:"digest,omitempty"`
}

// Crossing is one value that a half hands to the other.
type Crossing struct {
	// Value is the expression that gives it.
	Value    string `json:"value"`
	Output   string `json:"output"`
	Variable string `json:"variable"`
	// Added says that the whole unit had no such output.
	Added bool `json:"added"`
}

// Source is the state of the whole unit, as it was when it was last divided.
type Source struct {
	State     string `json:"state"`
	Workspace string `json:"workspace"`
	pins.Snapshot
}

// Halves gives Into and Rest.
func (s *Split) Halves() [2]*Half { return [2]*Half{&s.Into, &s.Rest} }

// Adds reports whether an output is one that only the halves have.
func (s *Split) Adds(output string) bool {
	return slices.ContainsFunc(s.Crossings, func(c Crossing) bool { return c.Added && c.Output == output })
}

// All lists the splits of a repository, by their units.
func All(files *tree.Tree) ([]Split, error) {
	var all []Split
	for _, name := range files.Files(".") {
		if path.Base(name) != RecordFile || files.Foreign(name) {
			continue
		}
		held, err := read(files, name)
		if err != nil {
			return nil, err
		}
		for dir, split := range held.Units {
			split.Unit, split.File = dir, name
			all = append(all, split)
		}
	}
	slices.SortStableFunc(all, func(a, b Split) int { return strings.Compare(a.Unit, b.Unit) })
	// An environment that was copied by hand has brought the record of its original.
	isCopy := func(s Split) bool {
		return !s.isAtHome() && slices.ContainsFunc(all, func(other Split) bool {
			return other.Unit == s.Unit && other.isAtHome()
		})
	}
	return slices.DeleteFunc(slices.Clone(all), isCopy), nil
}

func (s *Split) isAtHome() bool { return tree.Within(path.Dir(s.File), s.Unit) }

func read(files *tree.Tree, name string) (record, error) {
	src, err := files.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return record{Version: Version, Units: map[string]Split{}}, nil
	}
	invalid := func(line int, cause string) error {
		return diag.Errorf("splits", "Cannot read the record of splits",
			"%s. Restore the file from git.", cause).In(name, line)
	}
	if err != nil {
		return record{}, invalid(0, err.Error())
	}
	var held record
	switch cause, line := syntax.DecodeJSON(src, &held); {
	case held.Version > Version:
		return record{}, diag.Errorf("splits", "The record of splits is newer than this tfrewire",
			"It has version %d, and this build reads %d. Upgrade tfrewire.", held.Version, Version).In(name, 0)
	case cause != "":
		return record{}, invalid(line, cause)
	case held.Version < 1 || held.Units == nil:
		return record{}, invalid(0, "It lacks its version or its units")
	}
	return held, nil
}

// Encode gives the content of the split's record, with the other splits that the file lists.
func (s *Split) Encode(files *tree.Tree) ([]byte, error) {
	held, err := read(files, s.File)
	if err != nil {
		return nil, err
	}
	held.Units[s.Unit] = *s
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(held)
	return data.Bytes(), err
}
