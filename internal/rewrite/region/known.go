package region

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	regions "github.com/tfrewire/tfrewire/internal/model/region"
)

// openRegions lists the regions that exist. It only tells a slip such as us-west-3 from a region, and a repository
// can name one that has opened since.
var openRegions = map[regions.Cloud][]string{
	regions.AWS: strings.Fields(`
		af-south-1 ap-east-1 ap-east-2 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-south-2
		ap-southeast-1 ap-southeast-2 ap-southeast-3 ap-southeast-4 ap-southeast-5 ap-southeast-6 ap-southeast-7
		ca-central-1 ca-west-1 cn-north-1 cn-northwest-1 eu-central-1 eu-central-2 eu-isoe-west-1 eu-north-1 eu-south-1
		eu-south-2 eu-west-1 eu-west-2 eu-west-3 eusc-de-east-1 il-central-1 me-central-1 me-south-1 mx-central-1
		sa-east-1 us-east-1 us-east-2 us-gov-east-1 us-gov-west-1 us-iso-east-1 us-iso-west-1 us-isob-east-1
		us-isof-east-1 us-isof-south-1 us-west-1 us-west-2`),
	regions.Google: strings.Fields(`
		africa-south1 asia-east1 asia-east2 asia-northeast1 asia-northeast2 asia-northeast3 asia-south1 asia-south2
		asia-southeast1 asia-southeast2 asia-southeast3 australia-southeast1 australia-southeast2 europe-central2
		europe-north1 europe-north2 europe-southwest1 europe-west1 europe-west2 europe-west3 europe-west4 europe-west6
		europe-west8 europe-west9 europe-west10 europe-west12 me-central1 me-central2 me-west1 northamerica-northeast1
		northamerica-northeast2 northamerica-south1 southamerica-east1 southamerica-west1 us-central1 us-east1 us-east4
		us-east5 us-south1 us-west1 us-west2 us-west3 us-west4`),
	regions.Azure: strings.Fields(`
		australiacentral australiacentral2 australiaeast australiasoutheast austriaeast belgiumcentral brazilsouth
		brazilsoutheast canadacentral canadaeast centralindia centralus chilecentral chinaeast chinaeast2 chinaeast3
		chinanorth chinanorth2 chinanorth3 denmarkeast eastasia eastus eastus2 francecentral francesouth germanynorth
		germanywestcentral indonesiacentral israelcentral italynorth japaneast japanwest jioindiacentral jioindiawest
		koreacentral koreasouth malaysiawest mexicocentral newzealandnorth northcentralus northeurope norwayeast
		norwaywest polandcentral qatarcentral southafricanorth southafricawest southcentralus southeastasia southindia
		spaincentral swedencentral swedensouth switzerlandnorth switzerlandwest uaecentral uaenorth uksouth ukwest
		usgovarizona usgovtexas usgovvirginia westcentralus westeurope westindia westus westus2 westus3`),
}

// zoneLetters holds the regions whose zones are not a, b and c. Where it depends on the account, it has those that
// every account can count on.
var zoneLetters = map[string]string{
	"us-east-1": "abcdef", "us-west-1": "", "us-west-2": "abcd", "ca-central-1": "abd", "cn-north-1": "abd",
	"ap-northeast-1": "acd", "ap-northeast-2": "abcd",
	"us-central1": "abcf", "us-east1": "bcd", "europe-west1": "bcd",
}

// surelyHasZone reports whether a zone, such as us-west-2f or europe-west1-a, can be counted on.
func surelyHasZone(zone string) bool {
	letters, unusual := zoneLetters[regions.OfZone(zone)]
	if !unusual {
		letters = "abc"
	}
	return strings.Contains(letters, zone[len(zone)-1:])
}

// nearestRegions gives the regions of a cloud that a misspelt name is closest to.
func nearestRegions(cloud regions.Cloud, name string) []string {
	const mostSlips = 2
	for slips := 0; slips <= mostSlips; slips++ {
		near := slices.DeleteFunc(slices.Clone(openRegions[cloud]), func(region string) bool {
			return levenshtein.Distance(regions.Normal(name), region, nil) > slips
		})
		if len(near) > 0 {
			return near
		}
	}
	return nil
}
