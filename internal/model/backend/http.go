package backend

import "strings"

func init() {
	backends["http"] = func(s settings) Location {
		text := s.get("address", s.Env["TF_HTTP_ADDRESS"])
		if text == "" {
			return Location{Key: s.need("address")}
		}
		scheme, rest, isURL := strings.Cut(withoutCredentials(text), "://")
		if !isURL {
			return Location{Key: text}
		}
		// The path stays as it is written, since only the server knows what it means.
		host, _, _ := strings.Cut(rest, "/")
		return Location{Key: lower(scheme) + "://" + address(scheme+"://"+host) + rest[len(host):]}
	}
}
