package statestore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

const workspaceVariable = "TF_WORKSPACE"

// keyOverride is the file that gives the copy of a unit another backend block.
const keyOverride = "tfrewire_key_override.tf.json"

// adjustments are edits to a unit in the copy of the checkout. They are not made through the environment, which
// Terragrunt would pass on to the unit's dependencies.
type adjustments struct {
	// settings overrule those of the backend.
	settings Settings
	// anyWorkspace unsets TF_WORKSPACE.
	anyWorkspace bool
	// noOutputs does without the outputs of dependencies, and the inputs that need them.
	noOutputs bool
}

// extraArguments is a block of that name.
type extraArguments struct {
	Commands  []string          `json:"commands"`
	Arguments []string          `json:"arguments,omitempty"`
	Env       map[string]string `json:"env_vars,omitempty"`
}

func (s *Store) adjust(a adjustments) error {
	blocks := map[string]extraArguments{}
	if a.anyWorkspace {
		blocks["tfrewire_workspace"] = extraArguments{
			Commands: []string{"init", "state", "workspace"},
			Env:      map[string]string{workspaceVariable: ""},
		}
	}
	var arguments []string
	for _, name := range slices.Sorted(maps.Keys(a.settings)) {
		if !strings.HasPrefix(name, nested+".") {
			arguments = append(arguments, "-backend-config="+name+"="+a.settings.text(name))
		} else if err := s.overrideBackend(); err != nil {
			return err
		}
	}
	if len(arguments) > 0 {
		blocks["tfrewire_key"] = extraArguments{Commands: []string{"init"}, Arguments: arguments}
	}
	for _, config := range s.target.Unit.Configs() {
		own := blocks
		if config != s.target.Unit.Own {
			own = nil
		}
		if len(own) == 0 && !a.noOutputs || tree.Outside(config.File.Path) {
			continue
		}
		if err := s.adjustFile(config.File.Path, own, a.noOutputs); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) adjustFile(name string, blocks map[string]extraArguments, noOutputs bool) error {
	src, err := s.target.Version.files.Read(name)
	if err != nil {
		return err
	}
	if path.Ext(name) == ".json" {
		src, err = withBlocksInJSON(src, blocks)
	} else {
		file := syntax.Parse(name, src)
		edits := addBlocks(file, blocks)
		if noOutputs {
			edits = append(edits, skipOutputs(file)...)
		}
		src, err = edit.Apply(src, edits)
	}
	if err != nil {
		return fmt.Errorf("adding arguments to a copy of %s: %w", name, err)
	}
	return s.replace(s.workdir.Path(name), src)
}

// addBlocks puts the blocks last in the terraform block, where they overrule all others.
func addBlocks(file *syntax.File, blocks map[string]extraArguments) []edit.Edit {
	text := ""
	for _, name := range slices.Sorted(maps.Keys(blocks)) {
		block := blocks[name]
		text += fmt.Sprintf("extra_arguments %q {\ncommands = %s\narguments = %s\nenv_vars = {\n",
			name, spell.List(block.Commands), spell.List(block.Arguments))
		for variable, value := range block.Env {
			text += variable + " = " + spell.Quote(value) + "\n"
		}
		text += "}\n}\n"
	}
	if text == "" {
		return nil
	}
	if existing := file.Blocks("terraform"); len(existing) > 0 {
		return appendTo(existing[0], text)
	}
	end := len(file.Src)
	return []edit.Edit{{Start: end, End: end, Text: "\nterraform {\n" + text + "}\n"}}
}

// appendTo also breaks up a block on one line, as in terraform { source = "../app" }.
func appendTo(block *hclsyntax.Block, text string) []edit.Edit {
	return []edit.Edit{edit.At(block.OpenBraceRange, "{\n"), edit.At(block.CloseBraceRange, "\n"+text+"}")}
}

func skipOutputs(file *syntax.File) []edit.Edit {
	var edits []edit.Edit
	for _, block := range file.Blocks("dependency") {
		if attr, set := block.Body.Attributes["skip_outputs"]; set {
			edits = append(edits, edit.At(attr.Expr.Range(), "true"))
		} else {
			edits = append(edits, appendTo(block, "skip_outputs = true\n")...)
		}
	}
	inputs, set := file.Body().Attributes["inputs"]
	if !set {
		return edits
	}
	orElse := func(expr hclsyntax.Expression, fallback string) edit.Edit {
		return edit.At(expr.Range(), fmt.Sprintf("try(%s\n, %s)", expr.Range().SliceBytes(file.Src), fallback))
	}
	object, isObject := inputs.Expr.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return append(edits, orElse(inputs.Expr, "{}"))
	}
	for _, item := range object.Items {
		edits = append(edits, orElse(item.ValueExpr, "null"))
	}
	return edits
}

func withBlocksInJSON(src []byte, blocks map[string]extraArguments) ([]byte, error) {
	if len(blocks) == 0 {
		return src, nil
	}
	var err error
	for name, block := range blocks {
		data, _ := json.Marshal(block)
		src, err = setInJSON(src, data, "terraform", "extra_arguments", name)
		if err != nil {
			return nil, err
		}
	}
	return src, nil
}

// setInJSON sets the field that the names lead to.
func setInJSON(object, value json.RawMessage, names ...string) (json.RawMessage, error) {
	if len(names) == 0 {
		return value, nil
	}
	fields := map[string]json.RawMessage{}
	if object != nil {
		if err := json.Unmarshal(object, &fields); err != nil {
			return nil, err
		}
	}
	field, err := setInJSON(fields[names[0]], value, names[1:]...)
	if err != nil {
		return nil, err
	}
	fields[names[0]] = field
	return json.Marshal(fields)
}

// overrideBackend serves a key that no argument of init can set:
//
//	cloud {
//	  workspaces { name = "stage-app" }
//	}
func (s *Store) overrideBackend() error {
	object := func(name string, value cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{name: value}) }
	block := object(s.kind, s.Settings.value())
	if s.kind != "cloud" {
		block = object("backend", block)
	}
	data, err := ctyjson.SimpleJSONValue{Value: object("terraform", block)}.MarshalJSON()
	if err != nil {
		return err
	}
	return s.replace(s.unitFile(keyOverride), data)
}

// unitFile gives the place of a file in the copy of the unit's directory.
func (s *Store) unitFile(name string) string {
	return s.workdir.Path(path.Join(s.target.Unit.Dir, name))
}

// replace writes a file of the copy, or with nil removes it, until restore.
func (s *Store) replace(name string, data []byte) error {
	if !s.inCopy(filepath.Dir(name)) {
		if data == nil {
			return nil
		}
		return fmt.Errorf("a link leads %s out of the checkout", s.workdir.Real(name))
	}
	if _, saved := s.originals[name]; !saved {
		s.originals[name], _ = os.ReadFile(name)
	}
	return put(name, data)
}

// restore takes the adjustments back, since the next unit may depend on this one.
func (s *Store) restore() error {
	var err error
	for name, data := range s.originals {
		err = errors.Join(err, put(name, data))
	}
	return err
}

// put writes a private file, or with nil removes it. It never writes through a link of that name.
func put(name string, data []byte) error {
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if data == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}
