package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// BaselineVersion is the newest format of baseline that this build reads.
const BaselineVersion = 1

// Baseline lists the findings that are accepted for now. The zero Baseline accepts none.
type Baseline struct {
	Version  int     `json:"version"`
	Accepted []Entry `json:"accepted"`

	name string
}

// Entry identifies a finding.
type Entry struct {
	Code    string `json:"code"`
	Owner   string `json:"owner"`
	Subject string `json:"subject,omitempty"`
	// Warning keeps an accepted warning from hiding the error that it may become.
	Warning bool `json:"warning,omitempty"`
}

func (f Finding) entry() Entry {
	return Entry{Code: f.Code, Owner: f.Owner, Subject: f.Subject, Warning: f.Severity != diag.Error}
}

func (e Entry) compare(other Entry) int {
	return cmp.Or(cmp.Compare(e.Owner, other.Owner), cmp.Compare(e.Code, other.Code),
		cmp.Compare(e.Subject, other.Subject))
}

// ParseBaseline reads a baseline. name is how messages call its file.
func ParseBaseline(name string, src []byte) (Baseline, error) {
	invalid := func(line int, cause string) error {
		return diag.Errorf("baseline", "Cannot read the baseline",
			"%s. Restore the file, or delete it and run with --write-baseline.", cause).In(name, line)
	}
	b := Baseline{name: name}
	switch cause, line := syntax.DecodeJSON(src, &b); {
	case b.Version > BaselineVersion:
		return b, diag.Errorf("baseline", "The baseline is newer than this tfrewire",
			"The file has version %d, and this build reads %d. Upgrade tfrewire.",
			b.Version, BaselineVersion).In(name, 0)
	case cause != "":
		return b, invalid(line, cause)
	case b.Version < 1 || b.Accepted == nil:
		return b, invalid(0, "It lacks its version or its list of accepted findings")
	case slices.ContainsFunc(b.Accepted, func(e Entry) bool { return e.Code == "" || e.Owner == "" }):
		return b, invalid(0, "An entry lacks its code or its owner")
	}
	return b, nil
}

// Bytes renders the baseline with an entry to a line, in order, so that branches merge well.
func (b Baseline) Bytes() []byte {
	lines := make([]string, len(b.Accepted))
	for i, entry := range slices.SortedStableFunc(slices.Values(b.Accepted), Entry.compare) {
		text, _ := json.Marshal(entry) // Strings and a bool cannot fail.
		lines[i] = "\n    " + string(text)
	}
	entries := strings.Join(slices.Compact(lines), ",")
	return fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"accepted\": [%s\n  ]\n}\n", BaselineVersion, entries)
}
