package global

import (
	"maps"
	"testing"

	"github.com/tfrewire/tfrewire/internal/model/types/providers"
)

// A misspelt entry would match nothing, and its collisions would pass as clean.
func TestTheListsNameWhatTheSchemasHave(t *testing.T) {
	listed := maps.Clone(awsNamings)
	maps.Copy(listed, googleNamings)
	for resourceType, name := range awsReachedAcross {
		listed[resourceType] = Naming{Name: name}
	}
	for _, types := range azureHostNames {
		for _, name := range types {
			listed["azurerm_"+name] = Naming{Name: "name"}
		}
	}
	for resourceType, naming := range listed {
		if !providers.Lists(false, resourceType) {
			t.Errorf("there is no type %s", resourceType)
		}
		for _, attribute := range append([]string{naming.Name}, naming.Within...) {
			// The schemas hold a collection only for an exact release.
			if attribute != "" && attribute != "aliases" && !has(resourceType, attribute) {
				t.Errorf("%s has no attribute %s", resourceType, attribute)
			}
		}
	}
}

func TestTheSchemasTellWhatIsGlobal(t *testing.T) {
	for resourceType, want := range map[string]bool{
		"aws_iam_role": true, "aws_route53_zone": true, "aws_cloudfront_function": true,
		"aws_route53_resolver_rule": false, "aws_s3_bucket": false, "aws_opsworks_stack": false,
		"aws_unheard_of":         false,
		"google_compute_network": true, "google_compute_subnetwork": false, "google_sql_database": false,
		"azurerm_role_definition": true, "azurerm_subnet": false, "github_repository": false,
	} {
		if got := Is(resourceType); got != want {
			t.Errorf("Is(%s) is %t", resourceType, got)
		}
	}
}
