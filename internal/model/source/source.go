package source

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Source is a source taken apart.
type Source struct {
	// Address is what gets copied or cloned, as it is written, without the git:: in front.
	Address string
	// Subdir is the module's directory inside that, as it is written. Split says that a double slash sets it off.
	Subdir string
	Split  bool
	// Ref is the tag, branch or commit, or "".
	Ref string

	query url.Values
	// forced says that git:: stands in front, which makes even a file: URL a repository to clone.
	forced bool
}

var (
	scheme      = regexp.MustCompile(`^[a-z][a-z0-9+]*://`)
	userAndPort = regexp.MustCompile(`^(?:[^/@]+@)?([^/:]+)(?::\d+/|:/?|/)`)
	// publicModule is NAMESPACE/NAME/PROVIDER, with or without the public registry's host.
	publicModule = regexp.MustCompile(`^(registry\.(terraform|opentofu)\.(io|org)/)?[\w-]+/[\w-]+/\w+$`)
)

// Parse reads a path, a registry address, or the ssh, scp-like, https, shorthand and file spellings of a repository.
func Parse(text string) Source {
	var s Source
	text, s.forced = strings.CutPrefix(text, "git::")
	location, query, _ := strings.Cut(text, "?")
	prefix := scheme.FindString(location)
	s.Address, s.Subdir, s.Split = strings.Cut(location[len(prefix):], "//")
	s.Address = prefix + s.Address
	// The ref may come first, as in git@github.com:acme/modules.git?ref=v1//web.
	if parameters, subdir, found := strings.Cut(query, "//"); found && !s.Split {
		query, s.Subdir, s.Split = parameters, subdir, true
	}
	s.splitShorthand()
	// A plus is part of a ref such as 1.0+build, and no space.
	s.query, _ = url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	s.Ref = s.query.Get("ref")
	return s
}

// splitShorthand finds the subdirectory in github.com/acme/modules/web, which needs no double slash.
func (s *Source) splitShorthand() {
	parts := strings.Split(s.Address, "/")
	host := strings.ToLower(parts[0])
	if len(parts) < 4 || !slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, host) {
		return
	}
	end := 3
	if host == "gitlab.com" {
		// Groups nest, so a stated end holds: gitlab.com/acme/infra/modules//web, or .../modules.git/web.
		named := slices.IndexFunc(parts, func(part string) bool { return strings.HasSuffix(part, ".git") })
		if named < 0 && s.Split {
			return
		}
		end = max(end, named+1)
	}
	s.Address = path.Join(parts[:end]...)
	s.Subdir = path.Join(path.Join(parts[end:]...), s.Subdir)
}

// Repository is the same for every spelling of one address.
func (s Source) Repository() string {
	prefix := scheme.FindString(s.Address)
	address := s.Address[len(prefix):]
	if prefix != "file://" && !path.IsAbs(address) {
		address = strings.ToLower(userAndPort.ReplaceAllString(address, "$1/"))
	}
	return strings.TrimSuffix(path.Clean(address), ".git")
}

// Dir is Subdir as a clean path that cannot leave the repository. It is "" for the root.
func (s Source) Dir() string { return path.Clean("/" + s.Subdir)[1:] }

// Path is the source without its query, as Terragrunt takes it where it is local: a file: URL is a path too.
func (s Source) Path() string {
	address := strings.TrimPrefix(s.Address, "file://")
	if s.forced {
		address = "git::" + s.Address
	}
	switch {
	case s.Split:
		return address + "//" + s.Subdir
	case s.Subdir != "":
		return address + "/" + s.Subdir
	}
	return address
}

// Registry reports whether the source is Terragrunt's spelling of a registry module.
func (s Source) Registry() bool { return strings.HasPrefix(s.Address, "tfr:") }

// Version is the release that a registry module's source asks for, or "".
func (s Source) Version() string { return s.query.Get("version") }

var exactVersion = regexp.MustCompile(`^\s*=?\s*(v?\d+\.\d+\.\d+\S*)\s*$`)

// AtVersion adds the version of a call to its source, where Terragrunt has it. A range names no one version.
func AtVersion(text, constraint string) string {
	if exact := exactVersion.FindStringSubmatch(constraint); exact != nil {
		return text + "?version=" + exact[1]
	}
	return text
}

// Public reports whether the source of a call names a module of the public registry.
func (s Source) Public() bool { return publicModule.MatchString(s.Address) }

// Shallow reports whether the source asks for a clone of limited depth.
func (s Source) Shallow() bool {
	depth := s.query.Get("depth")
	return depth != "" && depth != "0"
}

// IsLocal reports whether Terraform takes a source for a path.
func IsLocal(text string) bool {
	text = strings.ReplaceAll(text, `\`, "/")
	return strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") || text == "." || text == ".." ||
		tree.IsAbs(text)
}
