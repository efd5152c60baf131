package statestore

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/live/tool"
)

// entry is one resource of a state, with all its instances.
type entry struct {
	Module, Mode, Type, Name, Provider string
}

var callName = regexp.MustCompile(`^module\.[^.\[]+`)

// block gives the address of the root module's block that the resource belongs to.
func (e entry) block() string {
	switch {
	case e.Module != "":
		return callName.FindString(e.Module)
	case e.Mode == "data":
		return "data." + e.Type + "." + e.Name
	}
	return e.Type + "." + e.Name
}

// contents is a state, taken apart as far as dividing it needs.
type contents struct {
	Version          int                        `json:"version"`
	TerraformVersion string                     `json:"terraform_version"`
	Serial           uint64                     `json:"serial"`
	Lineage          string                     `json:"lineage"`
	Outputs          map[string]json.RawMessage `json:"outputs"`
	Resources        []json.RawMessage          `json:"resources"`
}

// contents leaves out the marker of a retired state. Parse has read all of this before.
func (d Document) contents() contents {
	var c contents
	_ = json.Unmarshal(d.raw, &c)
	c.Resources = append([]json.RawMessage{}, slices.DeleteFunc(c.Resources, isMarker)...)
	if c.Outputs == nil {
		c.Outputs = map[string]json.RawMessage{}
	}
	return c
}

func (c contents) document() (Document, error) {
	raw, err := json.Marshal(c)
	if err != nil {
		return Document{}, errUnreadable
	}
	return Parse(tool.Result{Stdout: raw})
}

func entryOf(resource json.RawMessage) entry {
	var e entry
	_ = json.Unmarshal(resource, &e)
	return e
}

// Holdings lists the blocks of the root module that the state has managed resources or a value for, as aws_vpc.main,
// module.eks and output.id.
func (d Document) Holdings() []string {
	c := d.contents()
	var addresses []string
	for _, resource := range c.Resources {
		if e := entryOf(resource); e.Mode != "data" {
			addresses = append(addresses, e.block())
		}
	}
	for name := range c.Outputs {
		addresses = append(addresses, "output."+name)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

var rootProvider = regexp.MustCompile(`^provider\["[^"]*/([^"/]+)"\](\.[\w-]+)?`)

// Providers lists, by the name of a module call, the root's providers that the resources below it use. Each is the
// last part of the provider's source, with ".ALIAS" if it has one.
func (d Document) Providers() map[string][]string {
	byCall := map[string][]string{}
	for _, resource := range d.contents().Resources {
		e := entryOf(resource)
		call, isCall := strings.CutPrefix(e.block(), "module.")
		provider := rootProvider.FindStringSubmatch(e.Provider)
		if isCall && provider != nil && !slices.Contains(byCall[call], provider[1]+provider[2]) {
			byCall[call] = append(byCall[call], provider[1]+provider[2])
		}
	}
	return byCall
}

// Part gives a state with the resources and the outputs of the blocks that declares accepts. Every instance goes as
// it is, tainted or deposed. The lineage is a new one, and the same for the same name.
func (d Document) Part(name string, declares func(block string) bool) (Document, error) {
	c := d.contents()
	sum := sha256.Sum256([]byte(c.Lineage + "\x00" + name))
	c.Lineage = fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	maps.DeleteFunc(c.Outputs, func(name string, _ json.RawMessage) bool { return !declares("output." + name) })
	c.Resources = slices.DeleteFunc(c.Resources, func(r json.RawMessage) bool { return !declares(entryOf(r).block()) })
	return c.document()
}

// storedOutput is an output as a state has it.
type storedOutput struct {
	Value     json.RawMessage `json:"value"`
	Type      json.RawMessage `json:"type"`
	Sensitive bool            `json:"sensitive,omitempty"`
}

// WithOutputs gives the state with some more outputs. One with a mark is sensitive, and a null one is not stored.
func (d Document) WithOutputs(outputs map[string]cty.Value) (Document, error) {
	c := d.contents()
	for name, marked := range outputs {
		value, marks := marked.UnmarkDeep()
		if value.IsNull() {
			delete(c.Outputs, name)
			continue
		}
		encoded, valueErr := ctyjson.Marshal(value, value.Type())
		kind, typeErr := ctyjson.MarshalType(value.Type())
		stored, err := json.Marshal(storedOutput{Value: encoded, Type: kind, Sensitive: len(marks) > 0})
		if errors.Join(valueErr, typeErr, err) != nil {
			return Document{}, fmt.Errorf("the output %s cannot be stored", name)
		}
		c.Outputs[name] = stored
	}
	return c.document()
}

// ShareDigest is Digest of what a half has from the whole: its managed resources, and its outputs but for the added.
func (d Document) ShareDigest(lineage string, isAdded func(output string) bool) string {
	c := d.contents()
	maps.DeleteFunc(c.Outputs, func(name string, _ json.RawMessage) bool { return isAdded(name) })
	c.Resources = slices.DeleteFunc(c.Resources, func(r json.RawMessage) bool { return entryOf(r).Mode == "data" })
	c.Lineage = lineage
	share, _ := c.document()
	return share.Digest(lineage)
}

// Blank reports whether the state has neither resources nor outputs.
func (d Document) Blank() bool { return d.raw == nil || d.blank }
