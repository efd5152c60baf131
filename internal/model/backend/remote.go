package backend

import "cmp"

// The remote backend and the cloud block name the same workspaces, so both locate as "remote".
func init() {
	locate := func(s settings) Location {
		workspaces := s.nested("workspaces")
		name := workspaces.get("name", "")
		switch {
		case name != "":
		case s.inDefault():
			// With a prefix or tags there is no default workspace: the one in use was selected by hand.
			name = workspaces.get("prefix", "") + workspaces.need("workspace name")
		default:
			name = workspaces.get("prefix", "") + s.Workspace
		}
		host := "app.terraform.io"
		if s.Type == "cloud" {
			host = cmp.Or(s.Env["TF_CLOUD_HOSTNAME"], host)
		}
		store := address(s.get("hostname", host)) + "/" + s.ambient("organization", "TF_CLOUD_ORGANIZATION")
		return Location{Backend: "remote", Store: store, Key: name}
	}
	backends["remote"], backends["cloud"] = locate, locate
}
