package pinned

import (
	"net/url"
	"path"
	"regexp"
	"strings"
)

// Source is a git source taken apart.
type Source struct {
	// Repository is the same for every spelling of one address.
	Repository, Subdir, Ref string
}

var (
	scheme      = regexp.MustCompile(`^[a-z][a-z0-9+]*://`)
	userAndPort = regexp.MustCompile(`^(?:[^/@]+@)?([^/:]+)(?::\d+/|:/?|/)`)
)

// ParseSource reads the ssh, scp-like, https, shorthand and file spellings of a source.
func ParseSource(source string) Source {
	address, query, _ := strings.Cut(strings.TrimPrefix(source, "git::"), "?")
	prefix := scheme.FindString(address)
	address, subdir, split := strings.Cut(address[len(prefix):], "//")
	// A ref is sometimes written before the subdirectory.
	if ref, after, ok := strings.Cut(query, "//"); ok && !split {
		query, subdir = ref, after
	}
	if prefix != "file://" && !path.IsAbs(address) {
		address = strings.ToLower(userAndPort.ReplaceAllString(address, "$1/"))
	}
	if parts := strings.SplitN(address, "/", 4); prefix == "" && len(parts) == 4 && parts[0] == "github.com" {
		original := strings.SplitN(strings.SplitN(source, "?", 2)[0], "/", 4)
		address, subdir = path.Join(parts[:3]...), original[len(original)-1]
	}
	values, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	return Source{Repository: strings.TrimSuffix(path.Clean(address), ".git"), Subdir: path.Clean("/" + subdir)[1:], Ref: values.Get("ref")}
}
