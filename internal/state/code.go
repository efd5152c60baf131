package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// code gives the files of a module that has the backend and nothing else. view is the unit as Terragrunt renders it.
func (t *transfer) code(backend settings, view cty.Value) (map[string][]byte, error) {
	backend = t.runnable(backend, eval.Text(eval.Field(view, "iam_role")))
	block := map[string]cty.Value{"backend": cty.ObjectVal(map[string]cty.Value{t.unit.Backend.Type: backend.value()})}
	if t.unit.Backend.Type == "cloud" {
		block = map[string]cty.Value{"cloud": backend.value()}
	}
	// JSON, since it need not be known which settings are blocks.
	main, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(map[string]cty.Value{"terraform": cty.ObjectVal(block)})}.MarshalJSON()
	files := map[string][]byte{"backend.tf.json": main}
	if encryption := cmp.Or(generatedEncryption(eval.Field(eval.Field(view, "remote_state"), "encryption")), t.declaredEncryption()); encryption != "" {
		if !eval.KnownText(encryption) {
			return nil, fmt.Errorf("the state's encryption depends on %s; give that in the environment or with --var", strings.Join(eval.Origins(cty.StringVal(encryption)), ", "))
		}
		files["encryption.tf"] = []byte("terraform {\n" + encryption + "\n}\n")
	}
	return files, err
}

// runnable adapts the settings to a directory that is not the unit's, and to a run without Terragrunt.
func (t *transfer) runnable(backend settings, role string) settings {
	files, backend := t.graph.Tree, maps.Clone(backend)
	for name := range backend {
		text := backend.text(name)
		_, isLocal := localPaths[name]
		switch namesFile := strings.HasSuffix(name, "_file") || strings.HasSuffix(name, "_path") || name == "credentials"; {
		case t.unit.Backend.Type == "local" && isLocal:
			backend[name] = cty.StringVal(files.Abs(files.Join(".", text)))
		case namesFile && text != "" && files.Stat(files.Join(t.Unit, text)) == tree.File:
			backend[name] = cty.StringVal(files.Abs(files.Join(t.Unit, text)))
		}
	}
	if t.unit.Backend.Type != "s3" {
		return backend
	}
	if table, ok := backend["lock_table"]; ok {
		delete(backend, "lock_table")
		backend["dynamodb_table"] = table
	}
	if _, assumes := backend["assume_role"]; role != "" && !assumes && backend.text("role_arn") == "" {
		backend["assume_role"] = cty.ObjectVal(map[string]cty.Value{"role_arn": cty.StringVal(role)})
	}
	return backend
}

// generatedEncryption writes the block that Terragrunt makes of remote_state's encryption.
func generatedEncryption(value cty.Value) string {
	fields, _ := eval.Fields(value)
	provider := eval.Text(eval.Field(value, "key_provider"))
	if provider == "" {
		return ""
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != "key_provider" {
			lines = append(lines, name+" = "+edit.Literal(fields[name]))
		}
	}
	return fmt.Sprintf("encryption {\nkey_provider %q \"default\" {\n%s\n}\nmethod \"aes_gcm\" \"default\" {\nkeys = key_provider.%s.default\n}\n"+
		"state {\nmethod = method.aes_gcm.default\n}\n}", provider, strings.Join(lines, "\n"), provider)
}

// declaredEncryption gives the module's own encryption block, with its variables and locals filled in.
func (t *transfer) declaredEncryption() string {
	if t.unit.Root == nil {
		return ""
	}
	for _, decl := range t.unit.Module.Settings() {
		for _, block := range syntax.Blocks(decl.Block.Body, "encryption") {
			return t.filled(decl.File, block)
		}
	}
	return ""
}

func (t *transfer) filled(file *module.File, block *hclsyntax.Block) string {
	var edits []edit.Edit
	for _, ref := range syntax.RefsIn(block) {
		if ref.Is("var") || ref.Is("local") {
			edits = append(edits, edit.At(ref.Expr.Range(), edit.Literal(t.unit.Root.Eval(ref.Expr, module.Each{}))))
		}
	}
	// References do not overlap.
	text, _ := edit.Excerpt(file.Src, block.Range(), edits)
	return text
}

// environment gives the variables that the unit's extra_arguments set, such as a profile. What would add
// arguments or choose a directory is cleared: the settings hold those of init already.
func (t *transfer) environment() ([]string, error) {
	var env []string
	for name, value := range t.unit.Unit.Environment("init", "plan", "state") {
		switch {
		case strings.HasPrefix(name, "TF_CLI_ARGS"):
			env = append(env, name+"=")
		case eval.KnownText(value):
			env = append(env, name+"="+value)
		case !strings.HasPrefix(name, "TF_VAR_"):
			return nil, fmt.Errorf("extra_arguments sets %s to %s; give that under values in the config", name, eval.Show(value))
		}
	}
	return append(env, "TF_DATA_DIR=.terraform"), nil
}
