package verify

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/term"
)

// longestComment leaves room under the 65,536 characters that GitHub allows a comment.
const longestComment = 60_000

// Markdown renders the report as a comment for a pull request.
func (r *Report) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "## tfrewire verify\n\n**%s**\n\n%s\n", r.verdict(), escapeMarkdown(strings.Join(r.context(), " ")))
	var same []string
	left := 0
	for _, u := range r.Units {
		if u.Status == Same {
			same = append(same, term.Safe(u.Unit+u.remarks()))
			continue
		}
		section := fmt.Sprintf("\n### %s: %s\n\n%s", u.Status, escapeMarkdown(u.Unit+u.remarks()), fenced(u.lines()))
		if text.Len()+len(section) > longestComment {
			left++
			continue
		}
		text.WriteString(section)
	}
	if left > 0 {
		fmt.Fprintf(&text, "\nThere is no room for %s; `--format json` lists them all.\n", term.Count(left, "more unit"))
	}
	if list := fenced(same); len(same) > 0 && text.Len()+len(list) <= longestComment {
		fmt.Fprintf(&text, "\n<details><summary>%s as before</summary>\n\n%s\n</details>\n", term.Count(len(same), "unit"), list)
	}
	return text.String()
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#@$!]")

func escapeMarkdown(text string) string { return markup.ReplaceAllString(term.Safe(text), `\$0`) }

// fenced puts lines in a code block that none of them can close.
func fenced(lines []string) string {
	body, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + "text\n" + body + "\n" + fence + "\n"
}
