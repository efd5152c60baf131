package e2e

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/app/check"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(fixture.Root(t), "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// fenced gives the first block of code in a page that has this language, and starts with this text.
func fenced(t *testing.T, page, language, start string) string {
	t.Helper()
	_, rest, found := strings.Cut(readDoc(t, page), "```"+language+"\n"+start)
	if !found {
		t.Fatalf("%s has no %s block that starts with %q", page, language, start)
	}
	code, _, _ := strings.Cut(rest, "```")
	return start + code
}

func TestEveryReasonAndRuleIsExplained(t *testing.T) {
	reasons, rules := readDoc(t, "reasons.md"), readDoc(t, "check.md")
	requireEqual(t, "the sections", strings.Count(reasons, "\n### "), len(convert.Reasons))
	for _, reason := range convert.Reasons {
		requireEqual(t, "a section on "+string(reason), strings.Contains(reasons, "\n### "+string(reason)+"\n"), true)
	}
	for _, rule := range check.Rules {
		requireEqual(t, "a row on "+rule.ID, strings.Contains(rules, "\n| `"+rule.ID+"` |"), true)
	}
}

func TestTheDocumentedConfigsParse(t *testing.T) {
	for _, page := range []string{"config.md", "reasons.md", "rollout.md"} {
		if _, err := config.Parse(page, []byte(fenced(t, page, "hcl", ""))); err != nil {
			t.Error(err)
		}
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages, _ := fs.Glob(os.DirFS(filepath.Join(fixture.Root(t), "docs")), "*.md")
	for _, page := range append(pages, "../README.md") {
		for _, found := range link.FindAllStringSubmatch(readDoc(t, page), -1) {
			target := page
			if found[1] != "" {
				target = path.Join(path.Dir(page), found[1])
			}
			_, missing := os.Stat(filepath.Join(fixture.Root(t), "docs", target))
			if missing != nil || found[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readDoc(t, target), -1), func(title []string) bool {
				return strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString(title[1], "")), " ", "-") == found[2]
			}) {
				t.Errorf("in %s, %s leads nowhere", page, found[0])
			}
		}
	}
}
