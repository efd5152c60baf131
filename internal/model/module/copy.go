package module

import (
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Copy is where a run takes place, when that is a copy of a directory of the tree.
type Copy struct {
	// Of is the directory that was copied, and At the absolute path of the copy.
	Of, At string
}

// Original spells each path into the copy as one into the tree.
func (c *Copy) Original(files *tree.Tree, text string) string {
	return strings.ReplaceAll(text, c.At, files.Abs(c.Of))
}

// workingDir is the absolute path of the directory that Terraform runs in.
func (r *Run) workingDir() string {
	if r.Copy == nil {
		return r.Loader.Tree.Abs(r.StartDir())
	}
	return path.Join(r.Copy.At, tree.Rel(r.Copy.Of, r.StartDir()))
}

// inCopy calls a function in a run that takes place in a copy, whose files are those of the tree.
func (r *Run) inCopy(files eval.Files, name string, args []cty.Value) (cty.Value, error) {
	if len(args) == 0 || name != "abspath" && !eval.ReadsFile(name) {
		return files.Function(name, args)
	}
	text := eval.Text(args[0])
	if name != "abspath" {
		original := cty.StringVal(r.Copy.Original(files.Tree, text))
		return files.Function(name, append([]cty.Value{original}, args[1:]...))
	}
	if !tree.IsAbs(text) {
		text = path.Join(r.workingDir(), text)
	}
	return files.Function(name, []cty.Value{cty.StringVal(text)})
}

// Way is the path from the root module to this one as the sources of the calls spell it, with no link followed.
func (in *Instance) Way() string {
	if in.Parent == nil {
		return "."
	}
	text, _ := syntax.Literal(in.Call.Expr("source"))
	return path.Join(in.Parent.Way(), strings.ReplaceAll(text, `\`, "/"))
}

// modulePath is path.module. Terraform follows the links on the way to a module, and a copy has none.
func (in *Instance) modulePath() string {
	root := in.root().Module.Dir
	if in.Run.Copy != nil && in.Run.Loader.Tree.Join(root, in.Way()) != in.Module.Dir {
		return in.Way()
	}
	return tree.Rel(root, in.Module.Dir)
}
