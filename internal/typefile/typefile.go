// Package typefile reads and writes tfrewire.types.json, the record of producers' output types.
//
// The file never holds a value. It is written in a fixed order, so equal types give equal bytes.
package typefile

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Name is the file's path, and Version the newest format that this build reads.
const (
	Name    = "tfrewire.types.json"
	Version = 1
)

// MaxInputSize is the longest JSON that is sent as an input. Linux allows 128 KiB for one environment variable.
const MaxInputSize = 100 << 10

// File is the whole record.
type File struct {
	Version int `json:"version"`
	// Units holds, by directory and name, every output that a producer's state had. A null output is absent.
	Units map[string]map[string]Output `json:"units"`
}

// Output is what is known of one output.
type Output struct {
	Type      cty.Type `json:"type"`
	Sensitive bool     `json:"sensitive,omitempty"`
	// Markers says that a key or a string holds ${ or %{, or that a number needs more than a float64.
	Markers bool `json:"template_markers,omitempty"`
	// Large says that the value's JSON is longer than MaxInputSize.
	Large bool `json:"too_large,omitempty"`
}

// HasMarkers reports whether Terraform would take a text for a template.
func HasMarkers(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "%{")
}

// Read gives the record of a tree, which is empty when there is no file.
func Read(files *tree.Tree) (*File, error) {
	src, err := files.Read(Name)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{Version: Version, Units: map[string]map[string]Output{}}, nil
	}
	invalid := func(line int, cause string) error {
		return diag.Errorf("types-file", "Cannot read the recorded types", "%s. Restore the file, or delete it and run tfrewire types pull.", cause).In(Name, line)
	}
	if err != nil {
		return nil, invalid(0, err.Error())
	}
	file := &File{}
	switch cause, line := syntax.DecodeJSON(src, file); {
	case file.Version > Version:
		return nil, diag.Errorf("types-file", "The recorded types are newer than this tfrewire", "The file has version %d, and this build reads %d. Upgrade tfrewire.", file.Version, Version).In(Name, 0)
	case cause != "":
		return nil, invalid(line, cause)
	case file.Version < 1 || file.Units == nil:
		return nil, invalid(0, "It lacks its version or its units")
	}
	for dir, outputs := range file.Units {
		for name, output := range outputs {
			if output.Type == cty.NilType {
				return nil, invalid(0, "The output "+name+" of "+dir+" has no type")
			}
		}
	}
	return file, nil
}

// Bytes renders the file.
func (f *File) Bytes() ([]byte, error) {
	data, err := json.MarshalIndent(f, "", "  ")
	return append(data, '\n'), err
}
