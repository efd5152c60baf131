package region

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
)

func TestANameIsRewrittenOnlyAsAWord(t *testing.T) {
	for _, test := range []struct{ from, to, text, want string }{
		{"us-east-1", "us-west-2", "us-east-1a,app-us-east-1_x", "us-west-2a,app-us-west-2_x"},
		{"us-east-1", "us-west-2", `US-EAST-1\nus-east-1`, `US-WEST-2\nus-west-2`},
		{"us-east-1", "us-west-2", "us-east-12 bus-east-1 us-east-1ab", "us-east-12 bus-east-1 us-east-1ab"},
		{"europe-west1", "us-east4", "europe-west1-b europe-west10", "us-east4-b europe-west10"},
		{"eastus", "uksouth", "eastus eastus2 East US, East US 2", "uksouth eastus2 UK South, East US 2"},
		{"centralus", "southeastasia", "Central US, North Central US", "Southeast Asia, North Central US"},
	} {
		if got := newSpelling(test.from, test.to).rename(test.text); got != test.want {
			t.Errorf("%q became %q, not %q", test.text, got, test.want)
		}
	}
}

func TestAnIDIsBoundAndAServiceIsNot(t *testing.T) {
	for word, want := range map[string]bool{
		"arn:${local.partition}:sns:us-east-1:1:topic":   true,
		"db.c1x.us-east-1.rds.amazonaws.com":             true,
		"https://sqs.us-east-1.amazonaws.com/1/jobs":     true,
		"us-east-1:0a1b2c3d-0000-4000-8000-000000000000": true,
		"us-east-1-bos-1a":                               true,
		"acme:us-central1:db":                            true,
		"us-central1-docker.pkg.dev/acme/app":            true,
		"/subscriptions/1/resourceGroups/rg-eastus":      true,
		"logs.us-east-1.amazonaws.com":                   false,
		"com.amazonaws.us-east-1.s3":                     false,
		"app_us-east-1_logs":                             false,
		"us-central1-b":                                  false,
	} {
		if isBound(word) != want {
			t.Errorf("isBound(%q) is not %v", word, want)
		}
	}
}

func TestKeysWithOneUnknownDifferByTheRest(t *testing.T) {
	unknown := func(name string) string {
		return eval.Unknown(eval.Origin{Kind: eval.EnvVariable, Name: name}).AsString()
	}
	a, b := unknown("A"), unknown("B")
	for _, test := range []struct {
		one, other string
		want       bool
	}{
		{a + "/app", a + "/us-west-2/app", true},
		{a + "/us-east-1/" + b, a + "/us-west-2/" + b, true},
		{a + "/app", a + "/app", false},
		{a + "/app", b + "/us-west-2/app", false},
		{"x" + a, a + "x", false},
	} {
		at := func(key string) backend.Location { return backend.Location{Backend: "s3", Store: "state", Key: key} }
		if differs(at(test.one), at(test.other)) != test.want {
			t.Errorf("that %s and %s differ is not %v", eval.Show(test.one), eval.Show(test.other), test.want)
		}
	}
}

func TestEachOpenRegionHasItsCloudsForm(t *testing.T) {
	for cloud, names := range openRegions {
		for _, name := range names {
			if regions.CloudOf(name) != cloud {
				t.Errorf("%s is not taken for a region of %s", name, cloud)
			}
		}
	}
}
