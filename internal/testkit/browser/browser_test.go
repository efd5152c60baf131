//go:build e2e

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// recorder takes the errors that would fail a test.
type recorder struct {
	testing.TB
	errors string
}

func (r *recorder) Errorf(format string, args ...any) { r.errors += fmt.Sprintf(format+"\n", args...) }

const faultyPage = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="style-src 'none'">
<script>addEventListener("securitypolicyviolation", () => { window.breached = true; })</script>
<script>console.error("logged")</script>
<script>throw new Error("thrown")</script>
<style>body { color: red; }</style>`

func TestAPagesErrorsFailTheTest(t *testing.T) {
	file := filepath.Join(t.TempDir(), "faulty.html")
	must(t, os.WriteFile(file, []byte(faultyPage), 0o644))
	for _, kind := range Kinds {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			seen := &recorder{TB: t}
			tab := kind.Start(t).Open(seen, "file://"+filepath.ToSlash(file), Size{800, 600})
			tab.Await("window.breached")
			// An entry of the console may arrive after the answer to a command.
			tab.Screenshot()
			for _, want := range []string{"logged", "thrown", "The policy style-src-elem refused"} {
				if !strings.Contains(seen.errors, want) {
					t.Errorf("%q is not among the errors:\n%s", want, seen.errors)
				}
			}
		})
	}
}
