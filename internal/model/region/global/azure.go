package global

import (
	"slices"
	"strings"
)

// azureHostNames holds the types whose name is part of a host name, by the domain that they share.
var azureHostNames = map[string][]string{
	"core.windows.net":    {"storage_account"},
	"vault.azure.net":     {"key_vault"},
	"azurecr.io":          {"container_registry"},
	"documents.azure.com": {"cosmosdb_account"},
	"azurewebsites.net": {
		"linux_web_app", "windows_web_app", "linux_function_app", "windows_function_app", "app_service", "function_app",
	},
	"database.windows.net":        {"mssql_server", "sql_server", "mssql_managed_instance"},
	"postgres.database.azure.com": {"postgresql_server", "postgresql_flexible_server"},
	"mysql.database.azure.com":    {"mysql_server", "mysql_flexible_server"},
	"redis.cache.windows.net":     {"redis_cache"},
	"servicebus.windows.net":      {"servicebus_namespace", "eventhub_namespace"},
	"azure-api.net":               {"api_management"},
	"azconfig.io":                 {"app_configuration"},
	"search.windows.net":          {"search_service"},
	"service.signalr.net":         {"signalr_service"},
	"adf.azure.com":               {"data_factory"},
	"azuresynapse.net":            {"synapse_workspace"},
	"azureedge.net":               {"cdn_endpoint"},
	"azurefd.net":                 {"frontdoor"},
	"azure-devices.net":           {"iothub"},
}

// azureGlobal starts the types that belong to no region. The schema does not tell, since a subnet has no location
// either.
var azureGlobal = []string{
	"azuread_", "azurerm_role_", "azurerm_management_group", "azurerm_policy_", "azurerm_subscription",
	"azurerm_dns_", "azurerm_private_dns_zone", "azurerm_traffic_manager_", "azurerm_cdn_frontdoor_",
	"azurerm_frontdoor",
}

// azureParents name what a resource lies in, where it has a location of its own as well.
var azureParents = []string{
	"resource_group_name", "resource_group_id", "server_name", "account_name", "automation_account_name",
	"namespace_name", "workspace_name", "cluster_name", "profile_name", "pool_name",
}

func azureNaming(resourceType string, set []string) (Naming, bool) {
	if resourceType == "azurerm_resource_group" {
		return Naming{Name: "name"}, true
	}
	for domain, types := range azureHostNames {
		if slices.Contains(types, strings.TrimPrefix(resourceType, "azurerm_")) {
			return Naming{Scope: World, Name: "name", Family: domain}, true
		}
	}
	// Nearly no other name is scoped by region: it is unique in its resource group, or in its parent.
	within := among(set, azureParents)
	if !has(resourceType, "location") {
		within = slices.DeleteFunc(slices.Clone(set), func(name string) bool { return !mayNameParent(name) })
	}
	return Naming{Name: "name", Within: within}, len(within) > 0 && slices.Contains(set, "name")
}

func mayNameParent(attribute string) bool {
	return strings.HasSuffix(attribute, "_name") || strings.HasSuffix(attribute, "_id") || attribute == "scope"
}
