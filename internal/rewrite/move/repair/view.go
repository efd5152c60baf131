package repair

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// view is one file as one unit sees it, on both sides of the move.
type view struct {
	*survey
	unit *graph.Unit
	// file is nil for a module, whose files share one view.
	file *file
	// config is nil for a file of Terraform's.
	config *unit.Config
	// dir is where Terragrunt's paths start, and fileDir where those of Terraform's functions do.
	dir, fileDir string
	// isCalled marks the view of a module that another calls.
	isCalled bool
	// names resolves variables before the move. old and moved call functions before and after it.
	names, old, moved eval.Scope
	// local finds a local's definition, and the file that holds it.
	local func(name string) (*file, *hclsyntax.Attribute)
	// pathLocals names the locals that a path or a state key is built from.
	pathLocals func() map[string]bool

	// lazy holds the repaired locals after the move, and asWritten the same with no repair.
	lazy, asWritten eval.Lazy
	depth           int
}

// subject is the directory of the unit that the view describes: another's, if this one reads its config.
func (v *view) subject() string {
	if other := v.graph.Unit(v.dir); other != nil && !other.Stateless {
		return v.dir
	}
	return v.unit.Dir
}

// before is the scope of a view where the unit was.
type before struct{ *view }

func (s before) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	return s.names.Variable(traversal)
}

func (s before) Function(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	return s.old.Function(call, args)
}

func (before) Failed(diag.Diagnostic) {}

// after is the scope of a view where the unit will be. It repairs the locals that it is asked for, and
// takes all else that comes from other places as repaired.
type after struct{ *view }

func (s after) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	if owner, name, used := s.localNamed(traversal); owner != nil {
		if value, ok := owner.repairedLocal(name); ok {
			return value, used, nil
		}
	}
	if traversal.RootName() == "path" {
		return s.moved.Variable(traversal)
	}
	value, used, err := s.names.Variable(traversal)
	if err == nil && traversal.RootName() != "dependency" {
		value = s.move.Follow(value)
	}
	if err == nil && s.isCalled && traversal.RootName() == "var" {
		value = s.followRelative(value)
	}
	return value, used, err
}

// followRelative respells the paths that a caller hands down. They are repaired where they are written, and must not
// be repaired again where they are read:
//
//	module "index" { dir = "${path.root}/../../config" }
func (v *view) followRelative(value cty.Value) cty.Value {
	files := v.move.Before
	followed, _ := cty.Transform(value, func(_ cty.Path, element cty.Value) (cty.Value, error) {
		text, _ := eval.String(element)
		target := files.Join(v.fileDir, text)
		if !strings.Contains(text, "../") || tree.IsAbs(text) || files.Stat(target) == tree.Missing {
			return element, nil
		}
		from, to := v.move.Path(v.fileDir), v.move.Path(target)
		if files.Join(from, text) == to {
			return element, nil
		}
		return cty.StringVal(tree.Rel(from, to)), nil
	})
	return followed
}

// localNamed resolves local.x or include.y.locals.x to the view that defines it, its name, and the steps used.
func (v *view) localNamed(traversal hcl.Traversal) (*view, string, int) {
	names := syntax.FirstNames(traversal)
	if names[0] == "local" {
		return v, names[1], 2
	}
	if names[0] != "include" || v.config == nil {
		return nil, "", 0
	}
	for _, include := range v.config.Includes {
		if include.Label == "" && names[1] == "locals" {
			return v.views[include.Config], names[2], 3
		}
		if include.Label == names[1] && names[2] == "locals" {
			return v.views[include.Config], names[3], 4
		}
	}
	return nil, "", 0
}

// definition gives the local that a reference names, or nil, and the view in which it is evaluated.
func (v *view) definition(traversal hcl.Traversal) (*view, *hclsyntax.Attribute) {
	owner, name, _ := v.localNamed(traversal)
	if owner == nil {
		return nil, nil
	}
	_, attr := owner.local(name)
	return owner, attr
}

func (v *view) repairedLocal(name string) (cty.Value, bool) {
	if value, ok := v.pinTable(name); ok {
		return value, true
	}
	f, attr := v.local(name)
	if attr == nil {
		return eval.Null, false
	}
	value, err := v.lazy.Get(name, func() cty.Value {
		repaired, ok := f.patched(attr.Expr, f.repairLocal(attr))
		if !ok {
			repaired = attr.Expr
		}
		return eval.Expr(after{v}, repaired)
	})
	return value, err == nil
}

func (s after) Function(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	if call.Name != "read_terragrunt_config" || len(args) == 0 || !eval.Known(args[0]) {
		return s.moved.Function(call, args)
	}
	// The file that is read gets its own repairs, which the moved tree does not have yet.
	files := s.move.Before
	former := s.move.Former(files.Join(s.move.Path(s.dir), eval.Text(args[0])))
	value, err := s.old.Function(call, append([]cty.Value{cty.StringVal(files.Abs(former))}, args[1:]...))
	return s.move.Follow(value), err
}

func (after) Failed(diag.Diagnostic) {}

// viewer is a view inside the for expressions that enclose an expression.
type viewer struct {
	*view
	was, now map[string]cty.Value
}

func (v viewer) before(expr hclsyntax.Expression) cty.Value {
	return eval.With(before{v.view}, expr, v.was)
}

func (v viewer) after(expr hclsyntax.Expression) cty.Value {
	return eval.With(after{v.view}, expr, v.now)
}

// inside gives one viewer for each turn of a loop, whose collection has been repaired to repaired.
func (v viewer) inside(loop *hclsyntax.ForExpr, repaired hclsyntax.Expression) []viewer {
	was, now := v.before(loop.CollExpr), v.after(repaired)
	if !eval.Countable(was) || !eval.Countable(now) || was.LengthInt() != now.LengthInt() {
		key, element := eval.Derive("key", was), eval.Derive("element", was)
		return []viewer{{v.view, bind(v.was, loop, key, element), bind(v.now, loop, key, element)}}
	}
	var turns []viewer
	for left, right := was.ElementIterator(), now.ElementIterator(); left.Next() && right.Next(); {
		wasKey, wasElement := left.Element()
		nowKey, nowElement := right.Element()
		turns = append(turns, viewer{
			view: v.view,
			was:  bind(v.was, loop, wasKey, wasElement),
			now:  bind(v.now, loop, nowKey, nowElement),
		})
	}
	return turns
}

func bind(outer map[string]cty.Value, loop *hclsyntax.ForExpr, key, element cty.Value) map[string]cty.Value {
	names := map[string]cty.Value{}
	maps.Copy(names, outer)
	names[loop.ValVar] = element
	if loop.KeyVar != "" {
		names[loop.KeyVar] = key
	}
	return names
}
