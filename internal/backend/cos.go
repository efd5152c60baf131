package backend

func init() {
	backends["cos"] = func(s settings) Location {
		location := s.prefixedObject("")
		location.Server = s.get("region", "")
		return location
	}
}
