package region

import (
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
)

// spelling finds one region's name in a text, and gives another's in the same form.
type spelling struct {
	from, to string
	pattern  *regexp.Regexp
}

func newSpelling(from, to string) spelling {
	forms := regexp.QuoteMeta(from)
	if regions.CloudOf(from) == regions.Azure {
		forms += "|" + displayName(from)
	}
	return spelling{from: from, to: to, pattern: regexp.MustCompile("(?i)" + forms)}
}

var (
	endsInWord   = regexp.MustCompile(`[\pL\pN]$`).MatchString
	startsWord   = regexp.MustCompile(`^[\pL\pN]`).MatchString
	zoneLetter   = regexp.MustCompile(`^[a-z]($|[^\pL\pN])`).MatchString
	endsInEscape = regexp.MustCompile(`\\[nrt]$`).MatchString
	// "Central US" is not in "North Central US", nor "East US" in "East US 2".
	endsInCompass = regexp.MustCompile(`(?i)\b(north|south|east|west) $`).MatchString
	startsNumber  = regexp.MustCompile(`^ \d\b`).MatchString
)

// find gives an edit for each place where a text has the name as a word of its own, or as the start of a zone's.
func (s spelling) find(text string) []edit.Edit {
	const lookBehind = len(" north ")
	var edits []edit.Edit
	for _, span := range s.pattern.FindAllStringIndex(text, -1) {
		before, found, after := text[max(0, span[0]-lookBehind):span[0]], text[span[0]:span[1]], text[span[1]:]
		isZone := regions.CloudOf(s.from) == regions.AWS && zoneLetter(after)
		if endsInWord(before) && !endsInEscape(before) || startsWord(after) && !isZone {
			continue
		}
		replacement := s.to
		if strings.Contains(found, " ") {
			if endsInCompass(before) || startsNumber(after) {
				continue
			}
			replacement = displayName(s.to)
		}
		if found == strings.ToUpper(found) {
			replacement = strings.ToUpper(replacement)
		}
		edits = append(edits, edit.Edit{Start: span[0], End: span[1], Text: replacement})
	}
	return edits
}

// in reports whether a text has the name.
func (s spelling) in(text string) bool { return len(s.find(text)) > 0 }

// rename gives the text with the other name throughout.
func (s spelling) rename(text string) string {
	var renamed strings.Builder
	done := 0
	for _, found := range s.find(text) {
		renamed.WriteString(text[done:found.Start] + found.Text)
		done = found.End
	}
	return renamed.String() + text[done:]
}

var azureWord = regexp.MustCompile(`southeast|north|south|east|west|central|^usgov|^new|^jio|\d`)

// displayName spells a region of Azure as its portal does: eastus2 is "East US 2".
func displayName(region string) string {
	parts := strings.Fields(azureWord.ReplaceAllString(region, " $0 "))
	for i, part := range parts {
		switch part {
		case "us", "uk", "uae":
			parts[i] = strings.ToUpper(part)
		case "usgov":
			parts[i] = "USGov"
		default:
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.Join(parts, " ")
}
