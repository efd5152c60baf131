package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/files/diff"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func file(name, content string) diff.Side {
	return diff.Side{Path: name, Mode: filemode.Regular, Data: []byte(content)}
}

func TestUnified(t *testing.T) {
	got, err := diff.Unified([]diff.File{
		{Old: file("same", "x"), New: file("same", "x")},
		{Old: file("old", ""), New: diff.Side{Path: "é", Mode: filemode.Executable}},
		{Old: file("a b", "1\n2"), New: file("a b", "1\n3\n")},
	}, "in")
	want := `diff --git a/in/a b b/in/a b
--- a/in/a b` + "\t\n+++ b/in/a b\t" + `
@@ -1,2 +1,2 @@
 1
-2
\ No newline at end of file
+3
diff --git a/in/old "b/in/\303\251"
old mode 100644
new mode 100755
similarity index 100%
rename from in/old
rename to "in/\303\251"
`
	if err != nil || got != want {
		t.Errorf("got\n%s\nwant\n%s\n%v", got, want, err)
	}
}

// In long files of few distinct lines, git puts a hunk with a wrong line number in the wrong place.
func TestGitAppliesManyHunks(t *testing.T) {
	fixture.Isolate()
	random := rand.New(rand.NewPCG(1, 2))
	line := func() string { return []string{"}\n", "\n", "a\n", "a\n", "a\n", "a\r\n"}[random.IntN(6)] }
	before, after := fixture.Files{}, fixture.Files{}
	var files []diff.File
	for i := range 300 {
		lines := make([]string, 1+random.IntN(400))
		for j := range lines {
			lines[j] = line()
		}
		name := fmt.Sprint("f", i)
		before[name] = strings.Join(lines, "")
		for range random.IntN(40) {
			at := random.IntN(len(lines))
			lines = slices.Replace(lines, at, min(len(lines), at+random.IntN(3)), []string{line(), "new\n", "tail"}[:1+random.IntN(3)]...)
		}
		after[name] = strings.Join(lines, "")
		files = append(files, diff.File{Old: file(name, before[name]), New: file(name, after[name])})
	}
	patch, err := diff.Unified(files, "")
	if err != nil {
		t.Fatal(err)
	}
	if fixture.New(t, before).Patched("HEAD", patch) != fixture.New(t, after).Git("rev-parse", "HEAD^{tree}") {
		t.Error("the patch gives another tree")
	}
}
