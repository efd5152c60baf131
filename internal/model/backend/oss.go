package backend

import "strings"

func init() {
	backends["oss"] = func(s settings) Location {
		return s.prefixedObject(strings.Trim(s.evenEmpty("prefix", "env:"), "/"))
	}
}
