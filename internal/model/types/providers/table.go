package providers

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the tables
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// A table is gzipped text: this header, then a line for each resource or data source.
//
//	tfrewire-providers 1 3.0.0 3.74.1
//	aws_vpc arn=s tags=ms?
//	data.aws_vpc arn=s
//
// The header ends with the sampled releases. A type is one of typeCodes, and ? marks it nullable.
const header = "tfrewire-providers 1 "

var typeCodes = map[string]cty.Type{
	"s": cty.String, "ls": cty.List(cty.String), "es": cty.Set(cty.String), "ms": cty.Map(cty.String),
	"n": cty.Number, "ln": cty.List(cty.Number), "en": cty.Set(cty.Number), "mn": cty.Map(cty.Number),
	"b": cty.Bool, "lb": cty.List(cty.Bool), "eb": cty.Set(cty.Bool), "mb": cty.Map(cty.Bool),
}

var (
	//go:embed table/aws.txt.gz
	awsTable []byte
	//go:embed table/google.txt.gz
	googleTable []byte
	//go:embed table/azurerm.txt.gz
	azurermTable []byte
)

var builtin = fromTables(map[string][]byte{"aws": awsTable, "google": googleTable, "azurerm": azurermTable})

// Builtin gives the embedded table. A provider's part is decoded when it is first asked about.
func Builtin() *Schemas { return builtin }

func fromTables(compressed map[string][]byte) *Schemas {
	schemas := &Schemas{tables: map[string]func() *table{}}
	for provider, data := range compressed {
		schemas.tables[provider] = sync.OnceValue(func() *table {
			t, err := decodeTable(data)
			if err != nil {
				panic(fmt.Sprintf("the table of %s that was built into this program is damaged: %v", provider, err))
			}
			return t
		})
	}
	return schemas
}

type table struct {
	versions []string
	// lines are left unparsed, since a run asks for very few of them.
	lines map[string]string
}

func decodeTable(compressed []byte) (*table, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	first, rest, _ := strings.Cut(string(text), "\n")
	versions, ok := strings.CutPrefix(first, header)
	if !ok {
		return nil, fmt.Errorf("it starts with %q", first)
	}
	t := &table{versions: strings.Fields(versions), lines: map[string]string{}}
	for line := range strings.Lines(rest) {
		name, attributes, _ := strings.Cut(line, " ")
		t.lines[name] = attributes
	}
	return t, nil
}

func (t *table) attribute(key resourceKey, name, exactVersion string) (Attribute, bool) {
	for entry := range strings.FieldsSeq(t.lines[key.String()]) {
		found, code, _ := strings.Cut(entry, "=")
		if found != name {
			continue
		}
		code, nullable := strings.CutSuffix(code, "?")
		if typeCodes[code].IsPrimitiveType() || slices.Contains(t.versions, exactVersion) {
			return Attribute{Type: typeCodes[code], Nullable: nullable}, true
		}
	}
	return Attribute{}, false
}

func (k resourceKey) String() string {
	if k.data {
		return "data." + k.name
	}
	return k.name
}
