// Package global knows which types of resource belong to no region, and how far the name of each must be unique.
//
// The providers' schemas tell most of it: a type with no attribute for a region has none. The reverse does not hold,
// since a bucket has a region and a worldwide name. So each cloud has a short table of what its schema cannot tell.
// docs/collisions.md gives the sources.
package global

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/model/types/providers"
)

// Scope is how far a name must be unique.
type Scope uint8

// The scopes.
const (
	// Account is an account of AWS, a project of Google Cloud or a subscription of Azure.
	Account Scope = iota
	// World is all the accounts of a cloud.
	World
	// Region matters only where two units reach into one region, as both do into us-east-1 for CloudFront.
	Region
)

// Effect is what the second apply of one name does.
type Effect uint8

// The effects.
const (
	Fails Effect = iota
	// Overwrites succeeds, and the two units undo each other from then on.
	Overwrites
	// Duplicates makes a second thing of the same name.
	Duplicates
)

// Naming says which attributes identify a resource. With none, there is one such resource in its scope.
type Naming struct {
	Scope  Scope
	Effect Effect
	// Name is the attribute that a person chooses. A resource that leaves it out gets a name from the provider.
	Name string
	// Within are the other attributes that tell two resources apart, such as the role of an inline policy.
	Within []string
	// Family is shared by the types whose names are in one space. It is empty for a type that has its own.
	Family string
}

// NamingOf gives the naming of a resource type, and false where two regions cannot collide on it. set lists the
// attributes and the blocks that the resource has.
func NamingOf(resourceType string, set []string) (Naming, bool) {
	switch providerOf(resourceType) {
	case "aws":
		return awsNaming(resourceType, set)
	case "google":
		return googleNaming(resourceType, set)
	case "azurerm":
		return azureNaming(resourceType, set)
	}
	return Naming{}, false
}

// Is reports whether the resources of a type belong to no region. It is false for a type that it does not know.
func Is(resourceType string) bool {
	switch providerOf(resourceType) {
	case "aws":
		return isGlobalInAWS(resourceType)
	case "google":
		return isGlobalInGoogle(resourceType)
	case "azurerm", "azuread":
		return hasAnyPrefix(resourceType, azureGlobal)
	}
	return false
}

// DataIsRegional reports whether a data source gives each region an answer of its own, for the same arguments.
func DataIsRegional(dataType string) bool {
	return slices.ContainsFunc([]string{"region", "zone"}, func(name string) bool {
		_, found := providers.Builtin().Attribute(true, dataType, name, "")
		return found
	})
}

// InNoCloud reports whether a type lives in the state or on the machine alone, as random_id does.
func InNoCloud(resourceType string) bool {
	local := []string{"terraform", "null", "random", "time", "tls", "local", "archive", "template"}
	return slices.Contains(local, providerOf(resourceType))
}

func providerOf(resourceType string) string {
	provider, _, _ := strings.Cut(resourceType, "_")
	return provider
}

// has reports whether the schema of a type has any of the attributes.
func has(resourceType string, attributes ...string) bool {
	return slices.ContainsFunc(attributes, func(name string) bool {
		_, found := providers.Builtin().Attribute(false, resourceType, name, "")
		return found
	})
}

func hasAnyPrefix(resourceType string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(resourceType, prefix) })
}

// among gives those of the names that are set.
func among(set, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(set, name) })
}
