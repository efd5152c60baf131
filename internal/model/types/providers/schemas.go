package providers

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Attribute is what a schema says of one attribute.
type Attribute struct {
	Type cty.Type
	// Nullable is true where the attribute is optional and not computed, so that it is null unless it is set.
	Nullable bool
}

// Schemas answers for some resources and data sources. A nil Schemas knows nothing. It is safe for
// concurrent use.
type Schemas struct {
	// tables has the built-in providers, by the prefix of their resource types.
	tables map[string]func() *table
	parsed map[resourceKey]resource
}

type resourceKey struct {
	data bool
	name string
}

type resource struct {
	attributes map[string]Attribute
	// disputed is true where two providers, such as google and google-beta, define the resource differently.
	disputed bool
}

// Attribute gives an attribute of a resource type, or of a data source if data is true. exactVersion is the
// provider's release where the repository fixes one, such as "5.100.0", and otherwise empty. Only the
// built-in table reads it.
func (s *Schemas) Attribute(data bool, resourceType, name, exactVersion string) (Attribute, bool) {
	if s == nil {
		return Attribute{}, false
	}
	key := resourceKey{data, resourceType}
	provider, _, _ := strings.Cut(resourceType, "_")
	if load := s.tables[provider]; load != nil {
		return load().attribute(key, name, exactVersion)
	}
	attribute, ok := s.parsed[key].attributes[name]
	return attribute, ok
}

// Lists reports whether the built-in table has a resource type, or a data source if data is true.
func Lists(data bool, resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	load := builtin.tables[provider]
	if load == nil {
		return false
	}
	_, listed := load().lines[resourceKey{data, resourceType}.String()]
	return listed
}

// Resource gives the object type of a whole resource, blocks included. The built-in table knows none.
func (s *Schemas) Resource(data bool, resourceType string) (cty.Type, bool) {
	if s == nil {
		return cty.NilType, false
	}
	found, ok := s.parsed[resourceKey{data, resourceType}]
	if !ok || found.disputed {
		return cty.NilType, false
	}
	return objectType(found.attributes), true
}

func objectType(attributes map[string]Attribute) cty.Type {
	types := make(map[string]cty.Type, len(attributes))
	for name, attribute := range attributes {
		types[name] = attribute.Type
	}
	return cty.Object(types)
}
