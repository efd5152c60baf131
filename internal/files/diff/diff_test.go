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

func TestAWholeBlockIsShownAsAddedOrRemoved(t *testing.T) {
	const top, block, bottom = "terraform {\n  a = 1\n}\n\n", "dependency \"vpc\" {\n  b = 2\n}\n\n", "inputs = {\n  c = 3\n}\n"
	short, long := file("a", "# Old.\n"+top+bottom), file("a", "# New.\n"+top+block+bottom)
	for sign, change := range map[string]diff.File{"+": {Old: short, New: long}, "-": {Old: long, New: short}} {
		got, err := diff.Unified([]diff.File{change}, "")
		want := " }\n \n"
		for line := range strings.Lines(block) {
			want += sign + line
		}
		if err != nil || !strings.Contains(got, want+" inputs") {
			t.Errorf("got\n%s\nwhich lacks\n%s\n%v", got, want, err)
		}
	}
}

func TestGitAppliesBinaryFilesFromAPatchOfPlainText(t *testing.T) {
	fixture.Isolate()
	before := fixture.Files{"edited": "\x00old\xff", "removed": "\x00", "moved": "text\n"}
	after := fixture.Files{"edited": "\x00new\xfe", "renamed": "\x00", "latin": "caf\xe9\n"}
	files := []diff.File{
		{Old: file("edited", before["edited"]), New: file("edited", after["edited"])},
		{New: file("latin", after["latin"])},
		{Old: file("removed", before["removed"])},
		{Old: file("moved", before["moved"]), New: file("renamed", after["renamed"])},
	}
	// The lengths end a line, and a group of four bytes, at every place.
	random := rand.NewChaCha8([32]byte{})
	for length := range 120 {
		name, data := fmt.Sprint("new", length), make([]byte, length)
		_, _ = random.Read(data)
		after[name] = "\x00" + string(data)
		files = append(files, diff.File{New: file(name, after[name])})
	}
	patch, err := diff.Unified(files, "")
	if err != nil {
		t.Fatal(err)
	}
	if strings.ContainsFunc(patch, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }) {
		t.Error("the patch is not plain text")
	}
	if fixture.New(t, before).Patched("HEAD", patch) != fixture.New(t, after).Git("rev-parse", "HEAD^{tree}") {
		t.Error("the patch gives another tree")
	}
}

func TestALastBlockIsShownWholeWithWindowsLineEnds(t *testing.T) {
	const top, block = "a {\r\n  x = 1\r\n}\r\n", "\r\nb {\r\n  y = 2\r\n}\r\n"
	got, err := diff.Unified([]diff.File{{Old: file("a", "# Old.\r\n"+top), New: file("a", "# New.\r\n"+top+block)}}, "")
	if want := " }\r\n+\r\n+b {\r\n+  y = 2\r\n+}\r\n"; err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %q, which does not end in %q: %v", got, want, err)
	}
}
