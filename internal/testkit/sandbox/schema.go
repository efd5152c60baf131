package sandbox

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

var schemas memo.Map[string, *jsonschema.Schema]

// schemaOf names the schema in docs/schemas that a run's stdout must follow, or gives "".
func schemaOf(args []string, code int) string {
	switch {
	case code == 1 || !strings.Contains(strings.Join(args, "=")+"=", "--format=json="):
		return ""
	case args[0] == "rollout" && slices.Contains(args, "status"):
		return "rollout-status"
	}
	return args[0]
}

// validate holds a command's JSON against its published schema.
func validate(t testing.TB, name, output string) error {
	schema := schemas.Get(name, func() *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(closedSchemas{})
		return compiler.MustCompile(filepath.Join(fixture.Root(t), "docs", "schemas", name+".json"))
	})
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(output))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// closedSchemas loads schemas with every object closed. The published ones allow the fields of later
// releases, and so would let this one's go undescribed.
type closedSchemas struct{}

func (closedSchemas) Load(url string) (document any, err error) {
	name, err := jsonschema.FileLoader{}.ToFile(url)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	const object = `"type": "object",`
	closed := strings.ReplaceAll(string(text), object+"\n", object+`"additionalProperties": false,`)
	err = json.Unmarshal([]byte(closed), &document)
	return document, err
}
