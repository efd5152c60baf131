package backend

func init() {
	backends["consul"] = func(s settings) Location {
		key := s.need("path")
		if !s.inDefault() {
			key += "-env:" + s.Workspace
		}
		return Location{Store: s.ambient("address", "CONSUL_HTTP_ADDR"), Key: key, Server: s.get("datacenter", "")}
	}
}
