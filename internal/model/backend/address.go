package backend

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// address gives one spelling, HOST[:PORT][/PATH], to the ways of writing a server's URL.
func address(text string) string {
	scheme, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		scheme, rest = "", text
	}
	host, below, _ := strings.Cut(rest, "/")
	host = host[strings.LastIndex(host, "@")+1:]
	if !strings.EqualFold(scheme, "http") {
		host = strings.TrimSuffix(host, ":443")
	}
	if !strings.EqualFold(scheme, "https") {
		host = strings.TrimSuffix(host, ":80")
	}
	return strings.TrimRight(lower(host)+"/"+below, "/")
}

// lower leaves a text that holds a symbol as it is.
func lower(text string) string {
	if !eval.KnownText(text) {
		return text
	}
	return strings.ToLower(text)
}

// compareAddresses compares two results of address.
func compareAddresses(a, b string) Relation {
	if !eval.KnownText(a + b) {
		return compareText(a, b)
	}
	left, right := splitAddress(a), splitAddress(b)
	ports := compareText(left.port, right.port)
	if ports == Different && (left.port == "" || right.port == "") {
		// store.example.com:9000 is often behind a proxy at store.example.com.
		ports = Undecided
	}
	return max(compareHosts(left.host, right.host), ports, compareText(left.path, right.path))
}

type addressParts struct{ host, port, path string }

func splitAddress(text string) addressParts {
	authority, below, _ := strings.Cut(text, "/")
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		host = strings.Trim(authority, "[]")
	}
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsLoopback() {
		host = "localhost"
	}
	return addressParts{host: strings.TrimSuffix(host, "."), port: port, path: below}
}

// compareHosts takes two full names for two servers.
func compareHosts(a, b string) Relation {
	switch {
	case a == b:
		return Same
	case isNumeric(a) != isNumeric(b) || a == "localhost" || b == "localhost":
		// A number may be the name's, and a local port may be a tunnel to it.
		return Undecided
	case strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+"."):
		// A search domain completes db to db.example.com.
		return Undecided
	}
	return Different
}

func isNumeric(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// endpoint gives the address of an object store. All the hosts in a cloud's own domain serve the same buckets.
func endpoint(text, domain string) string {
	plain := address(text)
	host, _, _ := strings.Cut(plain, "/")
	if strings.HasSuffix(host, "."+domain) {
		return domain
	}
	return plain
}

// withoutCredentials drops the user and password of a URL.
func withoutCredentials(text string) string {
	parsed, err := url.Parse(text)
	if err != nil || parsed.User == nil {
		return text
	}
	parsed.User = nil
	plain, err := url.PathUnescape(parsed.String())
	if err != nil {
		return parsed.String()
	}
	return plain
}
