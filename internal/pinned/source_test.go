package pinned

import "testing"

func TestParseSource(t *testing.T) {
	hosted := Source{Repository: "github.com/acme/modules", Subdir: "Apps/web", Ref: "v1.0.0"}
	for source, want := range map[string]Source{
		"git::https://github.com/acme/modules.git//Apps/web?ref=v1.0.0":            hosted,
		"git::https://token@github.com/Acme/Modules//Apps/web/?ref=v1.0.0&depth=1": hosted,
		"git::ssh://git@github.com/acme/modules.git//Apps/web?ref=v1.0.0":          hosted,
		"git::ssh://git@github.com:22/acme/modules.git//Apps/web?ref=v1.0.0":       hosted,
		"git::git@github.com:acme/modules.git//Apps/web?ref=v1.0.0":                hosted,
		"git@github.com:acme/modules.git?ref=v1.0.0//Apps/web":                     hosted,
		"github.com/acme/modules//Apps/web?ref=v1.0.0":                             hosted,
		"github.com/acme/modules/Apps/web?ref=v1.0.0":                              hosted,
		"https://github.com/acme/modules/":                                         {Repository: hosted.Repository},
		"git::file:///srv/Modules//web?ref=release/1+2":                            {"/srv/Modules", "web", "release/1+2"},
		"git::https://example.com/modules//../../etc":                              {Repository: "example.com/modules", Subdir: "etc"},
	} {
		if got := ParseSource(source); got != want {
			t.Errorf("%s is %+v, not %+v", source, got, want)
		}
	}
}
