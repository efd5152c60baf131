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

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Name is the file's path, and Version the newest format that this build reads.
const (
	Name    = "tfrewire.types.json"
	Version = 2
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
	// Controls says that a key or a string holds a character that HasControls finds. It needs version 2.
	Controls bool `json:"control_characters,omitempty"`
	// KiB is the size of a value of over 4 KiB that is not Large, rounded up to a multiple of 4. It needs version 2.
	KiB int `json:"size_kib,omitempty"`
}

// sizeStep keeps the length of a secret out of the record, and small changes of a value too.
const sizeStep = 4

// WithSize notes how many bytes the value takes as an input.
func (o Output) WithSize(bytes int) Output {
	const step = sizeStep << 10
	o.Large = bytes > MaxInputSize
	if bytes > step && !o.Large {
		o.KiB = (bytes + step - 1) / step * sizeStep
	}
	return o
}

// Bytes gives the size that the record shows, which is 0 for a small value.
func (o Output) Bytes() int {
	if o.Large {
		return MaxInputSize + 1
	}
	return o.KiB << 10
}

// HasControls reports whether a text holds NUL, which no environment can, or a backspace or a form feed, whose JSON
// escapes are not HCL.
func HasControls(text string) bool { return strings.ContainsAny(text, "\x00\b\f") }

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

// Bytes renders the file, in the oldest version that can hold it.
func (f *File) Bytes() ([]byte, error) {
	written := File{Version: 1, Units: f.Units}
	for _, outputs := range f.Units {
		for _, output := range outputs {
			if output.Controls || output.KiB > 0 {
				written.Version = 2
			}
		}
	}
	data, err := json.MarshalIndent(written, "", "  ")
	return append(data, '\n'), err
}
