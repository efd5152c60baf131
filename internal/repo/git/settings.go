package git

import (
	"context"
	"slices"
	"strings"
)

// Settings is a repository's configuration, with includes resolved.
type Settings map[string]string

func (r Repository) settings(ctx context.Context) (Settings, error) {
	out, err := r.Run(ctx, "config", "--list", "-z")
	all := Settings{}
	for _, record := range Records(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		all[key] = value
	}
	return all, err
}

// On reports whether a boolean setting is true.
func (s Settings) On(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(s[key]))
}
