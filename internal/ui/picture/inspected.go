package picture

import (
	"regexp"

	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// secretInSource is what a module's source may take from the environment, as in https://TOKEN@host or ?sshkey=KEY.
var secretInSource = regexp.MustCompile(`(https?://)[^/@\s]+@|(\b(?:sshkey|\w*secret|\w*token)=)[^&,\s]+`)

// unreadModules gives the message about each unit whose module is out of reach, by the path of its terragrunt.hcl.
func unreadModules(g *graph.Graph) map[string]string {
	messages := map[string]string{}
	for _, message := range g.Diagnostics {
		if message.Code == graph.NotInspected {
			messages[message.File] = secretInSource.ReplaceAllString(message.Detail, "$1$2")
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
