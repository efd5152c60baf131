package roots

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// family is the backend files, or the var files, of a root whose paths differ only in an environment's name:
//
//	backends/dev.hcl
//	backends/prod.hcl
type family struct {
	// base is the root, or the directory above it in which the files were found.
	base string
	// pattern is their path from base, with envMark and nameMark for what varies.
	pattern string
	// members holds the files by environment. One that all environments share is under "".
	members map[string]member
	// own files lie in the root. An example has yet to be copied.
	own, backend, example bool
}

// member is a file, and the names that it sets. One that cannot be read has none.
type member struct {
	path       string
	names      []string
	unreadable bool
}

// The marks in a pattern. No path holds them.
const (
	envMark  = "\x00e"
	nameMark = "\x00n"
)

func (f *family) perEnvironment() bool { return strings.Contains(f.pattern, envMark) }

func (f *family) environments() []string { return slices.Sorted(maps.Keys(f.members)) }

func (f *family) paths() []string {
	var paths []string
	for _, env := range f.environments() {
		paths = append(paths, f.members[env].path)
	}
	return paths
}

// names lists what any of the files sets.
func (f *family) names() []string {
	var names []string
	for _, file := range f.members {
		names = append(names, file.names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *family) sets(name string) bool { return slices.Contains(f.names(), name) }

// share takes the file of one environment out, as a family that serves all.
func (f *family) share(env string) *family {
	shared := *f
	shared.pattern = strings.ReplaceAll(f.pattern, envMark, env)
	shared.members = map[string]member{"": f.members[env]}
	delete(f.members, env)
	return &shared
}

// findFamilies lists the files that bear on the root, nearest first.
func (s *study) findFamilies() []*family {
	var found []*family
	for base := s.dir; ; base = path.Dir(base) {
		// The files of a root above this one are that root's.
		if base == s.dir || !slices.Contains(s.dirs, base) {
			// The root's tfvars may be a link to the one above it.
			seen := func(f *family) bool {
				return slices.ContainsFunc(found, func(nearer *family) bool { return s.sameFiles(f, nearer) })
			}
			found = append(found, slices.DeleteFunc(s.familiesIn(base), seen)...)
		}
		if base == "." || tree.Outside(base) {
			break
		}
	}
	if len(missingSettings(s.bare)) > 0 && !slices.ContainsFunc(found, func(f *family) bool { return f.backend }) {
		found = append(found, s.backendsOfSiblings()...)
	}
	return found
}

func (r *repository) sameFiles(a, b *family) bool {
	return slices.EqualFunc(a.paths(), b.paths(), func(one, other string) bool {
		first, firstErr := r.files.Resolve(one)
		second, secondErr := r.files.Resolve(other)
		return firstErr == nil && secondErr == nil && first == second
	})
}

// backendsOfSiblings finds backend files that are kept with the root that makes the bucket. They serve this one too,
// unless they name a state.
func (s *study) backendsOfSiblings() []*family {
	for _, sibling := range append(s.siblings(), path.Dir(s.dir)) {
		shared := slices.DeleteFunc(s.familiesIn(sibling), func(f *family) bool {
			return !f.backend || slices.ContainsFunc(f.names(), namesState)
		})
		if len(shared) > 0 {
			return shared
		}
	}
	return nil
}

func (s *study) siblings() []string {
	return slices.DeleteFunc(slices.Clone(s.dirs), func(dir string) bool {
		return dir == s.dir || path.Dir(dir) != path.Dir(s.dir)
	})
}

func (s *study) familiesIn(base string) []*family {
	var found []*family
	for _, file := range s.settingsIn(base) {
		name := withoutExample(file)
		pattern, env := patternOf(tree.Rel(base, name), path.Base(s.dir))
		read := s.read(file)
		read.path = name
		isBackend := s.isBackendFile(tree.Rel(base, name), read)
		if !isBackend && !isVarFile(name) || base != s.dir && s.belongsToSibling(base, pattern, env) {
			continue
		}
		one := family{base: base, pattern: pattern, own: base == s.dir, backend: isBackend, example: name != file}
		i := slices.IndexFunc(found, func(f *family) bool {
			return f.pattern == one.pattern && f.backend == one.backend && f.example == one.example
		})
		if i < 0 {
			one.members = map[string]member{}
			found, i = append(found, &one), len(found)
		}
		found[i].members[env] = read
	}
	for i, f := range found {
		// live/prod/vpc is run with backends/prod.hcl alone.
		for _, part := range strings.Split(s.dir, "/") {
			if _, named := f.members[part]; named && (!f.own || len(f.members) == 1) {
				found[i] = f.share(part)
				break
			}
		}
	}
	return slices.DeleteFunc(found, func(f *family) bool { return !f.backend && !s.takesVariablesFrom(f) })
}

func (s *study) takesVariablesFrom(f *family) bool {
	unreadable := func(file member) bool { return file.unreadable }
	return slices.ContainsFunc(f.names(), s.declares) ||
		f.own && slices.ContainsFunc(slices.Collect(maps.Values(f.members)), unreadable)
}

// belongsToSibling reports whether a file outside the root is named for a root beside it, as vars/dev/vpc.tfvars is.
func (s *study) belongsToSibling(base, pattern, env string) bool {
	return slices.ContainsFunc(s.siblings(), func(sibling string) bool {
		theirs, _ := patternOf(strings.ReplaceAll(pattern, envMark, env), path.Base(sibling))
		return base != sibling && !strings.Contains(pattern, nameMark) && strings.Contains(theirs, nameMark)
	})
}

func (s *study) read(file string) member {
	parsed := s.loader.Syntax.Read(s.files, file)
	if parsed.Err != nil || len(parsed.Body().Blocks) > 0 {
		return member{unreadable: true}
	}
	return member{names: slices.Sorted(maps.Keys(parsed.Body().Attributes))}
}

var (
	// namesState matches the settings that name one state in a store, and namesStore those that name the store.
	namesState = regexp.MustCompile(`^(key|prefix|path|address|schema_name|secret_suffix|workspaces)$`).MatchString
	namesStore = regexp.MustCompile(`^(bucket|storage_account_name|container_name|conn_str|organization)$`).MatchString

	namedForBackend = regexp.MustCompile(`backend|(^|[/._-])(tf)?state([/._-]|$)`).MatchString
)

// isBackendFile goes by the file's name where that tells, and else by what it sets.
func (s *study) isBackendFile(name string, file member) bool {
	locates := func(setting string) bool { return namesState(setting) || namesStore(setting) }
	if _, declared := s.code.Backend(); !declared || !slices.ContainsFunc(file.names, locates) {
		return false
	}
	// A root called backend has its variables in vars/backend.tfvars, and one of them may be a prefix.
	onlyVariables := isVarFile(name) && all(file.names, s.declares)
	completes := slices.ContainsFunc(missingSettings(s.bare), func(missing string) bool {
		return slices.Contains(file.names, missing)
	})
	if namedForBackend(name) {
		return completes || !onlyVariables
	}
	return !isVarFile(name) && (completes || all(file.names, locates)) ||
		completes && !slices.ContainsFunc(file.names, s.declares)
}

func (s *study) declares(variable string) bool { return s.code.Variables()[variable] != nil }

// needs reports whether a variable has no default, and some run gives it no value.
func (s *study) needs(name string) bool {
	variable := s.code.Variables()[name]
	if variable == nil || variable.Attr("default") != nil {
		return false
	}
	return slices.ContainsFunc(s.runs, func(run Run) bool {
		_, set := run.variables.Set[name]
		return !set
	})
}

// commonWords are the parts of a path that name no environment.
const commonWords = `backends?|configs?|conf|configuration|envs?|environments?|vars?|variables|tfvars|inputs?|values|` +
	`params|parameters|settings|stages|workspaces?|terraform|tofu|tf|state|tfstate|remote|common|shared|globals?|` +
	`defaults|account|secrets?|auto|s3|gcs|azurerm`

var (
	isCommonWord = regexp.MustCompile(`^(` + commonWords + `)$`).MatchString
	// pathPart parts one element of a path into common words, what is left, and more common words.
	pathPart = regexp.MustCompile(`^((?:(?:` + commonWords + `|` + nameMark + `)(?:[._-]|$))*)(.*?)` +
		`((?:[._-](?:` + commonWords + `|` + nameMark + `|hcl|json|tfbackend|cfg))*)$`)
)

// patternOf finds the environment in a path, which is the first part that is neither a common word nor the root's name:
//
//	backends/dev.backend.hcl    env/dev/backend.tfvars    vars/vpc-dev.tfvars
func patternOf(file, name string) (pattern, env string) {
	parts := strings.Split(file, "/")
	for i, part := range parts {
		found := pathPart.FindStringSubmatch(markName(part, name))
		if found == nil {
			// The name has a line break.
			continue
		}
		before, free, after := found[1], found[2], found[3]
		isExtension := i == len(parts)-1 && !strings.Contains(free+after, ".") && after == ""
		if env == "" && !isExtension {
			env = strings.ReplaceAll(free, nameMark, name)
		}
		if free != "" && !isExtension && strings.ReplaceAll(free, nameMark, name) == env {
			free = envMark
		}
		parts[i] = before + free + after
	}
	return strings.Join(parts, "/"), env
}

// markName marks the root's name where it is a whole word at either end of an element, or before its extension.
func markName(part, name string) string {
	for at := 0; ; at++ {
		next := strings.Index(part[min(at, len(part)):], name)
		if next < 0 || isCommonWord(name) {
			return part
		}
		at += next
		before, after := part[:at], part[at+len(name):]
		startsWord := before == "" || strings.ContainsAny(before[len(before)-1:], "._-")
		endsWord := after == "" || after[0] == '.' || before == "" && strings.ContainsAny(after[:1], "_-")
		if startsWord && endsWord {
			return before + nameMark + after
		}
	}
}
