package providers

import (
	"encoding/json"
	"errors"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// Parse reads the output of `providers schema -json`. Its error is a diag.Diagnostic, for the caller to place.
func Parse(document []byte) (*Schemas, error) {
	schemas, err := parse(document)
	if err != nil {
		return nil, diag.Errorf("bad-schema", "The provider schema cannot be read",
			"%v.\n\nWrite it again with `tofu providers schema -json` or `terraform providers schema -json`, in an initialized directory that uses the providers.", err)
	}
	return schemas, nil
}

func parse(document []byte) (*Schemas, error) {
	// PowerShell's redirection writes UTF-16, or UTF-8 with a byte order mark.
	document, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), document)
	if err != nil {
		return nil, fmt.Errorf("it is not text: %w", err)
	}
	decoded, err := decode(document)
	if err != nil {
		return nil, fmt.Errorf("it is not a schema in JSON: %w", err)
	}
	schemas := &Schemas{parsed: map[resourceKey]resource{}}
	for _, provider := range decoded.Schemas {
		if provider == nil {
			continue
		}
		if err := errors.Join(schemas.add(false, provider.ResourceSchemas), schemas.add(true, provider.DataSourceSchemas)); err != nil {
			return nil, err
		}
	}
	if len(schemas.parsed) == 0 {
		return nil, errors.New("it describes no resource and no data source")
	}
	return schemas, nil
}

func decode(document []byte) (decoded tfjson.ProviderSchemas, err error) {
	defer func() {
		// go-cty panics on some types that are well-formed JSON, such as an optional attribute that is not declared.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	err = json.Unmarshal(document, &decoded)
	return decoded, err
}

func (s *Schemas) add(data bool, schemas map[string]*tfjson.Schema) error {
	for name, schema := range schemas {
		if schema == nil {
			return fmt.Errorf("%s has no schema", name)
		}
		attributes, err := blockAttributes(schema.Block)
		if err != nil {
			return fmt.Errorf("in %s: %w", name, err)
		}
		if id := attributes["id"]; id.Type.Equals(cty.String) {
			attributes["id"] = Attribute{Type: cty.String}
		}
		key := resourceKey{data, name}
		if earlier, ok := s.parsed[key]; ok {
			s.parsed[key] = earlier.shared(attributes)
		} else {
			s.parsed[key] = resource{attributes: attributes}
		}
	}
	return nil
}

// shared keeps what two definitions of a resource agree on.
func (r resource) shared(other map[string]Attribute) resource {
	agreed := map[string]Attribute{}
	for name, mine := range r.attributes {
		if theirs, ok := other[name]; ok && theirs.Type.Equals(mine.Type) {
			agreed[name] = Attribute{Type: mine.Type, Nullable: mine.Nullable || theirs.Nullable}
		}
	}
	return resource{attributes: agreed, disputed: r.disputed || len(agreed) != len(r.attributes) || len(agreed) != len(other)}
}

func blockAttributes(block *tfjson.SchemaBlock) (map[string]Attribute, error) {
	if block == nil {
		return nil, errors.New("a block is missing")
	}
	attributes := map[string]Attribute{}
	for name, schema := range block.Attributes {
		attributeType, err := typeOf(schema)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", name, err)
		}
		attributes[name] = Attribute{Type: attributeType, Nullable: schema.Optional && !schema.Computed}
	}
	for name, schema := range block.NestedBlocks {
		if schema == nil {
			return nil, fmt.Errorf("%s has no schema", name)
		}
		blockType, err := nestedType(schema.Block, schema.NestingMode)
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", name, err)
		}
		// Terraform makes a tuple or an object of blocks whose elements may differ in type.
		if blockType.IsCollectionType() && blockType.HasDynamicTypes() {
			blockType = cty.DynamicPseudoType
		}
		attributes[name] = Attribute{Type: blockType, Nullable: schema.NestingMode == tfjson.SchemaNestingModeSingle && schema.MinItems == 0}
	}
	return attributes, nil
}

func typeOf(schema *tfjson.SchemaAttribute) (cty.Type, error) {
	switch {
	case schema != nil && schema.AttributeNestedType != nil:
		nested := schema.AttributeNestedType
		return nestedType(&tfjson.SchemaBlock{Attributes: nested.Attributes}, nested.NestingMode)
	case schema == nil || schema.AttributeType == cty.NilType:
		return cty.NilType, errors.New("the type is missing")
	}
	return schema.AttributeType.WithoutOptionalAttributesDeep(), nil
}

func nestedType(block *tfjson.SchemaBlock, mode tfjson.SchemaNestingMode) (cty.Type, error) {
	attributes, err := blockAttributes(block)
	if err != nil {
		return cty.NilType, err
	}
	object := objectType(attributes)
	switch mode {
	case tfjson.SchemaNestingModeSingle, tfjson.SchemaNestingModeGroup:
		return object, nil
	case tfjson.SchemaNestingModeList:
		return cty.List(object), nil
	case tfjson.SchemaNestingModeSet:
		return cty.Set(object), nil
	case tfjson.SchemaNestingModeMap:
		return cty.Map(object), nil
	}
	return cty.NilType, fmt.Errorf("the nesting mode %q is unknown", mode)
}
