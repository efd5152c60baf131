package backend

import (
	"cmp"
)

func init() {
	backends["kubernetes"] = func(s settings) Location {
		return Location{
			Store:  s.get("namespace", "default"),
			Key:    "tfstate-" + s.Workspace + "-" + s.need("secret_suffix"),
			Server: cmp.Or(s.get("host", ""), s.get("config_context", ""), s.get("config_path", "")),
		}
	}
}
