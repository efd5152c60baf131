package eval

import (
	"fmt"
	"slices"
	"strings"
)

// Origin is why a value is not known offline. Code tells origins apart by their fields, and never by their text.
type Origin struct {
	Kind OriginKind
	// Name and Path are the arguments of the kind. Path is one of the tree, and may hold symbols.
	Name, Path string
	// Line is the line of a Failure in Path.
	Line int
}

// OriginKind is what sort of thing an unknown comes from.
type OriginKind uint8

// The kinds of origin.
const (
	// Operation is a function or an operator, Name, that has no result offline, as timestamp() has none.
	Operation OriginKind = iota
	// Failure is the expression at Path and Line, which cannot be evaluated.
	Failure

	// Command is run_cmd. Name holds its quoted arguments.
	Command
	// EnvVariable is get_env of the variable Name.
	EnvVariable
	// RunFunction is a function of Terragrunt, Name, that asks about the run, as get_aws_account_id() does.
	RunFunction
	// Secret is the plain text of the sops file whose last name is Name.
	Secret
	// FeatureFlag is the flag Name, which the environment sets.
	FeatureFlag
	// StackValues is `values`, in a unit that no stack has generated yet.
	StackValues
	// DependencyOutputs and DependencyInputs are those of the unit in Path.
	DependencyOutputs
	DependencyInputs

	// FileContent is the file at Path, which does not parse, and FileValue its value Name, which is no literal.
	FileContent
	FileValue
	// MissingVarFile and MissingBackendFile are named by an argument, and are not at Path.
	MissingVarFile
	MissingBackendFile

	// Variable is a module's variable Name, which nothing sets.
	Variable
	// Lookup, DataSource, ModuleOutput and Resource are computed by Terraform. Name is the whole reference, such as
	// data.aws_region.current.name. Resource also stands for any reference that is none of the others.
	Lookup
	DataSource
	ModuleOutput
	Resource

	// UnknownBackend is the location of a state in a backend that has no rule.
	UnknownBackend
	// EmptySetting is a backend's setting Name, which the code of the root in Path leaves to init's command line.
	EmptySetting
	// BackendEnvVariable is the environment variable Name, which a backend reads for a setting that is left out.
	BackendEnvVariable
)

// String names the origin to a person. The config's `values { unknowns }` are keyed by it, so the spellings of
// what those can supply are final.
func (o Origin) String() string {
	path := Show(o.Path)
	switch o.Kind {
	case Operation, RunFunction:
		return o.Name + "()"
	case Failure:
		return fmt.Sprintf("the failing expression at %s:%d", path, o.Line)
	case Command:
		return "run_cmd(" + o.Name + ")"
	case EnvVariable:
		return fmt.Sprintf("get_env(%q)", o.Name)
	case Secret:
		return fmt.Sprintf("sops_decrypt_file(%q)", o.Name)
	case FeatureFlag:
		return "the feature flag " + o.Name
	case StackValues:
		return "the values of a stack"
	case DependencyOutputs:
		return "the outputs of " + path
	case DependencyInputs:
		return "the inputs of " + path
	case FileContent:
		return "the content of " + path
	case FileValue:
		return o.Name + " in " + path
	case MissingVarFile:
		return "the missing var file " + path
	case MissingBackendFile:
		return "the missing backend file " + path
	case Variable:
		return "var." + o.Name
	case UnknownBackend:
		return "a backend that tfrewire does not know"
	case EmptySetting:
		return fmt.Sprintf("the %s that the code of %s leaves empty", o.Name, path)
	case BackendEnvVariable:
		return "the environment variable " + o.Name
	}
	return o.Name
}

// FromState reports whether the value is an output of another state, read by a lookup or by a dependency.
func (o Origin) FromState() bool { return o.Kind == Lookup || o.Kind == DependencyOutputs }

// OriginList holds origins in the order of their texts, each once.
type OriginList []Origin

// Names gives the text of each origin.
func (l OriginList) Names() []string {
	var names []string
	for _, origin := range l {
		names = append(names, origin.String())
	}
	return names
}

func (l OriginList) String() string { return strings.Join(l.Names(), ", ") }

// sorted puts the list in order, in place.
func (l OriginList) sorted() OriginList {
	slices.SortFunc(l, func(a, b Origin) int {
		if a == b {
			return 0
		}
		return strings.Compare(a.String(), b.String())
	})
	return slices.Compact(l)
}
