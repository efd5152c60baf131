package backend

import "strings"

func init() {
	backends["consul"] = func(s settings) Location {
		key := strings.TrimPrefix(s.need("path"), "/")
		if !s.inDefault() {
			key += "-env:" + s.Workspace
		}
		return Location{
			Store:  address(s.ambient("address", "CONSUL_HTTP_ADDR")),
			Key:    key,
			Server: Server{Name: lower(s.optional("datacenter"))},
		}
	}
}
