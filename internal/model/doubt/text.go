package doubt

import (
	"maps"
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// What is hidden may be a template or a piece of a script, so it is searched, and need not parse.
var (
	sourceLine    = regexp.MustCompile(`\bsource\\?"?\s*[=:].*`)
	pathWord      = regexp.MustCompile(`[^/\\"?\s{}]+`)
	variableBlock = regexp.MustCompile(`\bvariable\\?"?[\s:{]+\\?"?([\w-]+)`)
	assignment    = regexp.MustCompile(`([\w-]+)\\?"?\s*[=:]`)
)

// AddCode records a text that hidden code is made from.
func (d *Doubt) AddCode(text string) {
	d.Hides |= Code
	d.Texts = append(d.Texts, text)
	d.Names = append(d.Names, captures(variableBlock, text)...)
	d.AddSources(text)
}

// AddSources records the modules that the source attributes of a text mention.
func (d *Doubt) AddSources(text string) {
	for _, line := range sourceLine.FindAllString(text, -1) {
		d.Hides |= Calls
		d.Called.Words = append(d.Called.Words, pathWord.FindAllString(line, -1)...)
	}
}

// AddVarFile records a text that a hidden var file is made from. The name tells JSON from native syntax.
func (d *Doubt) AddVarFile(name, text string) {
	d.Hides |= Variables
	if file := syntax.Parse(name, []byte(text)); file.Err == nil {
		d.Names = append(d.Names, slices.Sorted(maps.Keys(file.Body().Attributes))...)
	} else {
		d.Blind = d.Blind || file.Err.Code == syntax.Locked
		d.Names = append(d.Names, captures(assignment, text)...)
	}
}

// Locals lists the names that the hidden code may give to locals: all that it assigns.
func (d Doubt) Locals() []string {
	var names []string
	for _, text := range d.Texts {
		names = append(names, captures(assignment, text)...)
	}
	return names
}

func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
