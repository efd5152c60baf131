package backend

import (
	"cmp"
	"fmt"
	"net/url"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// DefaultWorkspace is the workspace of a run that selects none.
const DefaultWorkspace = "default"

// Config is a backend with its evaluated settings.
type Config struct {
	Type      string
	Settings  cty.Value
	Workspace string
	// Dir is the directory that Terraform runs for. Relative paths start there.
	Dir string
}

// Location identifies a state. Its parts may hold symbols.
type Location struct {
	Backend string
	// Store is the bucket, or its like: what --match-by-key may leave unknown.
	Store string
	// Key names the state inside the store, with its workspace.
	Key string
	// Server tells apart stores of one name. It is empty where the environment decides.
	Server string
}

// backends holds each backend's rule. Its files register themselves.
var backends = map[string]func(settings) Location{}

// Locate gives the location of a state, and false for a backend that tfrewire does not know.
func Locate(files *tree.Tree, config Config) (Location, bool) {
	locate, ok := backends[config.Type]
	if !ok {
		return Location{Backend: config.Type, Key: eval.Unknown("a backend that tfrewire does not know", config.Dir).AsString()}, false
	}
	config.Workspace = cmp.Or(config.Workspace, DefaultWorkspace)
	location := locate(settings{config, files})
	location.Backend = cmp.Or(location.Backend, config.Type)
	return location, true
}

// Same reports whether two locations are certainly one.
func (l Location) Same(other Location) bool {
	return l.Backend == other.Backend && l.Store == other.Store && l.Key == other.Key && l.sameServer(other)
}

// CouldBe reports whether some values of the unknowns would make two locations one.
func (l Location) CouldBe(other Location) bool {
	return eval.CouldEqual(l.Backend, other.Backend) && eval.CouldEqual(l.Store, other.Store) && eval.CouldEqual(l.Key, other.Key) && l.sameServer(other)
}

func (l Location) sameServer(other Location) bool {
	return l.Server == "" || other.Server == "" || eval.CouldEqual(l.Server, other.Server)
}

// Unknowns names the values that the location needs and that are not known.
func (l Location) Unknowns() []string {
	return eval.Origins(cty.StringVal(l.Backend + l.Store + l.Key))
}

func (l Location) String() string {
	if l.Store == "" {
		return eval.Show(l.Backend + ":" + l.Key)
	}
	return eval.Show(l.Backend + "://" + l.Store + "/" + l.Key)
}

type settings struct {
	Config
	files *tree.Tree
}

// get gives a setting, or the backend's default for it.
func (s settings) get(name, fallback string) string {
	value := eval.Field(s.Settings, name)
	if eval.IsSpeculative(value) && fallback == "" {
		return ""
	}
	return cmp.Or(eval.Text(value), fallback)
}

// need gives a setting that has no default. One that the code leaves out comes from init's command line.
func (s settings) need(name string) string {
	if text := eval.Text(eval.Field(s.Settings, name)); text != "" {
		return text
	}
	return eval.Unknown(fmt.Sprintf("the %s that the code of %s leaves empty", name, s.Dir)).AsString()
}

// ambient gives a setting that falls back to an environment variable, which is the same for every unit.
func (s settings) ambient(name, variable string) string {
	return cmp.Or(s.get(name, ""), eval.Unknown("the environment variable "+variable).AsString())
}

func (s settings) nested(name string) settings {
	value := eval.Field(s.Settings, name)
	if eval.Countable(value) && !eval.IsMapping(value) && value.LengthInt() == 1 {
		value = value.AsValueSlice()[0]
	}
	s.Settings = value
	return s
}

func (s settings) inDefault() bool { return s.Workspace == DefaultWorkspace }

// withoutCredentials drops the user and password of a URL.
func withoutCredentials(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	plain, err := url.PathUnescape(parsed.String())
	if err != nil {
		return parsed.String()
	}
	return plain
}

// prefixedObject is the layout that oss and cos share: prefix, then the workspace unless it is the default, then key.
func (s settings) prefixedObject(defaultPrefix string) Location {
	workspace := s.Workspace
	if s.inDefault() {
		workspace = ""
	}
	return Location{Store: s.need("bucket"), Key: path.Join(s.get("prefix", defaultPrefix), workspace, s.get("key", "terraform.tfstate"))}
}
