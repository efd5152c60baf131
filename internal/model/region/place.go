package region

import (
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// File is the file in which a region's directory holds its name.
const File = "region.hcl"

// globalDirs are the usual names of the directory of the units that belong to no region.
var globalDirs = []string{"_global", "global", "_globals", "globals"}

// Place is what a unit's directory says of its region. The zero Place is that of a unit in a flat environment.
type Place struct {
	// Dir is the directory of the region, or the global one. It may be the unit's own.
	Dir string
	// Region is empty in the global directory.
	Region string
}

// Global reports whether the place is the directory of the units that belong to no region.
func (p Place) Global() bool { return p.Dir != "" && p.Region == "" }

// PlaceOf gives the outermost directory on a unit's path that is named as a region, or else a global one. In
// us-east-1/peering/us-west-2, the second name is that of the other end. It evaluates nothing.
func PlaceOf(g *graph.Graph, u *graph.Unit) Place {
	var global Place
	dir := ""
	for name := range strings.SplitSeq(u.Dir, "/") {
		dir = path.Join(dir, name)
		if IsName(name) {
			return Place{Dir: dir, Region: name}
		}
		if global.Dir == "" && isGlobalDir(g, name) {
			global.Dir = dir
		}
	}
	return global
}

func isGlobalDir(g *graph.Graph, name string) bool {
	if defaults := g.Options.Config.Defaults; defaults != nil && defaults.GlobalDir == name {
		return true
	}
	return slices.Contains(globalDirs, name)
}

// usualEnvironments are names that say which environment a directory below a region is.
var usualEnvironments = []string{
	"dev", "development", "test", "testing", "qa", "uat", "sandbox", "stage", "staging", "stg", "preprod",
	"prod", "prd", "production", "mgmt",
}

// EnvironmentOf gives one text for the units that are the same environment in different regions, and so are taken to
// be in one account.
func EnvironmentOf(u *graph.Unit, place Place) string {
	if place.Dir == "" {
		return u.Environment
	}
	// The graph's guess may be wider, and take in aws/prod/us-east-1 and aws/stage/us-west-2.
	environment := path.Dir(place.Dir)
	// us-east-1/prod/app and us-west-2/stage/app may be in two accounts.
	below, _, nested := strings.Cut(tree.Rel(place.Dir, u.Dir), "/")
	if nested && slices.Contains(usualEnvironments, below) {
		return path.Join(environment, "*", below)
	}
	return environment
}

// isLive reports whether a unit makes resources that a person is to hear about.
func isLive(u *graph.Unit) bool {
	return u.Own != nil && u.Runs() && !u.Excluded && u.Stack == "" && u.Broken == nil && !u.Skip
}
