package backend

import (
	"cmp"
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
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
	// Env is the environment that Terraform runs in, where a backend finds the settings that the code leaves out.
	Env map[string]string
}

// Location identifies a state. Its parts may hold symbols.
type Location struct {
	Backend string
	// Store is the bucket, or its like: what --match-by-key may leave unknown.
	Store string
	// Key names the state inside the store, with its workspace.
	Key    string
	Server Server
}

// Server tells apart stores of one name. A part is empty where the machine that runs Terraform decides it.
type Server struct {
	// Address is an endpoint or a host.
	Address string
	// Name is a cloud, a partition, a region, a datacenter or a Kubernetes context.
	Name string
	// File is a kubeconfig, and Cluster an entry of it that overrides the context's.
	File, Cluster string
}

// Text joins the parts, with their symbols.
func (s Server) Text() string {
	return strings.Join([]string{s.Address, s.Name, s.File, s.Cluster}, " ")
}

// backends holds each backend's rule. Its files register themselves.
var backends = map[string]func(settings) Location{}

// Locate gives the location of a state, and false for a backend that tfrewire does not know.
func Locate(files *tree.Tree, config Config) (Location, bool) {
	locate, ok := backends[config.Type]
	if !ok {
		key := eval.Unknown(eval.Origin{Kind: eval.UnknownBackend}, config.Dir)
		return Location{Backend: config.Type, Key: key.AsString()}, false
	}
	config.Workspace = cmp.Or(config.Workspace, DefaultWorkspace)
	location := locate(settings{config, files})
	location.Backend = cmp.Or(location.Backend, config.Type)
	return location, true
}

// Unknowns names the values that the location needs and that are not known.
func (l Location) Unknowns() eval.OriginList {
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
	return eval.Unknown(eval.Origin{Kind: eval.EmptySetting, Name: name, Path: s.Dir}).AsString()
}

// evenEmpty gives a setting for which "" is a value, and not a way to ask for the default.
func (s settings) evenEmpty(name, fallback string) string {
	if value := eval.Field(s.Settings, name); !value.IsNull() {
		return eval.Text(value)
	}
	return fallback
}

// optional gives a setting, or else the first of the environment variables that is set, or else "".
func (s settings) optional(name string, variables ...string) string {
	text := s.get(name, "")
	for _, variable := range variables {
		text = cmp.Or(text, s.Env[variable])
	}
	return text
}

// ambient gives a setting that the backend needs, and takes from an environment variable if the code leaves it out.
func (s settings) ambient(name, variable string) string {
	return cmp.Or(s.get(name, ""), s.variable(variable))
}

// variable gives an environment variable. One that is not set here is unknown, and the same for every unit.
func (s settings) variable(name string) string {
	return cmp.Or(s.Env[name], eval.Unknown(eval.Origin{Kind: eval.BackendEnvVariable, Name: name}).AsString())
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

// prefixedObject is the layout that oss and cos share: prefix, then the workspace unless it is the default, then key.
func (s settings) prefixedObject(prefix string) Location {
	workspace := s.Workspace
	if s.inDefault() {
		workspace = ""
	}
	return Location{
		Store: s.need("bucket"),
		Key:   path.Join(prefix, workspace, s.get("key", "terraform.tfstate")),
	}
}
