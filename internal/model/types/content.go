package types

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
)

// Content is what a value may hold that does not survive the environment.
type Content struct {
	// Markers is text which Terraform would take for a template, or a number that Terragrunt would round.
	Markers bool
	// Controls are the characters that typefile.HasControls finds.
	Controls bool
	// Size is the length of the value's JSON with its markers escaped, as far as that is known.
	Size int
	// Unread says that the value comes from a module in a git repository that is not at hand.
	Unread bool
}

// longNumber matches a number with more digits than a float64 keeps.
var longNumber = regexp.MustCompile(`^-?(\d\.?){16,}`)

// ContentOf examines the known parts of a value.
func ContentOf(value cty.Value) Content {
	if value == cty.NilVal || value.IsNull() {
		return Content{}
	}
	if text, ok := eval.String(value); ok {
		return ofText(text)
	}
	if value.Type().IsPrimitiveType() {
		text := eval.Text(value)
		return Content{Markers: longNumber.MatchString(text), Size: len(text) + len(",")}
	}
	var all Content
	for key, element := range value.Elements() {
		if eval.IsMapping(value) {
			all = all.And(ContentOf(key))
		}
		all = all.And(ContentOf(element))
	}
	return all
}

func ofText(text string) Content {
	// Encoding a string cannot fail.
	encoded, _ := json.Marshal(text)
	content := Content{Markers: typefile.HasMarkers(text), Controls: typefile.HasControls(text), Size: len(encoded) + 1}
	if content.Markers {
		content.Size += len("u0024") * (strings.Count(text, "$") + strings.Count(text, "%"))
	}
	return content
}

// And is the content of two values together.
func (c Content) And(other Content) Content {
	both := c.or(other)
	// A sum over shared parts can double at each step, and any size past the limit is as good as another.
	both.Size = min(c.Size+other.Size, 1<<30)
	return both
}

// or is the content of one value or the other.
func (c Content) or(other Content) Content {
	return Content{
		Markers:  c.Markers || other.Markers,
		Controls: c.Controls || other.Controls,
		Size:     max(c.Size, other.Size),
		Unread:   c.Unread || other.Unread,
	}
}
