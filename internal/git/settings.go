package git

import (
	"context"
	"slices"
	"strings"
)

// settings is a repository's configuration, with includes resolved.
type settings map[string]string

func (r repository) settings(ctx context.Context) (settings, error) {
	out, err := r.run(ctx, "config", "--list", "-z")
	all := settings{}
	for _, record := range records(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		all[key] = value
	}
	return all, err
}

func (s settings) on(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(s[key]))
}
