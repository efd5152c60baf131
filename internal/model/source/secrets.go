package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	userInfo = regexp.MustCompile(`(https?://)[^/@\s]+@`)
	argument = regexp.MustCompile(`[?&][\w.-]+=[^&,\s]+`)
	// plainArguments say what to fetch. Any other may say who fetches it, as sshkey, sig and X-Amz-Signature do.
	plainArguments = []string{"archive", "checksum", "depth", "ref", "region", "version"}
)

// WithoutSecrets gives a source for a message, less the credentials that it may have taken from the environment.
func WithoutSecrets(text string) string {
	return argument.ReplaceAllStringFunc(userInfo.ReplaceAllString(text, "$1"), func(given string) string {
		name, _, _ := strings.Cut(given, "=")
		if slices.Contains(plainArguments, name[1:]) {
			return given
		}
		return name + "="
	})
}
