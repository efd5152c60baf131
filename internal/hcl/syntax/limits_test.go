package syntax_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

func nested(open, inner, end string) string {
	const depth = 120_000
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

// These are deep enough to overflow the parser's stack, which would end the test binary.
func TestSourcePastALimitIsRefusedAtItsLine(t *testing.T) {
	t.Parallel()
	for name, expr := range map[string]string{
		"brackets":            nested("[", "1", "]"),
		"parentheses":         nested("(", "1", ")"),
		"objects":             nested("{a=", "1", "}"),
		"calls":               nested("f(", "1", ")"),
		"unclosed":            nested("[", "", ""),
		"templates":           nested(`"${`, "1", `}"`),
		"directives":          `"` + nested("%{if a}", "x", "%{endif}") + `"`,
		"negations":           nested("!", "a", ""),
		"conditionals":        nested("a?b:", "c", ""),
		"sums":                nested("1+", "1", ""),
		"lines of a for":      "{for a in b : a => " + nested("1+\n", "1", "") + "}",
		"indexes":             nested("", "a", "[b]"),
		"splats":              nested("", "a", "[*]"),
		"for expressions":     nested("[for a,b in ", "x", ":a]"),
		"a long heredoc":      "<<EOT\n" + strings.Repeat("line\n", 2*syntax.MaxTemplateParts) + "EOT\n",
		"many interpolations": `"` + strings.Repeat("${a}", 2*syntax.MaxTemplateParts) + `"`,
	} {
		file := syntax.Parse("deep.tf", []byte("\nx = "+expr))
		if file.Err == nil || file.Err.File != "deep.tf" || file.Err.Line < 2 || !strings.Contains(file.Err.Detail, "reads at most") || file.Body() == nil {
			t.Errorf("%s: got %.200v", name, file.Err)
		}
	}
}

func TestOtherSyntaxesHaveTheLimitsToo(t *testing.T) {
	for name, text := range map[string]string{
		"blocks.tf":     nested("a {\n", "", "}\n"),
		"lists.tf.json": `{"locals": {"a": ` + nested("[", "1", "]") + "}}",
		"maps.tf.json":  nested(`{"a":`, "1", "}"),
		"text.tf.json":  `{"locals": {"a": "` + nested("${", "1", "}") + `"}}`,
	} {
		if file := syntax.Parse(name, []byte(text)); file.Err == nil || !strings.Contains(file.Err.Detail, "reads at most") {
			t.Errorf("%s: got %.200v", name, file.Err)
		}
	}
	if _, err := syntax.ParseTemplate("deep.tpl", []byte(nested(`${"`, "1", `"}`))); err == nil || !strings.Contains(err.Error(), "deep.tpl") {
		t.Errorf("got %.200v", err)
	}
}

func TestATemplateHasTheLimitOnTokens(t *testing.T) {
	text := "${[" + strings.Repeat("1,", syntax.MaxTokens) + "]}"
	if _, err := syntax.ParseTemplate("long.tpl", []byte(text)); err == nil || !strings.Contains(err.Error(), "words and symbols") {
		t.Errorf("got %.200v", err)
	}
}

func TestALargeOrdinaryFileIsWithinTheLimits(t *testing.T) {
	const many = 3 * syntax.MaxNesting
	for name, text := range map[string]string{
		"blocks.tf":       strings.Repeat("a \"b\" {\n  c = [d[0] + 1]\n}\n", many),
		"list.tf":         "x = [\n" + strings.Repeat("  [-1, a ? b : c],\n", many) + "]\n",
		"colons.tf":       "x = {\n" + strings.Repeat("  a : [1]\n", many) + "}\n",
		"quoted-keys.tf":  "x = {\n" + strings.Repeat("  \"a\" : [1]\n", many) + "}\n",
		"comments.tf":     strings.Repeat("# ((( [[[ --- ///\n", many),
		"heredoc.tf":      "x = <<EOT\n" + strings.Repeat("if [ -f a ]; then { (\n", many) + "EOT\n",
		"directives.tf":   "x = <<EOT\n" + strings.Repeat("%{if a}b%{endif}", syntax.MaxNesting+1) + "\nEOT\n",
		"values.json":     `{"x": [` + strings.Repeat(`{"a": [-1], "b": "${ \" [ // #"},`, many) + "1]}",
		"escaped.tf.json": `{"locals": {"x": [` + strings.Repeat(`"${a[\"b\"]}",`, many) + "1]}}",
	} {
		if file := syntax.Parse(name, []byte(text)); file.Err != nil {
			t.Errorf("%s: %v", name, file.Err)
		}
	}
}
