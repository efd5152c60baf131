package check

import (
	"fmt"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// mostShown is how many errors of one rule are printed unasked, and mostAdvice how many warnings.
const (
	mostShown  = 10
	mostAdvice = 3
)

// Text words the report for a terminal, with the errors last, where the eye lands.
func (r *Report) Text(colours term.Palette, details bool) string {
	var text strings.Builder
	r.writeFindings(&text, diag.Warning, colours.Yellow, mostAdvice, details)
	r.writeFindings(&text, diag.Error, colours.Red, mostShown, details)
	verdict := colours.Green("Passed")
	if !r.Passed {
		verdict = colours.Red("Failed")
	}
	fmt.Fprintf(&text, "%s: %s\n", verdict, r.Summary)
	return text.String()
}

func (s Summary) String() string {
	line := fmt.Sprintf("%s and %s in %s.", term.Count(s.Errors, "error"), term.Count(s.Warnings, "warning"), term.Count(s.Units, "unit"))
	if s.Accepted > 0 {
		line += fmt.Sprintf(" The baseline accepts %d more.", s.Accepted)
	}
	return line
}

func (r *Report) writeFindings(text *strings.Builder, severity diag.Severity, paint func(string) string, most int, details bool) {
	for _, rule := range Rules {
		count := 0
		for _, finding := range r.Findings {
			if finding.Code != rule.ID || finding.Severity != severity {
				continue
			}
			if count++; count <= most || details {
				fmt.Fprintf(text, "%s: %s: %s [%s]\n  %s\n\n", term.Safe(finding.place()), paint(string(severity)), term.Safe(finding.Summary), finding.Code,
					strings.ReplaceAll(term.SafeText(finding.explanation()), "\n", "\n  "))
			}
		}
		if count > most && !details {
			fmt.Fprintf(text, "And %s [%s]. --details shows them all.\n\n", term.Count(count-most, "more "+string(severity)), rule.ID)
		}
	}
}

func (f Finding) place() string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// explanation is the detail, with the owner where the file does not give it away.
func (f Finding) explanation() string {
	if tree.Within(f.Owner, f.File) {
		return f.Detail
	}
	return "In " + f.Owner + ": " + f.Detail
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations gives a workflow command of GitHub Actions for each finding. GitHub shows only the first few, so errors lead.
func (r *Report) Annotations() string {
	var text strings.Builder
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		for _, finding := range r.Findings {
			if finding.Severity == severity {
				fmt.Fprintf(&text, "::%s file=%s,line=%d,title=%s::%s\n", severity, commandProperty.Replace(finding.File), max(finding.Line, 1),
					commandProperty.Replace(term.Safe(finding.Summary)+" ["+finding.Code+"]"), commandData.Replace(term.SafeText(finding.explanation())))
			}
		}
	}
	return text.String() + r.Summary.String() + "\n"
}
