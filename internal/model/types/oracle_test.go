//go:build e2e

package types_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var (
	oracleCount = flag.Int("oracle.count", 3000, "how many output expressions to draw")
	oracleSeed  = flag.Uint64("oracle.seed", 1, "the seed that they are drawn from")
)

// perOutput is how many expressions share an output when they are applied. OpenTofu is slow with thousands of outputs.
const perOutput = 250

// TestOracle draws output expressions, applies them all at once, and holds each claim of a Shape against the state.
func TestOracle(t *testing.T) {
	t.Parallel()
	g := grammar{rand.New(rand.NewPCG(*oracleSeed, 0))}
	var exprs []string
	for drawn := map[string]bool{}; len(exprs) < *oracleCount; {
		expr := g.draw('a', 1+g.IntN(3))
		if !drawn[expr] {
			drawn[expr] = true
			exprs = append(exprs, expr)
		}
	}
	s := sandbox.New(t, fixture.Of(repository(exprs)), sandbox.Tofu)
	values := applied(t, s, len(exprs))

	files, err := tree.Open(s.Dir)
	if err != nil {
		t.Fatal(err)
	}
	loaded := graph.Load(files, graph.Options{})
	inferred := types.New(loaded, types.Sources{})
	stored, exact, wrong := 0, 0, 0
	for i, value := range values {
		shape := inferred.Output(loaded.Unit("inferred"), fmt.Sprint("o", i)).Shape
		if fault := contradiction(shape, value); fault != "" {
			wrong++
			t.Errorf("%s\n\t%s, and the state has %#v", exprs[i], fault, value)
		}
		if value.IsNull() {
			continue
		}
		stored++
		if _, declared := shape.Constraint(); declared || shape.Plain() {
			exact++
		}
	}
	t.Logf("%d drawn, %d valid, %d not null, %d called exact, %d wrong", len(exprs), len(values), stored, exact, wrong)
	// An inference that claims nothing, or a grammar that draws only errors, would pass.
	if exact < len(exprs)/4 {
		t.Errorf("only %d of %d expressions are valid and called exact", exact, len(exprs))
	}
}

// repository has a unit with an output for each expression, and one that can be applied although some of them fail.
func repository(exprs []string) fixture.Files {
	files := fixture.Files{}
	for _, unit := range []string{"inferred", "applied"} {
		files[unit+"/terragrunt.hcl"] = inputs
		files[unit+"/main.tf"] = world
		files[unit+"/child/main.tf"] = child
	}
	for group, members := range slices.Collect(slices.Chunk(exprs, perOutput)) {
		var inferred, guarded strings.Builder
		for i, expr := range members {
			fmt.Fprintf(&inferred, "output \"o%d\" { value = %s }\n", group*perOutput+i, expr)
			fmt.Fprintf(&guarded, "try([%s], []),\n", expr)
		}
		name := fmt.Sprint("g", group)
		files["inferred/"+name+".tf"] = inferred.String()
		files["applied/"+name+".tf"] = fmt.Sprintf("output %q {\nvalue = [\n%s]\n}\n", name, &guarded)
	}
	return files
}

// applied gives the value in the state of each expression that does not fail, by its number.
func applied(t *testing.T, s *sandbox.Sandbox, count int) map[int]cty.Value {
	t.Helper()
	s.Terragrunt("applied", "apply", "-auto-approve", "-no-color")
	var outputs map[string]struct{ Type, Value json.RawMessage }
	if err := json.Unmarshal([]byte(s.Terragrunt("applied", "output", "-json")), &outputs); err != nil {
		t.Fatal(err)
	}
	values := map[int]cty.Value{}
	for first := 0; first < count; first += perOutput {
		output := outputs[fmt.Sprint("g", first/perOutput)]
		typ, err := ctyjson.UnmarshalType(output.Type)
		if err != nil {
			t.Fatal(err)
		}
		group, err := ctyjson.Unmarshal(output.Value, typ)
		if err != nil {
			t.Fatal(err)
		}
		for i, result := range group.AsValueSlice() {
			// A result that is still unknown after the apply is stored as null.
			if !result.IsNull() && result.LengthInt() == 1 {
				values[first+i] = result.AsValueSlice()[0]
			}
		}
	}
	return values
}

// contradiction gives the claim of a shape that a value refutes, or "".
func contradiction(shape types.Shape, value cty.Value) string {
	typ, known := shape.Type()
	constraint, declared := shape.Constraint()
	switch {
	case value.IsNull() && !shape.MayBeNull():
		return "is said never to be null"
	case value.IsNull():
		return ""
	case shape.Null():
		return "is said to be null"
	case value.Type().IsSetType() && !shape.MayBeSet():
		return "is said to be no set"
	case known && !typ.Equals(value.Type()):
		return "is said to be a " + typeexpr.TypeString(typ)
	case declared && !survives(value, constraint):
		return "is said to survive as a " + typeexpr.TypeString(constraint)
	case shape.Plain() && !survives(value, cty.DynamicPseudoType):
		return "is said to survive untyped"
	}
	return ""
}

// survives reports whether a variable of a type makes the very value of its JSON.
func survives(value cty.Value, constraint cty.Type) bool {
	text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	var sent ctyjson.SimpleJSONValue
	if err != nil || sent.UnmarshalJSON(text) != nil {
		return false
	}
	arrived, err := convert.Convert(sent.Value, constraint)
	return err == nil && arrived.RawEquals(value)
}
