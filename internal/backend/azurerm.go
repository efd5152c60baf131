package backend

func init() {
	backends["azurerm"] = func(s settings) Location {
		key := s.need("key")
		if !s.inDefault() {
			key += "env:" + s.Workspace
		}
		return Location{Store: s.need("storage_account_name") + "/" + s.need("container_name"), Key: key, Server: s.get("environment", "")}
	}
}
