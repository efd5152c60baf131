package report

import (
	"fmt"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/check"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

// mostShown is how many errors of one rule are printed unasked, and mostAdvice how many warnings.
const (
	mostShown  = 10
	mostAdvice = 3
)

// Checked words the report for a terminal, with the errors last, where the eye lands.
func Checked(r *check.Report, colours term.Palette, details bool) string {
	var text strings.Builder
	writeFindings(&text, r, diag.Warning, colours.Yellow, mostAdvice, details)
	writeFindings(&text, r, diag.Error, colours.Red, mostShown, details)
	verdict := colours.Green("Passed")
	if !r.Passed {
		verdict = colours.Red("Failed")
	}
	fmt.Fprintf(&text, "%s: %s\n", verdict, checkTotals(r.Summary))
	return text.String()
}

func checkTotals(s check.Summary) string {
	line := fmt.Sprintf("%s and %s in %s.", words.Count(s.Errors, "error"), words.Count(s.Warnings, "warning"),
		words.Count(s.Units, "unit"))
	if s.Accepted > 0 {
		line += fmt.Sprintf(" The baseline accepts %d more.", s.Accepted)
	}
	return line
}

func writeFindings(
	text *strings.Builder, r *check.Report, severity diag.Severity, paint func(string) string, most int, details bool,
) {
	for _, rule := range check.Rules {
		count := 0
		for _, finding := range r.Findings {
			if finding.Code != rule.ID || finding.Severity != severity {
				continue
			}
			count++
			if count <= most || details {
				fmt.Fprintf(text, "%s: %s: %s [%s]\n  %s\n\n", words.Safe(placeOfFinding(finding)),
					paint(string(severity)), words.Safe(finding.Summary), finding.Code,
					strings.ReplaceAll(words.SafeText(explanationOfFinding(finding)), "\n", "\n  "))
			}
		}
		if count > most && !details {
			more := words.Count(count-most, "more "+string(severity))
			fmt.Fprintf(text, "And %s [%s]. --details shows them all.\n\n", more, rule.ID)
		}
	}
}

func placeOfFinding(f check.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// explanationOfFinding is the detail, with the owner where the file does not give it away.
func explanationOfFinding(f check.Finding) string {
	if tree.Within(f.Owner, f.File) || strings.HasPrefix(f.Detail, "In "+f.Owner+",") {
		return f.Detail
	}
	return "In " + f.Owner + ": " + f.Detail
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations gives a workflow command of GitHub Actions for each finding. GitHub shows only the first few, so errors
// lead.
func Annotations(r *check.Report) string {
	var text strings.Builder
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		for _, finding := range r.Findings {
			if finding.Severity == severity {
				fmt.Fprintf(&text,
					"::%s file=%s,line=%d,title=%s::%s\n",
					severity, commandProperty.Replace(finding.File), max(finding.Line, 1),
					commandProperty.Replace(words.Safe(finding.Summary)+" ["+finding.Code+"]"), commandData.Replace(words.SafeText(explanationOfFinding(finding))))
			}
		}
	}
	return text.String() + checkTotals(r.Summary) + "\n"
}
