package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
	"github.com/tfrewire/tfrewire/internal/ui/picture"
)

// markup is a directory whose name would be syntax in every format.
const markup = `"]<img src=x onerror=alert(1)>&<!--<script>{{data}}`

// cyclic gives units on a cycle, and a copy of one that is not, under a name full of markup.
func cyclic(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	s := sandbox.Offline(t, fixture.Named(t, "convert-cycle"))
	s.Write("environments/stage/"+markup+"/terragrunt.hcl", s.Read("environments/stage/web/terragrunt.hcl"))
	s.Commit("Add a unit")
	return s
}

func mixedRepository(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	return sandbox.Offline(t, fixture.Load(t, "testdata/page.txtar"))
}

func plainRepository(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	return sandbox.Offline(t, fixture.Load(t, "../../../fixtures/offline/adopt-scan-plain-roots.txtar"))
}

func TestGraphFollowsAConversion(t *testing.T) {
	t.Parallel()
	s := sandbox.Offline(t, fixture.Named(t, "convert-cycle"))
	drawn := func(args ...string) string {
		p := decoded[picture.Picture](t, s.Expect(0, append([]string{"graph", "--format", "json"}, args...)...))
		var parts []string
		for _, u := range p.Units {
			parts = append(parts, fmt.Sprint(u.Dir, ":", u.State))
		}
		var edges []string
		for _, e := range p.Edges {
			edges = append(edges, fmt.Sprintf("{%s %s %t %d %t}", e.From, e.To, e.Declared, e.Lookups, e.Cycle))
		}
		return strings.ReplaceAll(fmt.Sprint(parts, edges, p.Cycles), "environments/stage/", "")
	}
	const cycles = "{api queue false 1 true} {counter counter false 1 true} {queue api false 1 true}"
	requireEqual(t, "before", drawn(), "[api:blocked counter:blocked queue:blocked web:ready] ["+cycles+" {web api false 1 false}] [[api queue api] [counter counter]]")
	s.Expect(2, "convert")
	requireEqual(t, "after", drawn("--only", "**/web"), "[api:out-of-scope web:done] [{web api true 0 false}] []")
}

func TestDiagramsKeepNamesAsText(t *testing.T) {
	t.Parallel()
	s := cyclic(t)
	requireText(t, s.Expect(0, "graph").Stdout, `n0 [label="\"]<img src=x onerror=alert(1)>&amp;<!--<script>{{data}}"`, `label="1 lookup, undeclared, cycle"`)
	requireText(t, s.Expect(0, "graph", "--format", "mermaid").Stdout, `n0["#34;#93;#60;img src#61;x onerror#61;alert(1)#62;#38;`, `n0 -.->|"1 lookup, undeclared"| n1`)
}
