package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/live/verify"
)

// longestComment leaves room under the 65,536 characters that GitHub allows a comment.
const longestComment = 60_000

// Markdown renders the report as a comment for a pull request.
func Markdown(r *verify.Report) string {
	var text strings.Builder
	compared := escapeMarkdown(strings.Join(whatWasCompared(r), " "))
	fmt.Fprintf(&text, "## tfrewire verify\n\n**%s**\n\n%s\n", verifiedVerdict(r), compared)
	var same, copied []verify.Unit
	left := 0
	for _, u := range r.Units {
		if u.Status == verify.Same {
			same = append(same, u)
			continue
		}
		if u.Status == verify.Copied {
			copied = append(copied, u)
			continue
		}
		section := fmt.Sprintf("\n### %s: %s\n\n%s", u.Status, escapeMarkdown(u.Unit+unitRemarks(u)),
			fenced(unitLines(u)))
		if text.Len()+len(section) > longestComment {
			left++
			continue
		}
		text.WriteString(section)
	}
	if left > 0 {
		fmt.Fprintf(&text,
			"\nThere is no room for %s; `--format json` lists them all.\n", words.Count(left, "more unit"))
	}
	fold := func(units []verify.Unit, verdict string) {
		list := fenced(passedLines(units))
		if len(units) > 0 && text.Len()+len(list) <= longestComment {
			fmt.Fprintf(&text, "\n<details><summary>%s %s</summary>\n\n%s\n</details>\n",
				words.Count(len(units), "unit"), verdict, list)
		}
	}
	fold(copied, "copied")
	fold(same, "as before")
	return text.String()
}

// passedLines lists units that passed, each with its pending changes.
func passedLines(units []verify.Unit) []string {
	var lines []string
	for _, u := range units {
		lines = append(lines, words.Safe(u.Unit+unitRemarks(u)))
		for _, line := range pendingLines(u) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#@$!]")

func escapeMarkdown(text string) string { return markup.ReplaceAllString(words.Safe(text), `\$0`) }

// fenced puts lines in a code block that none of them can close.
func fenced(lines []string) string {
	body, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + "text\n" + body + "\n" + fence + "\n"
}
