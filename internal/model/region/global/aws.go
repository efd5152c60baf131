package global

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/types/providers"
)

// awsNamings holds the types that have a region and a wider name, and the global ones that `name` does not identify.
var awsNamings = map[string]Naming{
	"aws_s3_bucket":               {Scope: World, Name: "bucket"},
	"aws_s3_bucket_policy":        {Scope: World, Effect: Overwrites, Within: []string{"bucket"}},
	"aws_s3_bucket_notification":  {Scope: World, Effect: Overwrites, Within: []string{"bucket"}},
	"aws_s3_object":               {Scope: World, Effect: Overwrites, Name: "key", Within: []string{"bucket"}},
	"aws_rds_global_cluster":      {Name: "global_cluster_identifier"},
	"aws_dynamodb_global_table":   {Name: "name"},
	"aws_ecrpublic_repository":    {Name: "repository_name"},
	"aws_ssoadmin_permission_set": {Name: "name", Within: []string{"instance_arn"}},
	"aws_cloudwatch_dashboard":    {Effect: Overwrites, Name: "dashboard_name"},
	"aws_cloudfront_distribution": {Scope: World, Name: "aliases"},
	"aws_cur_report_definition":   {Name: "report_name"},
	"aws_organizations_account":   {Scope: World, Name: "email"},
	"aws_route53domains_domain":   {Scope: World, Name: "domain_name"},
	"aws_route53_record": {
		Scope: World, Name: "name", Within: []string{"zone_id", "type", "set_identifier"},
	},
	"aws_iam_role_policy":             {Effect: Overwrites, Name: "name", Within: []string{"role"}},
	"aws_iam_user_policy":             {Effect: Overwrites, Name: "name", Within: []string{"user"}},
	"aws_iam_group_policy":            {Effect: Overwrites, Name: "name", Within: []string{"group"}},
	"aws_iam_policy_attachment":       {Effect: Overwrites, Within: []string{"policy_arn"}},
	"aws_iam_group_membership":        {Effect: Overwrites, Within: []string{"group"}},
	"aws_iam_service_linked_role":     {Within: []string{"aws_service_name", "custom_suffix"}},
	"aws_iam_openid_connect_provider": {Within: []string{"url"}},

	"aws_iam_account_alias":              {Effect: Overwrites},
	"aws_iam_account_password_policy":    {Effect: Overwrites},
	"aws_s3_account_public_access_block": {Effect: Overwrites},
	"aws_organizations_organization":     {},
}

// awsReachedAcross are the regional types that a unit often puts in another region than its own, by their names.
var awsReachedAcross = map[string]string{
	"aws_wafv2_web_acl": "name", "aws_wafv2_ip_set": "name", "aws_wafv2_rule_group": "name",
	"aws_wafv2_regex_pattern_set": "name", "aws_lambda_function": "function_name", "aws_cloudwatch_log_group": "name",
	"aws_cloudwatch_metric_alarm": "alarm_name", "aws_sns_topic": "name", "aws_ssm_parameter": "name",
	"aws_secretsmanager_secret": "name", "aws_kms_alias": "name",
}

// awsRetired are regional, and left the provider before version 6 gave every regional type a `region`.
var awsRetired = []string{
	"aws_db_security_group", "aws_elasticache_security_group", "aws_redshift_security_group", "aws_macie_",
	"aws_opsworks_", "aws_simpledb_", "aws_worklink_",
}

// awsLabelled are global, and are identified by an id. Their name is a label, which two may share.
var awsLabelled = []string{
	"aws_globalaccelerator_", "aws_waf_", "aws_route53_zone", "aws_dx_gateway", "aws_rolesanywhere_",
	"aws_ce_anomaly_", "aws_account_", "aws_billing_",
}

// awsParents are the attributes that name what a global resource lies in.
var awsParents = []string{
	"parent_id", "hosted_zone_id", "cidr_collection_id", "cluster_arn", "control_panel_arn", "accelerator_arn",
}

func isGlobalInAWS(resourceType string) bool {
	regional := has(resourceType, "region") || hasAnyPrefix(resourceType, awsRetired)
	return providers.Lists(false, resourceType) && !regional
}

func awsNaming(resourceType string, set []string) (Naming, bool) {
	if naming, listed := awsNamings[resourceType]; listed {
		return naming, true
	}
	if name, listed := awsReachedAcross[resourceType]; listed {
		return Naming{Scope: Region, Name: name}, true
	}
	// Each network may have a private zone of the same name.
	privateZone := resourceType == "aws_route53_zone" && slices.Contains(set, "vpc")
	// A protection is identified by what it protects.
	protection := resourceType == "aws_shield_protection"
	if !slices.Contains(set, "name") || privateZone || protection || !isGlobalInAWS(resourceType) {
		return Naming{}, false
	}
	naming := Naming{Name: "name", Within: among(set, awsParents)}
	if hasAnyPrefix(resourceType, awsLabelled) {
		naming.Effect = Duplicates
	}
	return naming, true
}
