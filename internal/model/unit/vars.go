package unit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Vars is what a unit gives to its module's variables, after Terraform's precedence.
type Vars struct {
	Set map[string]Assignment
	// Rest stands for whatever unreadable inputs or var files may also set. It is null when there are none.
	Rest cty.Value
	// Files lists the var files in play, whether or not they exist.
	Files []string
}

// FromInputs is the Source of a variable that the unit's inputs set.
const FromInputs = "inputs"

// Assignment is the winning value of one variable.
type Assignment struct {
	Value cty.Value
	// AsText marks a value that travels as text, in the environment or on the command line.
	AsText bool
	// Source names where it was set: FromInputs, an environment variable, a flag or a file.
	Source string
}

// Vars resolves the variables of the module in moduleDir. The extra flags, -var and -var-file, come last.
func (u *Unit) Vars(moduleDir string, extra []string) Vars {
	inputs, rest := eval.Fields(u.Inputs)
	vars := Vars{Set: make(map[string]Assignment, len(inputs)), Rest: rest}
	for name, value := range inputs {
		vars.Set[name] = Assignment{Value: value, AsText: true, Source: FromInputs}
	}
	for key, value := range u.Environment("plan", "apply") {
		if name, ok := strings.CutPrefix(key, "TF_VAR_"); ok {
			vars.Set[name] = Assignment{Value: u.envValue(key, value), AsText: true, Source: key}
		}
	}
	plain, auto := u.autoVarFiles(moduleDir)
	for _, file := range plain {
		vars.read(u, file)
	}
	// Terragrunt sends null inputs in .terragrunt-null-vars.auto.tfvars.json, the first of its kind to be read.
	for name, value := range inputs {
		if value.IsNull() {
			vars.Set[name] = Assignment{Value: value, AsText: true, Source: FromInputs}
		}
	}
	for _, file := range auto {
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

// envValue is the value of a variable of Terraform's environment. One that the config does not set is a get_env.
func (u *Unit) envValue(key, value string) cty.Value {
	if ambient, set := u.ambient[key]; u.loader.AnyEnv && set && ambient == value {
		return eval.Unknown(eval.Origin{Kind: eval.EnvVariable, Name: key})
	}
	return cty.StringVal(value)
}

// autoVarFiles gives the files that Terraform loads unasked, weakest first: terraform.tfvars, and then the
// *.auto.tfvars. The unit's files are copied over the module's.
func (u *Unit) autoVarFiles(moduleDir string) (plain, auto []*syntax.File) {
	files := map[string]*syntax.File{}
	for _, dir := range slices.Compact([]string{moduleDir, u.Dir}) {
		for _, entry := range u.loader.Tree.List(dir) {
			if dir != "" && LoadsUnasked(entry.Name) {
				files[entry.Name] = u.parse(path.Join(dir, entry.Name))
			}
		}
	}
	for _, generate := range u.Generates {
		if LoadsUnasked(generate.Path) && (files[generate.Path] == nil || generate.IfExists == "overwrite") {
			files[generate.Path] = u.loader.Syntax.Text(path.Join(u.Dir, generate.Path), generate.Contents.Text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.Contains(name, ".auto.") {
			auto = append(auto, files[name])
		} else {
			plain = append(plain, files[name])
		}
	}
	return plain, auto
}

// LoadsUnasked reports whether Terraform loads a var file of this name by itself.
func LoadsUnasked(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

func (v *Vars) read(u *Unit, file *syntax.File) {
	v.Files = append(v.Files, file.Path)
	if file.Err != nil {
		v.addToRest(eval.Unknown(eval.Origin{Kind: eval.FileContent, Path: file.Path}))
	}
	for name, value := range u.readValues(file) {
		v.Set[name] = Assignment{Value: value, Source: file.Path}
	}
}

func (v *Vars) readNamed(u *Unit, moduleDir string, named flag) {
	if !eval.KnownText(named.value) {
		v.addToRest(eval.Derive("var file", cty.StringVal(named.value)))
		return
	}
	file, found := u.workingFile(moduleDir, named.value)
	if found {
		v.read(u, u.parse(file))
		return
	}
	v.Files = append(v.Files, file)
	if named.name == "var-file" {
		v.addToRest(eval.Unknown(eval.Origin{Kind: eval.MissingVarFile, Path: file}))
	}
}

func (v *Vars) addToRest(unknown cty.Value) {
	if v.Rest.IsNull() {
		v.Rest = unknown
	} else {
		v.Rest = eval.Derive("merge", v.Rest, unknown)
	}
}

// workingFile finds a file that Terraform opens from its working directory, which holds the unit's files and the
// module's.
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
			problem := diag.Warnf(eval.EvalError, "Cannot evaluate a value", "%v. Write a literal value.", err)
			u.Problems = append(u.Problems, problem.At(attr.SrcRange))
			value = eval.Unknown(eval.Origin{Kind: eval.FileValue, Name: name, Path: file.Path})
		}
		values[name] = value
	}
	return values
}
