package unit

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

var commandLists = map[string][]string{
	"get_terraform_commands_that_need_vars": {
		"apply", "console", "destroy", "import", "plan", "push", "refresh",
	},
	"get_terraform_commands_that_need_input": {"apply", "import", "init", "plan", "refresh"},
	"get_terraform_commands_that_need_locking": {
		"apply", "destroy", "import", "plan", "refresh", "taint", "untaint",
	},
	"get_terraform_commands_that_need_parallelism": {"apply", "plan", "destroy"},
}

// Function implements eval.Scope.
func (c *Config) Function(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	if commands, ok := commandLists[call.Name]; ok {
		return eval.Strings(commands...), nil
	}
	if pure, ok := pureFunctions[call.Name]; ok {
		return pure(args)
	}
	if result, err := c.pathFunction(call, args); !errors.Is(err, eval.ErrNoFunction) {
		return cty.StringVal(result), err
	}
	switch call.Name {
	case "get_platform":
		return cty.StringVal(runtime.GOOS), nil
	case "get_terragrunt_source_cli_flag":
		return cty.StringVal(""), nil
	case "get_aws_account_id", "get_aws_account_alias", "get_aws_caller_identity_arn",
		"get_aws_caller_identity_user_id":
		role, _ := c.unit.Own.role()
		return c.unknown(eval.Origin{Kind: eval.RunFunction, Name: call.Name}, role), nil
	case "get_terraform_command", "get_terraform_cli_args":
		return c.unknown(eval.Origin{Kind: eval.RunFunction, Name: call.Name}), nil
	case "get_working_dir":
		return c.unknown(eval.Origin{Kind: eval.RunFunction, Name: call.Name}, c.unit.loader.Tree.Abs(c.Dir)), nil
	}
	if len(args) == 0 {
		return eval.Null, eval.ErrNoFunction
	}
	switch call.Name {
	case "run_cmd":
		return c.runCmd(call, args), nil
	case "mark_as_read":
		return args[0], nil
	case "get_env", "read_terragrunt_config", "read_tfvars_file", "sops_decrypt_file":
		if !eval.Known(args[0]) && call.Name != "get_env" {
			args = eval.Files{Tree: c.unit.loader.Tree, Dir: c.Dir}.Anchored(args)
		}
		if !eval.Known(args[0]) {
			return eval.Derive(call.Name, args...), nil
		}
		return c.readFunction(call, args)
	}
	// Terraform's own file functions start from the file that holds the call, even in an include.
	files := eval.Files{Tree: c.unit.loader.Tree, Dir: path.Dir(c.File.Path), Looked: c.unit.noteLooked}
	if call.Name == "abspath" {
		// It alone starts from the process's directory, which is that of the unit that is run.
		files.Dir = c.unit.startedIn
		if c.unit.RelativeAbspath == nil && !tree.IsAbs(eval.Text(args[0])) {
			c.unit.RelativeAbspath = call
		}
	}
	if eval.ReadsFile(call.Name) && eval.Known(args[0]) {
		c.noteRead(files.Tree.Join(files.Dir, eval.Text(args[0])), call)
	}
	return files.Function(call.Name, args)
}

// role gives the role that the unit assumes, on which its AWS identity depends.
func (c *Config) role() (string, error) {
	if c == nil {
		return "", nil
	}
	role, err := c.section("iam_role")
	return eval.Text(role), err
}

func (c *Config) pathFunction(call *hclsyntax.FunctionCallExpr, args []cty.Value) (string, error) {
	files := c.unit.loader.Tree
	switch call.Name {
	case "get_terragrunt_dir":
		return files.Abs(c.Dir), nil
	case "get_original_terragrunt_dir":
		return files.Abs(c.unit.Dir), nil
	case "get_repo_root":
		return files.Abs("."), nil
	case "get_path_from_repo_root":
		return c.Dir, nil
	case "get_path_to_repo_root":
		return tree.Rel(c.Dir, "."), nil
	case "path_relative_to_include":
		parent, err := c.includeDir(args)
		return files.Rel(parent, c.Dir), err
	case "path_relative_from_include":
		parent, err := c.includeDir(args)
		return files.Rel(c.Dir, parent), err
	case "get_parent_terragrunt_dir":
		parent, err := c.includeDir(args)
		return files.Abs(parent), err
	case "find_in_parent_folders":
		return c.findInParents(call, args)
	}
	return "", eval.ErrNoFunction
}

func (c *Config) includeDir(args []cty.Value) (string, error) {
	switch {
	case c.Via != nil:
		return path.Dir(c.File.Path), nil
	case len(c.Includes) == 0:
		return c.Dir, nil
	}
	for _, include := range c.Includes {
		if len(c.Includes) == 1 || len(args) == 1 && include.Label == eval.Text(args[0]) {
			return path.Dir(include.Config.File.Path), nil
		}
	}
	return c.Dir, errors.New("with several includes it needs the label of one")
}

func (c *Config) findInParents(call *hclsyntax.FunctionCallExpr, args []cty.Value) (string, error) {
	files, name := c.unit.loader.Tree, "terragrunt.hcl"
	if len(args) > 0 && eval.Text(args[0]) != "" {
		name = eval.Text(args[0])
	}
	if !eval.KnownText(name) {
		return eval.Derive(call.Name, args...).AsString(), nil
	}
	c.unit.searches = append(c.unit.searches, Read{Path: name, In: c, Call: call})
	if found := c.unit.loader.above(c.Dir, name); found != "" {
		c.noteRead(found, call)
		return files.Abs(found), nil
	}
	if len(args) > 1 {
		return eval.Text(args[1]), nil
	}
	return "", fmt.Errorf("no parent directory holds %s", name)
}

// above gives the path of name in the nearest directory above dir that has it, or "".
func (l *Loader) above(dir, name string) string {
	parent := l.Tree.Join(dir, "..")
	if parent == dir {
		return ""
	}
	return l.nearest.Get([2]string{parent, name}, func() string {
		if found := l.Tree.Join(parent, "./"+name); l.Tree.Stat(found) != tree.Missing {
			return found
		}
		return l.above(parent, name)
	})
}

func (c *Config) readFunction(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	switch call.Name {
	case "get_env":
		return c.getEnv(call, args), nil
	case "read_terragrunt_config":
		return c.readConfig(call, args)
	}
	files := c.unit.loader.Tree
	file := files.Join(c.Dir, eval.Text(args[0]))
	c.noteRead(file, call)
	data, err := files.Read(file)
	if err != nil {
		return eval.Null, err
	}
	if call.Name == "read_tfvars_file" {
		return eval.Call("jsonencode", cty.ObjectVal(c.unit.readValues(c.unit.parse(file))))
	}
	c.need(Need{What: "the key to " + file, Call: call})
	return decrypted(file, string(data)), nil
}

var ciphertext = regexp.MustCompile(`ENC\[[^\]]*\]`)

// decrypted stands for the plain text of a sops file. In YAML and JSON only the values are secret, so the keys
// stay known.
func decrypted(file, text string) cty.Value {
	origin := eval.Origin{Kind: eval.Secret, Name: path.Base(file)}
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file)) || !ciphertext.MatchString(text) {
		return eval.Unknown(origin, text)
	}
	return cty.StringVal(ciphertext.ReplaceAllStringFunc(text, func(secret string) string {
		return eval.Unknown(origin, secret).AsString()
	}))
}

func (c *Config) getEnv(call *hclsyntax.FunctionCallExpr, args []cty.Value) cty.Value {
	name := eval.Text(args[0])
	if len(args) == 1 {
		c.need(Need{What: "the environment variable " + name, Call: call})
	}
	c.unit.CallsGetEnv = true
	value, set := c.unit.loader.Env[name]
	if c.unit.loader.AnyEnv || !set && len(args) == 1 {
		return c.unknown(eval.Origin{Kind: eval.EnvVariable, Name: name})
	}
	if !set {
		value = eval.Text(args[1])
	}
	return cty.StringVal(value)
}

func (c *Config) runCmd(call *hclsyntax.FunctionCallExpr, args []cty.Value) cty.Value {
	var words, shown []string
	for _, word := range eval.Texts(cty.TupleVal(args)) {
		if !strings.HasPrefix(word, "--terragrunt-") {
			words = append(words, c.commandWord(word))
			fromRoot := strings.ReplaceAll(word, c.unit.loader.Tree.Abs(".")+"/", "")
			shown = append(shown, strconv.Quote(eval.Show(fromRoot)))
		}
	}
	origin := eval.Origin{Kind: eval.Command, Name: strings.Join(shown, ", ")}
	output := c.unknown(origin, words...)
	c.need(Need{What: origin.String(), Call: call, Output: output.AsString()})
	return output
}

var shellWord = regexp.MustCompile("[^\\s\"'`=,;:()<>|&]+")

// commandWord resolves the relative paths in a word, since the same words run another script in another directory.
func (c *Config) commandWord(word string) string {
	return shellWord.ReplaceAllStringFunc(word, func(name string) string {
		files := c.unit.loader.Tree
		if name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
			return files.Abs(files.Join(c.Dir, name))
		}
		return name
	})
}

func (c *Config) unknown(origin eval.Origin, identity ...string) cty.Value {
	if value, ok := c.unit.loader.Values[origin.String()]; ok {
		return cty.StringVal(value)
	}
	return eval.Unknown(origin, identity...)
}

func (c *Config) need(need Need) {
	need.In = c
	if !slices.Contains(c.unit.Needs, need) {
		c.unit.Needs = append(c.unit.Needs, need)
	}
}

func (c *Config) noteRead(file string, call *hclsyntax.FunctionCallExpr) {
	if read := (Read{file, c, call}); !slices.Contains(c.unit.Reads, read) {
		c.unit.Reads = append(c.unit.Reads, read)
	}
}
