package backend

func init() {
	backends["azurerm"] = func(s settings) Location {
		key := s.need("key")
		if !s.inDefault() {
			key += "env:" + s.Workspace
		}
		return Location{
			Store: s.need("storage_account_name") + "/" + s.need("container_name"),
			Key:   key,
			Server: Server{
				Address: address(s.optional("metadata_host", "ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST")),
				Name:    lower(s.optional("environment", "ARM_ENVIRONMENT")),
			},
		}
	}
}
