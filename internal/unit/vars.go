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

// Plain gives the unit-like view of a directory that Terraform runs without Terragrunt.
func (l *Loader) Plain(dir string) *Unit {
	return &Unit{Dir: dir, loader: l, ambient: l.ambient(), Settings: Settings{Inputs: cty.EmptyObjectVal}}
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

// Environment gives the variables that Terraform sees for these commands, of those that start with TF_.
// The caller must not change the map.
func (u *Unit) Environment(commands ...string) map[string]string {
	if len(u.ExtraArgs) == 0 {
		return u.ambient
	}
	env := map[string]string{}
	maps.Copy(env, u.ambient)
	for _, args := range u.ExtraArgs {
		if fields, _ := eval.Fields(args.Env); args.AppliesTo(commands...) {
			for key, value := range fields {
				env[key] = eval.Text(value)
			}
		}
	}
	return env
}

// ambient is the part of the environment that Terraform reads.
func (l *Loader) ambient() map[string]string {
	l.filtered.Do(func() {
		l.terraformEnv = maps.Clone(l.Env)
		maps.DeleteFunc(l.terraformEnv, func(key, _ string) bool { return !strings.HasPrefix(key, "TF_") })
	})
	return l.terraformEnv
}

var unquote = strings.NewReplacer(`"`, "", "'", "")

// Arguments gives the extra arguments of these commands. An optional var file shows as -optional-var-file.
func (u *Unit) Arguments(commands ...string) []string {
	env := u.Environment(commands...)
	words := strings.Fields(unquote.Replace(env["TF_CLI_ARGS"] + " " + env["TF_CLI_ARGS_"+commands[0]]))
	for _, args := range u.ExtraArgs {
		if !args.AppliesTo(commands...) {
			continue
		}
		words = append(words, args.Arguments...)
		for _, file := range args.RequiredVarFiles {
			words = append(words, "-var-file="+file)
		}
		for _, file := range args.OptionalVarFiles {
			words = append(words, "-optional-var-file="+file)
		}
	}
	return words
}

type flag struct{ name, value string }

func parseFlags(words []string) []flag {
	var flags []flag
	for i, word := range words {
		name, value, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		if strings.HasPrefix(word, "-") {
			flags = append(flags, flag{name, value})
		}
	}
	return flags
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

// BackendArguments gives the settings that init receives through -backend-config.
func (u *Unit) BackendArguments(moduleDir string) cty.Value {
	settings := map[string]cty.Value{}
	for _, flag := range parseFlags(u.Arguments("init")) {
		if flag.name != "backend-config" {
			continue
		}
		if name, value, ok := strings.Cut(flag.value, "="); ok {
			settings[name] = cty.StringVal(value)
		} else if file, found := u.workingFile(moduleDir, flag.value); found {
			maps.Copy(settings, u.readValues(u.parse(file)))
		} else {
			return eval.Unknown("the missing backend file " + eval.Show(file))
		}
	}
	return cty.ObjectVal(settings)
}
