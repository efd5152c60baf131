package bridge

import (
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Marker is the comment in a bridged block. It carries the version of the form.
const Marker = markerPrefix + Version + ": read only by units that do not set the variables yet."

// LocalsMarker is the comment above a bridge's locals. It explains them, and goes with the bridge.
const LocalsMarker = markerPrefix + Version + ": from the state, or else from the variable."

// Version is that of the form that is written.
const Version = "2"

const markerPrefix = "# tfrewire bridge v"

var marker = regexp.MustCompile(markerPrefix + `([^:\s]+)`)

// VersionIn finds the version in the marker of a block of src, and reports whether there is one.
func VersionIn(src []byte, block *hclsyntax.Block) (hcl.Range, bool) {
	where := block.Range()
	match := marker.FindSubmatchIndex(where.SliceBytes(src))
	if match == nil {
		return hcl.Range{}, false
	}
	start := where.Start.Byte
	return hcl.Range{Start: hcl.Pos{Byte: start + match[2]}, End: hcl.Pos{Byte: start + match[3]}}, true
}

var markerLine = regexp.MustCompile(markerPrefix + `[^\r\n]*`)

// LocalsMarkerIn finds the marker of a locals block of src, and reports whether there is one.
func LocalsMarkerIn(src []byte, block *hclsyntax.Block) (hcl.Range, bool) {
	match := markerLine.FindIndex(block.Range().SliceBytes(src))
	if match == nil {
		return hcl.Range{}, false
	}
	start := block.Range().Start.Byte
	return hcl.Range{Start: hcl.Pos{Byte: start + match[0]}, End: hcl.Pos{Byte: start + match[1]}}, true
}

// markerVersion gives "" for a block with no marker.
func markerVersion(lookup *module.Item) string {
	for _, decl := range lookup.Decls {
		if where, found := VersionIn(decl.File.Src, decl.Block); found {
			return decl.File.Text(where)
		}
	}
	return ""
}
