package providers

import (
	"errors"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// question is a call of Attribute, with "data." before a data source. A zero want means no answer.
type question struct {
	resource, name, version string
	want                    Attribute
}

func ask(t *testing.T, schemas *Schemas, questions []question) {
	t.Helper()
	for _, q := range questions {
		resourceType, data := strings.CutPrefix(q.resource, "data.")
		got, ok := schemas.Attribute(data, resourceType, q.name, q.version)
		if ok != (q.want.Type != cty.NilType) || !got.Type.Equals(q.want.Type) || got.Nullable != q.want.Nullable {
			t.Errorf("%s.%s at %q is %#v, %v; want %#v", q.resource, q.name, q.version, got, ok, q.want)
		}
	}
}

// document has one provider for each block, and each defines the resource x_thing by it.
func document(blocks ...string) string {
	providers := make([]string, len(blocks))
	for i, block := range blocks {
		providers[i] = `"` + strings.Repeat("x", i+1) + `": {"resource_schemas": {"x_thing": {"block": ` + block + `}}}`
	}
	return `{"format_version": "1.0", "provider_schemas": {` + strings.Join(providers, ",") + `}}`
}

func mustParse(t *testing.T, text string) *Schemas {
	t.Helper()
	schemas, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return schemas
}

var none Attribute

func TestBuiltin(t *testing.T) {
	ask(t, Builtin(), []question{
		{"aws_vpc", "id", "", Attribute{Type: cty.String}},
		{"aws_db_instance", "port", "", Attribute{Type: cty.Number}},
		{"aws_vpc", "enable_dns_support", "9.9.9", Attribute{Type: cty.Bool, Nullable: true}},
		{"data.aws_caller_identity", "account_id", "", Attribute{Type: cty.String}},
		{"aws_caller_identity", "account_id", "", none},
		{"google_compute_network", "self_link", "", Attribute{Type: cty.String}},
		{"azurerm_resource_group", "location", "", Attribute{Type: cty.String}},
		{"aws_instance", "vpc_security_group_ids", "5.100.0", Attribute{Type: cty.Set(cty.String)}},
		{"aws_instance", "vpc_security_group_ids", "5.99.0", none},
		{"aws_instance", "vpc_security_group_ids", "", none},
		// These changed between releases.
		{"aws_alb_target_group", "deregistration_delay", "", none},
		{"aws_db_instance", "enabled_cloudwatch_logs_exports", "5.100.0", none},
		{"aws_instance", "root_block_device", "5.100.0", none},
		{"aws_vpc", "i", "", none},
		{"aws_nothing", "id", "", none},
		{"random_pet", "id", "", none},
	})
	if _, ok := Builtin().Resource(false, "aws_vpc"); ok {
		t.Error("the table claims to know a whole resource")
	}
	if size := len(awsTable) + len(googleTable) + len(azurermTable); size > 1_000_000 {
		t.Errorf("the tables take %d bytes", size)
	}
}

func TestNilKnowsNothing(t *testing.T) {
	var schemas *Schemas
	ask(t, schemas, []question{{"aws_vpc", "id", "", none}})
	if _, ok := schemas.Resource(false, "aws_vpc"); ok {
		t.Error("nil knows a resource")
	}
}

func TestCondenseKeepsWhatReleasesAgreeOn(t *testing.T) {
	table, drift, err := Condense([]Release{
		{"1.0.0", mustParse(t, document(`{"attributes": {
			"steady": {"type": "string", "optional": true}, "retyped": {"type": "number"}, "removed": {"type": "bool"},
			"swapped": {"type": ["list", "string"]}, "tags": {"type": ["map", "string"]}, "reshaped": {"type": "string"},
			"object": {"type": ["object", {"a": "string"}]}}}`))},
		{"1.9.0", mustParse(t, document(`{"block_types": {"reshaped": {"nesting_mode": "list", "block": {}}}, "attributes": {
			"steady": {"type": "string", "required": true}, "retyped": {"type": "string"},
			"swapped": {"type": ["set", "string"]}, "tags": {"type": ["map", "string"]},
			"object": {"type": ["object", {"a": "string"}]}}}`))},
	})
	if want := (Drift{Primitives: 4, ChangedPrimitives: 2, Collections: 2, SwappedCollections: 1}); err != nil || drift != want {
		t.Fatalf("got %+v, %v", drift, err)
	}
	ask(t, fromTables(map[string][]byte{"x": table}), []question{
		{"x_thing", "steady", "", Attribute{Type: cty.String, Nullable: true}},
		{"x_thing", "removed", "", Attribute{Type: cty.Bool}},
		{"x_thing", "tags", "1.9.0", Attribute{Type: cty.Map(cty.String)}},
		{"x_thing", "tags", "1.5.0", none},
		{"x_thing", "retyped", "1.9.0", none},
		{"x_thing", "reshaped", "1.0.0", none},
		{"x_thing", "swapped", "1.9.0", none},
		{"x_thing", "object", "1.9.0", none},
	})
}

func TestParse(t *testing.T) {
	text := document(`{
		"attributes": {
			"id": {"type": "string", "optional": true},
			"zones": {"type": ["set", "string"], "optional": true, "computed": true},
			"ports": {"nested_type": {"nesting_mode": "map", "attributes": {"n": {"type": "number"}}}, "optional": true}},
		"block_types": {
			"rule": {"nesting_mode": "list", "block": {"attributes": {"n": {"type": "number"}}}},
			"timeouts": {"nesting_mode": "single", "block": {"attributes": {"n": {"type": "number"}}}},
			"loose": {"nesting_mode": "list", "block": {"attributes": {"n": {"type": "dynamic"}}}}}}`)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	element := cty.Object(map[string]cty.Type{"n": cty.Number})
	want := cty.Object(map[string]cty.Type{
		"id": cty.String, "zones": cty.Set(cty.String), "ports": cty.Map(element),
		"rule": cty.List(element), "timeouts": element, "loose": cty.DynamicPseudoType,
	})
	for _, saved := range []string{text, "\ufeff" + text, utf16} {
		schemas := mustParse(t, saved)
		if got, ok := schemas.Resource(false, "x_thing"); !ok || !got.Equals(want) {
			t.Errorf("the resource is %#v", got)
		}
		ask(t, schemas, []question{
			{"x_thing", "id", "", Attribute{Type: cty.String}},
			{"x_thing", "zones", "", Attribute{Type: cty.Set(cty.String)}},
			{"x_thing", "ports", "", Attribute{Type: cty.Map(element), Nullable: true}},
			{"x_thing", "timeouts", "", Attribute{Type: element, Nullable: true}},
			{"data.x_thing", "id", "", none},
		})
	}
}

func TestParseKeepsWhatTwoProvidersAgreeOn(t *testing.T) {
	schemas := mustParse(t, document(
		`{"attributes": {"id": {"type": "number"}, "size": {"type": "number"}}}`,
		`{"attributes": {"id": {"type": "number"}, "size": {"type": "string"}}}`))
	ask(t, schemas, []question{{"x_thing", "id", "", Attribute{Type: cty.Number}}, {"x_thing", "size", "", none}})
	if _, ok := schemas.Resource(false, "x_thing"); ok {
		t.Error("a disputed resource has a type")
	}
}

func TestParseRefusesBadInput(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "not a schema in JSON",
		"Initializing...":           "not a schema in JSON",
		`{"version": 4}`:            "format version is missing",
		`{"format_version": "9.0"}`: "unsupported",
		`{"format_version": "1.0", "provider_schemas": {"x": null}}`: "describes no resource",
		document(`null`):                                                     "in x_thing: a block is missing",
		document(`{"attributes": {"a": null}}`):                              "in x_thing: in a: the type is missing",
		document(`{"attributes": {"a": {}}}`):                                "in a: the type is missing",
		document(`{"attributes": {"a": {"type": "text"}}}`):                  `"text"`,
		document(`{"attributes": {"a": {"type": ["object", {}, ["b"]]}}}`):   "not a schema in JSON",
		document(`{"attributes": {"a": {"type": ["object", {"b": null}]}}}`): "not a schema in JSON",
		document(`{"block_types": {"b": null}}`):                             "b has no schema",
		document(`{"block_types": {"b": {"block": {}}}}`):                    "nesting mode",
	} {
		_, err := Parse([]byte(text))
		if d, ok := errors.AsType[diag.Diagnostic](err); !ok || !strings.Contains(d.Detail, want) || !strings.Contains(d.Detail, "providers schema -json") {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}

func BenchmarkDecodeAWS(b *testing.B) {
	for b.Loop() {
		if _, err := decodeTable(awsTable); err != nil {
			b.Fatal(err)
		}
	}
}
