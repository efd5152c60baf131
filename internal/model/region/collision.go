package region

import (
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/region/global"
)

// collision is a claim, and an equal one of another region.
type collision struct {
	*claim
	rival *claim
}

// withoutEchoes drops what collides only because its parent does. A new name for a resource group settles all that
// lies in it, and one for a role settles its inline policies.
func withoutEchoes(collisions []collision) []collision {
	parents := map[[2]string]bool{}
	for _, found := range collisions {
		if len(found.within) == 0 && found.name != "" && found.doubt() == "" {
			parents[[2]string{found.place.Dir, found.name}] = true
		}
	}
	return slices.DeleteFunc(collisions, func(found collision) bool {
		return slices.ContainsFunc(found.within, func(parent string) bool {
			return parents[[2]string{found.place.Dir, parent}]
		})
	})
}

// doubt says why the two may not meet after all, or gives "".
func (c collision) doubt() string {
	switch {
	case c.maybe || c.rival.maybe:
		return "Whether both exist depends on a count or a for_each that is not known offline."
	case c.environment != c.rival.environment && (c.unit.CallsGetEnv || c.rival.unit.CallsGetEnv):
		return "The two environments may be run with other environment variables than these."
	}
	return ""
}

var effects = map[global.Effect]string{
	global.Fails:      "No plan shows it, and the second apply fails.",
	global.Overwrites: "No plan shows it: the second apply succeeds, and overwrites what the first made.",
	global.Duplicates: "The second apply makes another of the same name.",
}

// finding words the collision. mutual says that the rival is reported too, so that either may be the new one.
func (c collision) finding(mutual bool) Finding {
	message := diag.Errorf(NameCollision, "Two regions claim one global name",
		"In %s, %s takes %s, and so does %s. %s",
		c.unit.Dir, c.address(), c.describe(), c.rival.unit.Dir, effects[c.naming.Effect])
	if c.naming.Scope == global.Region {
		message.Detail += " Both put it in " + eval.Show(c.resourceRegion()) + "."
	}
	if doubt := c.doubt(); doubt != "" {
		message.Severity = diag.Warning
		message.Detail += " " + doubt
	}
	if c.naming.Effect == global.Duplicates {
		message.Severity = diag.Warning
	}
	subject := c.address()
	if c.naming.Name == "aliases" {
		subject += " " + eval.Show(c.name)
	}
	if c.name == "" {
		message.Detail += " Keep it in one unit, such as one in the global directory."
		return Finding{Diagnostic: message.At(c.item.Range()), Unit: c.unit.Dir, Subject: subject}
	}
	finding := c.evaluation.finding(message, subject, c.blame())
	if slices.Contains(c.naming.Within, "set_identifier") {
		finding.Detail += " To serve one name from both regions, give each a set_identifier and a routing policy."
	}
	if mutual {
		finding.Detail += " Do that only in the unit that is not applied yet, since a new name replaces the resource."
	}
	return finding
}
