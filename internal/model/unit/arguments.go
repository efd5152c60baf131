package unit

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Environment gives the variables that Terraform sees for these commands, of those that start with TF_.
// The caller must not change the map.
func (u *Unit) Environment(commands ...string) map[string]string {
	return u.withEnvVars(u.ambient, commands)
}

// OwnEnvironment gives the variables that the unit's extra_arguments set for these commands. The map is the caller's.
func (u *Unit) OwnEnvironment(commands ...string) map[string]string {
	return u.withEnvVars(map[string]string{}, commands)
}

// BackendEnvironment gives the whole environment of a plan or an apply, where the unit's backend and its lookups
// find settings such as PG_SCHEMA_NAME. The caller must not change the map.
func (u *Unit) BackendEnvironment() map[string]string {
	return u.withEnvVars(u.loader.Env, []string{"plan", "apply"})
}

func (u *Unit) withEnvVars(ambient map[string]string, commands []string) map[string]string {
	if !slices.ContainsFunc(u.ExtraArgs, func(args ExtraArgs) bool { return !args.Env.IsNull() }) {
		return ambient
	}
	env := map[string]string{}
	maps.Copy(env, ambient)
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
		if args.AppliesTo(commands...) {
			words = append(words, args.words()...)
		}
	}
	return words
}

func (a ExtraArgs) words() []string {
	words := slices.Clone(a.Arguments)
	for _, file := range a.RequiredVarFiles {
		words = append(words, "-var-file="+file)
	}
	for _, file := range a.OptionalVarFiles {
		words = append(words, "-optional-var-file="+file)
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
			return eval.Unknown(eval.Origin{Kind: eval.MissingBackendFile, Path: file})
		}
	}
	return cty.ObjectVal(settings)
}
