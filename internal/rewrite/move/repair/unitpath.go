package repair

import (
	"fmt"
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// This file knows how a move changes the path of a unit, and so the values that are made of it.

// tails lists the ends of a path, longest first: live/stage/app, stage/app, app.
func tails(dir string) []string {
	all := []string{dir}
	for at, char := range dir {
		if char == '/' {
			all = append(all, dir[at+1:])
		}
	}
	return all
}

// sameSeparators undoes the usual ways of making a name of a path, such as replace(path, "/", "-").
var sameSeparators = strings.NewReplacer("-", "/", "_", "/", ".", "/")

// changedWithUnit reports whether a value changed only as the path of the viewer's unit did, as
// "${path_relative_to_include()}/terraform.tfstate" does. The name of the directory above the unit does not.
func (v viewer) changedWithUnit(was, now string) bool {
	if v.move.Hint != nil {
		return grewByRegion(v.move.Hint, was, now)
	}
	was, now = sameSeparators.Replace(was), sameSeparators.Replace(now)
	for _, newTail := range tails(v.move.Path(v.subject())) {
		for _, oldTail := range tails(v.subject()) {
			if differsBy(was, now, sameSeparators.Replace(oldTail), sameSeparators.Replace(newTail)) {
				return true
			}
		}
	}
	return false
}

// differsBy reports whether now is was, with added in the place of one occurrence of removed.
func differsBy(was, now, removed, added string) bool {
	for at := range len(now) {
		if rest, found := strings.CutPrefix(now[at:], added); found && now[:at]+removed+rest == was {
			return removed != added
		}
	}
	return false
}

// grewByRegion reports whether now is was with a region and a separator put in.
func grewByRegion(hint *paths.RegionHint, was, now string) bool {
	for _, region := range hint.Regions {
		for _, name := range []string{region, strings.ReplaceAll(region, "-", "_")} {
			for at := 0; at+len(name) < len(now); at++ {
				if strings.HasPrefix(now[at:], name) && now[:at]+now[at+len(name)+1:] == was {
					return true
				}
			}
		}
	}
	return false
}

// undoings gives expressions that put the unit's old path in the place of its new one, the narrowest first:
//
//	replace(path_relative_to_include(), "stage/web", "stage/app")
func (v viewer) undoings(source string) []string {
	if v.move.Hint != nil {
		return withoutRegions(v.move.Hint, source, nil, nil)
	}
	if !v.move.Moves(v.subject()) {
		return nil
	}
	undoings := v.undoingsAbove(source)
	for _, newTail := range tails(v.move.Path(v.subject())) {
		for _, oldTail := range tails(v.subject()) {
			undoings = append(undoings, replaceCall(source, newTail, oldTail))
		}
	}
	return undoings
}

// withoutRegions gives expressions that take the region out of a unit's path again, the narrowest first. They also
// take out the given regions of the given environments, which an earlier move put in.
func withoutRegions(hint *paths.RegionHint, source string, environments, regions []string) []string {
	environments = distinct(append(environments, path.Base(hint.Environment)))
	regions = distinct(append(regions, hint.Regions...))
	var plain []string
	if len(environments) == 1 && len(regions) == 1 {
		plain = append(plain, replaceCall(source, environments[0]+"/"+regions[0]+"/", environments[0]+"/"))
	}
	if len(regions) == 1 {
		plain = append(plain, fmt.Sprintf("trimprefix(%s, %s)", source, spell.Quote(regions[0]+"/")))
	}
	// Between slashes, replace takes a regular expression.
	environment, region := anyOf(environments), anyOf(regions)
	return append(plain,
		replaceCall(source, "/(^|/)"+environment+"/"+region+"//", "$1$2/"),
		replaceCall(source, "/(^|/)"+region+"//", "$1"),
		replaceCall(source, "/"+region+"[-_.]/", ""))
}

func replaceCall(source, search, replacement string) string {
	return fmt.Sprintf("replace(%s, %s, %s)", source, spell.Quote(search), spell.Quote(replacement))
}
