package statestore

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// Settings are a backend's, by name. Those of the workspaces block are named like workspaces.name.
// A local backend's paths start at the repository's root.
type Settings map[string]cty.Value

const (
	nested = "workspaces"
	local  = "local"
)

// flattened gives the settings that an object sets.
func flattened(value cty.Value) Settings {
	fields, _ := eval.Fields(value)
	all := Settings{}
	for name, field := range fields {
		if name == nested {
			inner, _ := eval.Fields(field)
			for key, element := range inner {
				if !element.IsNull() {
					all[name+"."+key] = element
				}
			}
		} else if !field.IsNull() {
			all[name] = field
		}
	}
	return all
}

// Evaluated gives a unit's settings as far as they are known offline.
func Evaluated(files *tree.Tree, u *graph.Unit) Settings {
	all := flattened(u.Backend.Settings)
	if u.Backend.Type != local {
		return all
	}
	for name, fallback := range localPaths {
		text := cmp.Or(all.text(name), fallback)
		// A path that starts with an unknown, as "${get_env("STATES")}/app.tfstate" does, may be absolute.
		if eval.KnownText(string([]rune(text)[0])) {
			all[name] = cty.StringVal(files.Join(u.Dir, text))
		}
	}
	return all
}

// localPaths are the local backend's settings, with their defaults.
var localPaths = map[string]string{"path": backend.LocalFile, "workspace_dir": backend.LocalWorkspaces}

func (s Settings) text(name string) string {
	if value, ok := s[name]; ok && value.Type() == cty.String {
		return eval.Text(value)
	}
	return ""
}

// value is the settings as one object.
func (s Settings) value() cty.Value {
	fields, inner := map[string]cty.Value{}, map[string]cty.Value{}
	for name, value := range s {
		if key, ok := strings.CutPrefix(name, nested+"."); ok {
			inner[key] = value
		} else {
			fields[name] = value
		}
	}
	if len(inner) > 0 {
		fields[nested] = cty.ObjectVal(inner)
	}
	return cty.ObjectVal(fields)
}

var (
	credentials = regexp.MustCompile(`://[^/@]*@`)
	secret      = regexp.MustCompile(`token|password|credentials|conn_str|_secret$|` +
		`(access|secret|encryption|customer|client|private)_key`)
	placeholder = regexp.MustCompile(`\$\{[^{}]*\}`)
)

// recordable spells a setting with a placeholder for each unknown, and for the user and password of a URL.
func recordable(text string) string {
	known, _ := eval.Split(text)
	return credentials.ReplaceAllLiteralString(strings.Join(known, "${unknown}"), "://${credentials}@")
}

// ChangesTo gives the settings in which another key differs, as the record of moves keeps them.
func (s Settings) ChangesTo(next Settings) map[string]pins.Setting {
	changed := map[string]pins.Setting{}
	for _, name := range s.differing(next) {
		changed[name] = pins.Setting{From: recordable(s.text(name)), To: recordable(next.text(name))}
	}
	return changed
}

// differing names, in order, the settings that can be part of a key and that have another value there.
// Credentials, which a command may give anew on each run, are none of them.
func (s Settings) differing(other Settings) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool {
		return s.text(name) == other.text(name) || secret.MatchString(name)
	})
}

// Equal reports whether two keys of one backend are spelled alike.
func (s Settings) Equal(other Settings) bool {
	return len(s.differing(other)) == 0 && len(other.differing(s)) == 0
}

// Fits reports whether a text is one that a pattern from the record of moves stands for.
func Fits(pattern, text string) bool {
	_, ok := refill(text, pattern, pattern)
	return ok
}

// Translated gives the settings of the other key: the new one if forward, and else the old.
func (s Settings) Translated(changes map[string]pins.Setting, forward bool) (Settings, error) {
	other := maps.Clone(s)
	for name, change := range changes {
		if !forward {
			change.From, change.To = change.To, change.From
		}
		text, ok := refill(s.text(name), change.From, change.To)
		if !ok {
			return nil, fmt.Errorf("the backend's %s is not %s, as it was when the unit moved; "+
				"restore it, or take the unit out of %s", name, change.From, pins.RecordFile)
		}
		other[name] = cty.StringVal(text)
	}
	return other, nil
}

// refill reads from text what the placeholders of one pattern stand for, and puts that into another.
func refill(text, from, to string) (string, bool) {
	known := placeholder.Split(from, -1)
	for i := range known {
		known[i] = regexp.QuoteMeta(known[i])
	}
	values := regexp.MustCompile("^" + strings.Join(known, "(.*)") + "$").FindStringSubmatch(text)
	if len(values) != 1+len(placeholder.FindAllString(to, -1)) {
		return "", false
	}
	return placeholder.ReplaceAllStringFunc(to, func(string) string {
		values = values[1:]
		return values[0]
	}), true
}

// FormerLocation gives the location that a unit's record says it had.
func FormerLocation(files *tree.Tree, u *graph.Unit, changes map[string]pins.Setting) (backend.Location, bool) {
	former, err := Evaluated(files, u).Translated(changes, false)
	if err != nil {
		return backend.Location{}, false
	}
	return former.locate(files, u.Backend)
}

// locate gives the location of a backend that has these settings in place of its own.
func (s Settings) locate(files *tree.Tree, config backend.Config) (backend.Location, bool) {
	config.Settings = s.value()
	if config.Type == local {
		config.Dir = "."
	}
	return backend.Locate(files, config)
}
