package global

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/types/providers"
)

// googleNamings holds the types that have a location and a wider name, and the global ones that `name` does not
// identify.
var googleNamings = map[string]Naming{
	"google_storage_bucket":               {Scope: World, Name: "name"},
	"google_storage_bucket_object":        {Scope: World, Effect: Overwrites, Name: "name", Within: []string{"bucket"}},
	"google_project":                      {Scope: World, Name: "project_id"},
	"google_sql_database_instance":        {Name: "name"},
	"google_compute_instance_template":    {Name: "name"},
	"google_compute_snapshot":             {Name: "name"},
	"google_bigquery_dataset":             {Name: "dataset_id"},
	"google_service_account":              {Name: "account_id"},
	"google_secret_manager_secret":        {Name: "secret_id"},
	"google_project_iam_custom_role":      {Name: "role_id"},
	"google_iam_workload_identity_pool":   {Name: "workload_identity_pool_id"},
	"google_organization_iam_custom_role": {Name: "role_id", Within: []string{"org_id"}},
	"google_project_iam_binding":          {Effect: Overwrites, Within: []string{"role"}},
	"google_project_iam_policy":           {Effect: Overwrites},
	"google_app_engine_application":       {},
	"google_dns_record_set":               {Name: "name", Within: []string{"managed_zone", "type"}},
}

// googleParents are the attributes that name what a resource lies in, and so takes its location from.
var googleParents = []string{
	"instance", "instance_name", "database", "cluster", "bucket", "key_ring", "dataset_id", "parent", "map", "hub",
	"backend_service", "backend_bucket", "firewall_policy", "tenant", "host",
}

func isGlobalInGoogle(resourceType string) bool {
	located := has(resourceType, "region", "location", "location_id", "zone") || has(resourceType, googleParents...)
	return providers.Lists(false, resourceType) && !located
}

func googleNaming(resourceType string, set []string) (Naming, bool) {
	if naming, listed := googleNamings[resourceType]; listed {
		// A binding with a condition is another binding.
		return naming, !slices.Contains(set, "condition")
	}
	// In a grant such as google_compute_snapshot_iam_member, name is that of the thing to which it grants.
	isGrant := strings.Contains(strings.TrimPrefix(resourceType, "google_"), "_iam_")
	inProject := has(resourceType, "project") && !has(resourceType, "region", "location", "location_id", "zone")
	if !slices.Contains(set, "name") || isGrant || !inProject {
		return Naming{}, false
	}
	return Naming{Name: "name", Within: among(set, googleParents)}, true
}
