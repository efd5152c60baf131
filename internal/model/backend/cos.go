package backend

func init() {
	backends["cos"] = func(s settings) Location {
		location := s.prefixedObject(s.get("prefix", ""))
		location.Server.Name = s.optional("region", "TENCENTCLOUD_REGION")
		return location
	}
}
