package unit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
)

// Doubts lists what the configuration hands to the module in moduleDir that cannot be seen.
func (u *Unit) Doubts(moduleDir string) []doubt.Doubt {
	hooks := u.hookDoubts(moduleDir)
	found := slices.Concat(hooks, u.generateDoubts(moduleDir), u.argumentDoubts(moduleDir, hooks))
	for i := range found {
		found[i].Unit = u.Dir
		if found[i].Module == "" {
			found[i].Module = moduleDir
		}
	}
	return found
}

const giveUnknowns = "Give that value in a values block of the config, and run again."

// argumentDoubts lists the var files and arguments that cannot be read. hooks may write some of those files.
func (u *Unit) argumentDoubts(moduleDir string, hooks []doubt.Doubt) []doubt.Doubt {
	var found []doubt.Doubt
	for _, args := range u.ExtraArgs {
		if !args.AppliesTo("plan", "apply") {
			continue
		}
		doubts := unknownArguments(args)
		for _, given := range parseFlags(args.words()) {
			written := slices.ContainsFunc(hooks, func(hook doubt.Doubt) bool {
				return hook.File == path.Base(wildcards(given.value))
			})
			if strings.HasSuffix(given.name, "var-file") && !written {
				doubts = append(doubts, u.varFileDoubt(moduleDir, given)...)
			}
		}
		for _, each := range doubts {
			each.Range = args.Block.DefRange()
			found = append(found, each)
		}
	}
	return found
}

// unknownArguments finds what may set any variable:
//
//	arguments = split(" ", run_cmd("./flags.sh"))
//	env_vars  = jsondecode(run_cmd("./env.sh"))
func unknownArguments(args ExtraArgs) []doubt.Doubt {
	_, rest := eval.Fields(args.Env)
	unknowns := []string{eval.Text(rest)}
	for i, word := range args.Arguments {
		name, _, _ := strings.Cut(strings.TrimPrefix(word, "-var="), "=")
		isValue := i > 0 && strings.HasPrefix(args.Arguments[i-1], "-") && args.Arguments[i-1] != "-var" &&
			!strings.Contains(args.Arguments[i-1], "=")
		if !strings.HasPrefix(name, "-") && !isValue {
			unknowns = append(unknowns, name)
		}
	}
	var found []doubt.Doubt
	for _, text := range unknowns {
		origins := eval.Origins(cty.StringVal(text))
		// get_terraform_command() can only choose among the arguments that are written out.
		if slices.ContainsFunc(origins, func(origin eval.Origin) bool { return origin.Kind != eval.RunFunction }) {
			found = append(found, doubt.Doubt{
				Hides:  doubt.Variables,
				Blind:  true,
				Cause:  fmt.Sprintf("The extra_arguments %q come from %s", args.Label, origins),
				Remedy: giveUnknowns,
			})
		}
	}
	return found
}

// varFileDoubt gives the doubt that a var file leaves, if any.
func (u *Unit) varFileDoubt(moduleDir string, given flag) []doubt.Doubt {
	files := u.loader.Tree
	optional := given.name != "var-file"
	shown := strings.TrimPrefix(eval.Show(given.value), files.Abs(".")+"/")
	if eval.KnownText(given.value) {
		file, exists := u.workingFile(moduleDir, given.value)
		generated := slices.ContainsFunc(u.Generates, func(g Generate) bool { return files.Join(u.Dir, g.Path) == file })
		if exists || optional || generated {
			return nil
		}
		return []doubt.Doubt{u.missingVarFile(file)}
	}
	found := doubt.Doubt{
		Hides:  doubt.Variables,
		Cause:  "The path of the var file " + shown + " is not known",
		Remedy: giveUnknowns,
	}
	// accounts/${get_aws_account_id()}.tfvars is one of accounts/*.tfvars.
	pattern := wildcards(given.value)
	anchored := !strings.HasPrefix(pattern, "*") && !tree.Outside(files.Join(u.Dir, pattern))
	var candidates []string
	if anchored {
		candidates = u.matching(pattern, u.Dir, moduleDir)
	}
	for _, file := range candidates {
		for _, text := range u.texts([]string{file}) {
			found.AddVarFile(file, text)
		}
	}
	found.Blind = found.Blind || len(candidates) == 0 && (!optional || !anchored)
	return []doubt.Doubt{found}
}

// missingVarFile is the doubt of a var file that each checkout must supply. A sample beside it, such as
// terraform.tfvars.example, tells its names.
func (u *Unit) missingVarFile(file string) doubt.Doubt {
	found := doubt.Doubt{
		Hides:  doubt.Variables,
		Cause:  "The var file " + file + " is missing",
		Remedy: "Put it there, and run again.",
	}
	var samples []string
	for _, word := range []string{"example", "sample", "template", "dist"} {
		samples = append(samples, file+"."+word, strings.TrimSuffix(file, ".tfvars")+"."+word+".tfvars")
	}
	texts := u.texts(samples)
	found.Blind = len(texts) == 0
	for _, text := range texts {
		found.AddVarFile(file, text)
	}
	return found
}
