package backend

func init() {
	backends["oss"] = func(s settings) Location { return s.prefixedObject("env:") }
}
