// Package diag holds the messages that tfrewire gives about a repository.
//
// A message names a place, a cause and a remedy, and prints in Terraform's style.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Severity says whether a message stops the command.
type Severity string

// The severities, as JSON spells them.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Diagnostic is one message. Code is stable, and is the message's anchor in the docs.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Summary  string   `json:"summary"`
	Detail   string   `json:"detail,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
}

// Errorf makes an error whose detail, the cause and the remedy, is formatted.
func Errorf(code, summary, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Error, Code: code, Summary: summary, Detail: fmt.Sprintf(format, args...)}
}

// Warnf is Errorf for a warning.
func Warnf(code, summary, format string, args ...any) Diagnostic {
	return Errorf(code, summary, format, args...).With(Warning)
}

// FromHCL converts a message of the HCL library.
func FromHCL(code string, from *hcl.Diagnostic) Diagnostic {
	d := Diagnostic{Severity: Error, Code: code, Summary: from.Summary, Detail: from.Detail}
	if from.Subject != nil {
		d = d.At(*from.Subject)
	}
	return d
}

// With changes the severity.
func (d Diagnostic) With(severity Severity) Diagnostic {
	d.Severity = severity
	return d
}

// At places the message at the start of a range.
func (d Diagnostic) At(where hcl.Range) Diagnostic {
	return d.In(where.Filename, where.Start.Line)
}

// In places the message in a file; line 0 means the whole file.
func (d Diagnostic) In(file string, line int) Diagnostic {
	d.File, d.Line = file, line
	return d
}

// Error renders the message, so that a refusal can travel as an error.
func (d Diagnostic) Error() string {
	var text strings.Builder
	label := string(cmp.Or(d.Severity, Error))
	fmt.Fprintf(&text, "%s%s: %s\n", strings.ToUpper(label[:1]), label[1:], d.Summary)
	switch {
	case d.Line > 0:
		fmt.Fprintf(&text, "\n  on %s line %d\n", d.File, d.Line)
	case d.File != "":
		fmt.Fprintf(&text, "\n  on %s\n", d.File)
	}
	if d.Detail != "" {
		fmt.Fprintf(&text, "\n%s\n", d.Detail)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// List is several messages. As an error it prints them all.
type List []Diagnostic

func (l List) Error() string {
	parts := make([]string, len(l))
	for i, d := range l {
		parts[i] = d.Error()
	}
	return strings.Join(parts, "\n\n")
}

// Err returns the list's errors, or nil when it has none.
func (l List) Err() error {
	failures := slices.DeleteFunc(l.Sorted(), func(d Diagnostic) bool { return d.Severity != Error })
	if len(failures) == 0 {
		return nil
	}
	return failures
}

// Sorted returns the messages by place, each once. It is never nil, so JSON shows a list.
func (l List) Sorted() List {
	sorted := append(List{}, l...)
	slices.SortFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.Summary, b.Summary), cmp.Compare(a.Detail, b.Detail))
	})
	return slices.Compact(sorted)
}
