package region

import "testing"

func TestANameTellsItsCloud(t *testing.T) {
	for name, want := range map[string]Cloud{
		"us-east-1": AWS, "ap-southeast-7": AWS, "us-gov-west-1": AWS, "eusc-de-east-1": AWS,
		"us-central1": Google, "europe-west12": Google, "northamerica-northeast2": Google,
		"eastus2": Azure, "southcentralus": Azure, "germanywestcentral": Azure, "southeastasia": Azure,
		"us-east-1a": "", "us-east": "", "global": "", "west": "", "ecr-us-west-2": "", "": "",
	} {
		if got := CloudOf(name); got != want {
			t.Errorf("%q is of %q, want %q", name, got, want)
		}
	}
}

func TestAZoneTellsItsRegion(t *testing.T) {
	for zone, want := range map[string]string{
		"us-east-1a": "us-east-1", "us-west-2-lax-1b": "us-west-2", "europe-west1-b": "europe-west1",
		"us-east-1": "", "europe-west1": "", "us-east-1-a": "", "1": "",
	} {
		if got := OfZone(zone); got != want {
			t.Errorf("%q is in %q, want %q", zone, got, want)
		}
	}
}
