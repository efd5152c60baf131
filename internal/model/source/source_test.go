package source

import "testing"

func TestParse(t *testing.T) {
	type parts struct{ Repository, Subdir, Ref string }
	hosted := parts{Repository: "github.com/acme/modules", Subdir: "Apps/web", Ref: "v1.0.0"}
	for text, want := range map[string]parts{
		"git::https://github.com/acme/modules.git//Apps/web?ref=v1.0.0":            hosted,
		"git::https://token@github.com/Acme/Modules//Apps/web/?ref=v1.0.0&depth=1": hosted,
		"git::ssh://git@github.com/acme/modules.git//Apps/web?ref=v1.0.0":          hosted,
		"git::ssh://git@github.com:22/acme/modules.git//Apps/web?ref=v1.0.0":       hosted,
		"git::git@github.com:acme/modules.git//Apps/web?ref=v1.0.0":                hosted,
		"git@github.com:acme/modules.git?ref=v1.0.0//Apps/web":                     hosted,
		"github.com/acme/modules//Apps/web?ref=v1.0.0":                             hosted,
		"github.com/acme/modules/Apps/web?ref=v1.0.0":                              hosted,
		"gitlab.com/acme/modules/web?ref=v1":                                       {"gitlab.com/acme/modules", "web", "v1"},
		"gitlab.com/acme/infra/modules//web":                                       {"gitlab.com/acme/infra/modules", "web", ""},
		"gitlab.com/acme/infra/modules.git/web":                                    {"gitlab.com/acme/infra/modules", "web", ""},
		"bitbucket.org/acme/modules/a/web":                                         {"bitbucket.org/acme/modules", "a/web", ""},
		"https://github.com/acme/modules/":                                         {Repository: hosted.Repository},
		"git::file:///srv/Modules//web?ref=release/1+2":                            {"/srv/Modules", "web", "release/1+2"},
		"git::https://example.com/modules//../../etc":                              {Repository: "example.com/modules", Subdir: "etc"},
	} {
		s := Parse(text)
		if got := (parts{s.Repository(), s.Dir(), s.Ref}); got != want {
			t.Errorf("%s is %+v, not %+v", text, got, want)
		}
	}
}

func TestPathKeepsTheDoubleSlash(t *testing.T) {
	for text, want := range map[string]string{
		"../../modules//web?ref=v1": "../../modules//web",
		"file:///srv/modules//web":  "/srv/modules//web",
		"../modules//":              "../modules//",
		"git::file:///srv/m//web":   "git::file:///srv/m//web",
		"modules/web":               "modules/web",
	} {
		if got := Parse(text).Path(); got != want {
			t.Errorf("%s is the path %s, not %s", text, got, want)
		}
	}
}

func TestWithRefChangesOnlyTheRef(t *testing.T) {
	for text, want := range map[string]string{
		"git::https://example.com/m//web?depth=1&ref=release/1&x=y": "git::https://example.com/m//web?depth=1&ref=$2&x=y",
		"git@example.com:m.git?ref=v1//web":                         "git@example.com:m.git?ref=$2//web",
		"../modules//web":                                           "../modules//web",
	} {
		if got := WithRef(text, "$2"); got != want {
			t.Errorf("%s becomes %s, not %s", text, got, want)
		}
	}
}

func TestOnlyAnExactConstraintIsAVersion(t *testing.T) {
	for constraint, want := range map[string]string{"1.2.0": "1.2.0", "= 1.2.0-rc1": "1.2.0-rc1", "~> 1.2.0": "", "": ""} {
		if got := Parse(AtVersion("acme/net/aws//modules/a", constraint)); got.Version() != want || got.Dir() != "modules/a" {
			t.Errorf("%q gives %+v", constraint, got)
		}
	}
}
