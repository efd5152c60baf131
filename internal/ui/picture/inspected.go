package picture

import (
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// unreadModules gives the message about each unit whose module is out of reach, by the path of its terragrunt.hcl.
func unreadModules(g *graph.Graph) map[string]string {
	messages := map[string]string{}
	for _, message := range g.Diagnostics {
		if message.Code == graph.NotInspected {
			messages[message.File] = message.Detail
		}
	}
	return messages
}

// whyNotInspected gives the cause and the remedy, or "" if all of the unit's code was read.
func whyNotInspected(u *graph.Unit, unread map[string]string) string {
	switch {
	case u.Broken != nil:
		return graph.Unparsable(u.Broken).Detail
	case !u.Inspected():
		return unread[u.Own.File.Path]
	case u.Module.Broken != nil:
		return graph.Unparsable(u.Module.Broken).Detail
	}
	return ""
}
