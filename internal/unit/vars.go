package unit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// Vars is what a unit gives to its module's variables, after Terraform's precedence.
type Vars struct {
	Set map[string]Assignment
	// Rest stands for whatever unreadable inputs or var files may also set. It is null when there are none.
	Rest cty.Value
	// Files lists the var files in play, whether or not they exist.
	Files []string
}

// Assignment is the winning value of one variable.
type Assignment struct {
	Value cty.Value
	// AsText marks a value that travels as text, in the environment or on the command line.
	AsText bool
	// Source names where it was set: "inputs", an environment variable, a flag or a file.
	Source string
}

// Vars resolves the variables of the module in moduleDir. The extra flags, -var and -var-file, come last.
func (u *Unit) Vars(moduleDir string, extra []string) Vars {
	inputs, rest := eval.Fields(u.Inputs)
	vars := Vars{Set: make(map[string]Assignment, len(inputs)), Rest: rest}
	for name, value := range inputs {
		vars.Set[name] = Assignment{Value: value, AsText: true, Source: "inputs"}
	}
	for key, value := range u.Environment("plan", "apply") {
		if name, ok := strings.CutPrefix(key, "TF_VAR_"); ok {
			vars.Set[name] = Assignment{Value: cty.StringVal(value), AsText: true, Source: key}
		}
	}
	for _, file := range u.autoVarFiles(moduleDir) {
		vars.read(u, file)
	}
	for _, flag := range parseFlags(append(u.Arguments("plan", "apply"), extra...)) {
		switch name, value, _ := strings.Cut(flag.value, "="); flag.name {
		case "var":
			vars.Set[name] = Assignment{Value: cty.StringVal(value), AsText: true, Source: "-var"}
		case "var-file", "optional-var-file":
			vars.readNamed(u, moduleDir, flag)
		}
	}
	return vars
}

// autoVarFiles gives the files that Terraform loads unasked, weakest first. The unit's files are copied over the module's.
func (u *Unit) autoVarFiles(moduleDir string) []*syntax.File {
	files := map[string]*syntax.File{}
	for _, dir := range slices.Compact([]string{moduleDir, u.Dir}) {
		for _, entry := range u.loader.Tree.List(dir) {
			if dir != "" && loadsUnasked(entry.Name) {
				files[entry.Name] = u.parse(path.Join(dir, entry.Name))
			}
		}
	}
	for _, generate := range u.Generates {
		if loadsUnasked(generate.Path) && (files[generate.Path] == nil || generate.IfExists == "overwrite") {
			files[generate.Path] = u.loader.Syntax.Text(path.Join(u.Dir, generate.Path), generate.Contents.Text)
		}
	}
	var ordered []*syntax.File
	for _, auto := range []bool{false, true} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if strings.Contains(name, ".auto.") == auto {
				ordered = append(ordered, files[name])
			}
		}
	}
	return ordered
}

func loadsUnasked(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

func (v *Vars) read(u *Unit, file *syntax.File) {
	v.Files = append(v.Files, file.Path)
	if file.Err != nil {
		v.doubt(eval.Unknown("the content of " + file.Path))
	}
	for name, value := range u.readValues(file) {
		v.Set[name] = Assignment{Value: value, Source: file.Path}
	}
}

func (v *Vars) readNamed(u *Unit, moduleDir string, named flag) {
	if !eval.KnownText(named.value) {
		v.doubt(eval.Derive("var file", cty.StringVal(named.value)))
		return
	}
	file, found := u.workingFile(moduleDir, named.value)
	if found {
		v.read(u, u.parse(file))
		return
	}
	if v.Files = append(v.Files, file); named.name == "var-file" {
		v.doubt(eval.Unknown("the missing var file " + file))
	}
}

func (v *Vars) doubt(unknown cty.Value) {
	if v.Rest.IsNull() {
		v.Rest = unknown
	} else {
		v.Rest = eval.Derive("merge", v.Rest, unknown)
	}
}

// workingFile finds a file that Terraform opens from its working directory, which holds the unit's files and the module's.
func (u *Unit) workingFile(moduleDir, name string) (string, bool) {
	files := u.loader.Tree
	for _, dir := range []string{u.Dir, moduleDir} {
		if file := files.Join(dir, name); dir != "" && files.Stat(file) == tree.File {
			return file, true
		}
	}
	return files.Join(u.Dir, name), false
}

func (u *Unit) readValues(file *syntax.File) map[string]cty.Value {
	values := make(map[string]cty.Value, len(file.Body().Attributes))
	for name, attr := range file.Body().Attributes {
		value, err := eval.Constant(attr.Expr)
		if err != nil {
			u.Problems = append(u.Problems, diag.Warnf(eval.EvalError, "Cannot evaluate a value", "%v. Write a literal value.", err).At(attr.SrcRange))
			value = eval.Unknown(name + " in " + file.Path)
		}
		values[name] = value
	}
	return values
}
