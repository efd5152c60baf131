package region

import (
	"regexp"
	"strings"
)

// Cloud is a provider of regions.
type Cloud string

// The clouds, by the names of their providers.
const (
	AWS    Cloud = "aws"
	Google Cloud = "google"
	Azure  Cloud = "azurerm"
)

// The forms of the names. They take in regions that are yet to open.
const (
	compass    = `(?:northeast|northwest|southeast|southwest|north|south|east|west|central)`
	awsForm    = `(?:eusc-)?[a-z]{2}(?:-gov|-iso[a-z]?)?-` + compass + `-\d`
	googleForm = `(?:us|europe|asia|australia|africa|me|northamerica|southamerica)-` + compass + `\d+`
	azureForm  = compass + `(?:central)?(?:us|europe|asia|india)\d?|` +
		`(?:uk|uae|canada|brazil|france|germany|norway|sweden|switzerland|poland|italy|spain|japan|korea|australia|` +
		`southafrica|israel|qatar|mexico|chile|austria|belgium|denmark|indonesia|malaysia|newzealand|china|jioindia)` +
		compass + `(?:central)?\d?|usgov(?:virginia|arizona|texas)`
)

var (
	isAWS    = regexp.MustCompile(`^` + awsForm + `$`).MatchString
	isGoogle = regexp.MustCompile(`^` + googleForm + `$`).MatchString
	isAzure  = regexp.MustCompile(`^(?:` + azureForm + `)$`).MatchString
	// us-east-1a, the local zone us-west-2-lax-1a, and europe-west1-b. Azure's zones are 1, 2 and 3 in every region.
	zoneForm = regexp.MustCompile(`^(?:(` + awsForm + `)(?:-[a-z]{3}-\d)?|(` + googleForm + `)-)[a-z]$`)
)

// CloudOf gives the cloud that has a region of this name, or "".
func CloudOf(name string) Cloud {
	switch {
	case isAWS(name):
		return AWS
	case isGoogle(name):
		return Google
	case isAzure(name):
		return Azure
	}
	return ""
}

// IsName reports whether a name is that of a region of AWS, Google Cloud or Azure.
func IsName(name string) bool { return CloudOf(name) != "" }

// OfZone gives the region of a zone, such as us-east-1a or europe-west1-b, and "" for any other name.
func OfZone(name string) string {
	match := zoneForm.FindStringSubmatch(name)
	if match == nil {
		return ""
	}
	return match[1] + match[2]
}

// Normal spells a region as a directory does. Azure also takes display names, such as "West Europe".
func Normal(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }

// cloudOfProvider gives the cloud of a provider's local name, or "".
func cloudOfProvider(name string) Cloud {
	switch name {
	case "aws", "awscc":
		return AWS
	case "google", "google-beta":
		return Google
	case "azurerm":
		return Azure
	}
	return ""
}
