package module

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// Run is what Terraform is started with.
type Run struct {
	Loader *Loader
	// Dir is the directory that relative paths start from: the unit's, as their authors meant.
	Dir string
	// Start, if set, takes the place of Dir as that directory. It is for code whose authors ran it where it lies.
	Start     string
	Workspace string
	Vars      unit.Vars
	// Abstract leaves every root variable unknown, for a module whose callers cannot be seen.
	Abstract bool
	// Values supplies unknowns, by the origin that messages print.
	Values map[string]string
	// Copy, if set, is what path.cwd and abspath answer with.
	Copy *Copy
	// Computed, if set, is asked for each reference to a resource or a data source that Values lacks. It says how many
	// of the names it used, and 0 leaves the reference unknown.
	Computed func(in *Instance, names []string) (value cty.Value, used int)

	depth, instances int
}

// Instance is a module as one run reaches it.
type Instance struct {
	Module *Module
	Run    *Run
	Parent *Instance
	Call   *Call
	// Each is the instance of the call.
	Each Each

	lazy     eval.Lazy
	children map[*Call]*Children
}

// StartDir is the directory that relative paths start from.
func (r *Run) StartDir() string { return cmp.Or(r.Start, r.Dir) }

// Root starts evaluating m.
func (r *Run) Root(m *Module) *Instance {
	return &Instance{Module: m, Run: r, lazy: eval.Lazy{Depth: &r.depth}}
}

func (in *Instance) root() *Instance {
	for in.Parent != nil {
		in = in.Parent
	}
	return in
}

// Address is the prefix of the addresses inside the instance, such as `module.a["x"].`.
func (in *Instance) Address() string {
	if in.Parent == nil {
		return ""
	}
	return in.Parent.Address() + "module." + in.Call.Name + in.Each.Suffix() + "."
}

// Eval evaluates an expression inside one instance of a block. A nil expression is null.
func (in *Instance) Eval(expr hclsyntax.Expression, each Each) cty.Value {
	if expr == nil {
		return eval.Null
	}
	return eval.With(in, expr, each.names)
}

// Var gives the value of a declared variable.
func (in *Instance) Var(name string) (cty.Value, error) {
	variable := in.Module.Variables()[name]
	if variable == nil {
		return eval.Null, fmt.Errorf("there is no variable named %q", name)
	}
	return in.lazy.Get("var."+name, func() cty.Value {
		value, given := in.given(variable)
		if given && (!value.IsNull() || !in.Eval(variable.Expr("nullable"), Each{}).RawEquals(cty.False)) {
			return conform(variable, value)
		}
		if variable.Required() {
			return in.unknown(eval.Variable, name)
		}
		return conform(variable, in.Eval(variable.Expr("default"), Each{}))
	})
}

func (in *Instance) given(variable *Item) (cty.Value, bool) {
	if in.Parent != nil {
		argument := in.Call.Expr(variable.Name)
		return in.Parent.Eval(argument, in.Each), argument != nil
	}
	if in.Run.Abstract {
		return in.unknown(eval.Variable, variable.Name), true
	}
	if assignment, ok := in.Run.Vars.Set[variable.Name]; ok {
		return received(variable, assignment), true
	}
	if rest := in.Run.Vars.Rest; !rest.IsNull() {
		return eval.Speculate("index", rest, cty.StringVal(variable.Name)), true
	}
	return eval.Null, false
}

// Fed reports whether something gives the variable a value that is not null.
func (in *Instance) Fed(name string) bool {
	value, err := in.Var(name)
	return err == nil && !value.IsNull() && !eval.IsSpeculative(value)
}

// Output evaluates a declared output.
func (in *Instance) Output(name string) (cty.Value, error) {
	output := in.Module.Outputs()[name]
	if output == nil {
		return eval.Null, fmt.Errorf("there is no output named %q", name)
	}
	return in.lazy.Get("output."+name, func() cty.Value { return in.Eval(output.Expr("value"), Each{}) })
}

// Variable implements eval.Scope.
func (in *Instance) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	names := make([]string, 0, len(traversal))
	for _, step := range traversal {
		if syntax.StepName(step) == "" {
			break
		}
		names = append(names, syntax.StepName(step))
	}
	if !eval.KnownText(names[0]) {
		// Terragrunt wrote an unknown into generated code, outside quotes.
		return cty.StringVal(names[0]), 1, nil
	}
	if len(names) < 2 {
		return eval.Null, 0, fmt.Errorf("%s is not a complete reference", names[0])
	}
	switch names[0] {
	case "var":
		value, err := in.Var(names[1])
		return value, 2, err
	case "local":
		value, err := in.local(names[1])
		return value, 2, err
	case "module":
		return in.called(names[1:])
	case "path":
		return cty.StringVal(in.path(names[1])), 2, nil
	case "terraform", "tofu":
		if names[1] == "workspace" {
			return cty.StringVal(in.Run.Workspace), 2, nil
		}
	}
	if _, supplied := in.Run.Values[strings.Join(names, ".")]; in.Run.Computed != nil && !supplied {
		if value, used := in.Run.Computed(in, names); used > 0 {
			return value, used, nil
		}
	}
	return in.unknown(originKind(names), strings.Join(names, ".")), len(names), nil
}

// originKind classifies a reference, of two names or more, to something that Terraform computes.
func originKind(names []string) eval.OriginKind {
	switch {
	case names[0] != "data":
		return eval.Resource
	case names[1] == RemoteState:
		return eval.Lookup
	}
	return eval.DataSource
}

func (in *Instance) local(name string) (cty.Value, error) {
	local, ok := in.Module.Locals[name]
	if !ok {
		return eval.Null, fmt.Errorf("there is no local named %q", name)
	}
	return in.lazy.Get("local."+name, func() cty.Value { return in.Eval(local.Expr, Each{}) })
}

func (in *Instance) path(name string) string {
	switch name {
	case "module":
		return in.modulePath()
	case "cwd":
		return in.Run.workingDir()
	}
	return "."
}

func (in *Instance) unknown(kind eval.OriginKind, name string) cty.Value {
	origin := eval.Origin{Kind: kind, Name: name}
	if value, ok := in.Run.Values[origin.String()]; ok {
		return cty.StringVal(value)
	}
	return eval.Unknown(origin, in.Run.Dir, in.Address())
}

// Function implements eval.Scope.
func (in *Instance) Function(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	files := eval.Files{Tree: in.Run.Loader.Tree, Dir: in.Run.StartDir()}
	// The working directory holds the module's files, with the unit's copied over them.
	if len(args) > 0 && eval.ReadsFile(call.Name) &&
		files.Tree.Stat(files.Tree.Join(files.Dir, eval.Text(args[0]))) != tree.File {
		files.Dir = in.root().Module.Dir
	}
	if in.Run.Copy != nil {
		return in.Run.inCopy(files, call.Name, args)
	}
	return files.Function(call.Name, args)
}

// Failed implements eval.Scope. Terraform reports its own errors; here the symbol names the place.
func (in *Instance) Failed(diag.Diagnostic) {}
