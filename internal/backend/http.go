package backend

func init() {
	backends["http"] = func(s settings) Location {
		return Location{Key: withoutCredentials(s.need("address"))}
	}
}
