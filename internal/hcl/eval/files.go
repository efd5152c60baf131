package eval

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Files serves Terraform's file functions from a tree, which may hold changes that the disk does not.
type Files struct {
	Tree *tree.Tree
	// Dir is where relative paths start.
	Dir string
	// Looked, if set, hears of each file that a function reads and each directory that it searches. That
	// includes the calls inside a template.
	Looked func(path string)
}

func (f Files) note(path string) {
	if f.Looked != nil {
		f.Looked(path)
	}
}

// ReadsFile reports whether a function's first argument is a path that it reads.
func ReadsFile(name string) bool { return strings.HasPrefix(name, "file") || name == "templatefile" }

// Function calls a file function, and returns ErrNoFunction for any other.
func (f Files) Function(name string, args []cty.Value) (cty.Value, error) {
	if len(args) == 0 || !ReadsFile(name) && name != "abspath" {
		return Null, ErrNoFunction
	}
	if !Known(args[0]) || name == "fileset" && !Known(args[len(args)-1]) {
		return Derive(name, f.Anchored(args)...), nil
	}
	path := f.Tree.Join(f.Dir, Text(args[0]))
	if name == "abspath" {
		return cty.StringVal(f.Tree.Abs(path)), nil
	}
	f.note(path)
	switch name {
	case "fileexists":
		if f.Tree.Stat(path) == tree.Dir {
			return Null, fmt.Errorf("%s is a directory", path)
		}
		return cty.BoolVal(f.Tree.Stat(path) == tree.File), nil
	case "fileset":
		return f.set(path, Text(args[len(args)-1])), nil
	}
	data, err := f.Tree.Read(path)
	if errors.Is(err, tree.ErrTooLarge) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	if err != nil {
		return Null, err
	}
	if syntax.CheckUnlocked(path, data) != nil && (name == "file" || name == "templatefile") {
		return Null, fmt.Errorf("%s is encrypted by git-crypt: unlock it", path)
	}
	switch name {
	case "file":
		return cty.StringVal(string(data)), nil
	case "filebase64":
		return cty.StringVal(base64.StdEncoding.EncodeToString(data)), nil
	case "templatefile":
		return f.template(path, data, args[len(args)-1])
	}
	return Call(strings.TrimPrefix(name, "file"), cty.StringVal(string(data)))
}

// Anchored makes the path in args[0] absolute, so that two spellings of a partly unknown path give one symbol.
func (f Files) Anchored(args []cty.Value) []cty.Value {
	// A path that starts with an unknown may be absolute.
	if text := Text(args[0]); text != "" && !strings.HasPrefix(text, fence) {
		return append([]cty.Value{cty.StringVal(f.Tree.Abs(f.Tree.Join(f.Dir, text)))}, args[1:]...)
	}
	return args
}

func (f Files) set(dir, pattern string) cty.Value {
	base, rest := doublestar.SplitPattern(pattern)
	deep := strings.Contains(rest, "/") || strings.Contains(rest, "**")
	var found []cty.Value
	var walk func(below string, prefix string)
	walk = func(below, prefix string) {
		for _, entry := range f.Tree.List(below) {
			name := f.Tree.Join(below, entry.Name)
			if entry.Kind == tree.Dir && deep && entry.Name != ".git" && !tree.IsCache(entry.Name) {
				walk(name, prefix+entry.Name+"/")
				continue
			}
			if matched, _ := doublestar.Match(rest, prefix+entry.Name); matched && f.Tree.Stat(name) == tree.File {
				found = append(found, cty.StringVal(tree.Rel(dir, name)))
			}
		}
	}
	// The pattern may leave the directory, as in fileset(".", "../app/*.tf").
	top := f.Tree.Join(dir, base)
	f.note(top)
	walk(top, "")
	if len(found) == 0 {
		return cty.SetValEmpty(cty.String)
	}
	return cty.SetVal(found)
}

func (f Files) template(path string, src []byte, variables cty.Value) (cty.Value, error) {
	expr, err := parseTemplate(path, src)
	if err != nil {
		return Null, err
	}
	e := evaluator{scope: templateScope{f, variables}, guards: 1}
	return e.eval(expr)
}

// templates holds each template that parses, by its path and its text. A module with a library of hundreds renders
// them all in each of its instances.
var templates sync.Map

func parseTemplate(path string, src []byte) (hclsyntax.Expression, error) {
	type version struct {
		path string
		sum  [sha256.Size]byte
	}
	key := version{path, sha256.Sum256(src)}
	stored, _ := templates.Load(key)
	if expr, parsed := stored.(hclsyntax.Expression); parsed {
		return expr, nil
	}
	expr, err := syntax.ParseTemplate(path, src)
	if err == nil {
		templates.Store(key, expr)
	}
	return expr, err
}

type templateScope struct {
	files     Files
	variables cty.Value
}

func (s templateScope) Variable(traversal hcl.Traversal) (cty.Value, int, error) {
	value, err := index(s.variables, cty.StringVal(traversal.RootName()), nil)
	return value, 1, err
}

func (s templateScope) Function(call *hclsyntax.FunctionCallExpr, args []cty.Value) (cty.Value, error) {
	if call.Name == "templatefile" {
		// A template that renders templates may render itself.
		return Derive(call.Name, args...), nil
	}
	return s.files.Function(call.Name, args)
}

func (templateScope) Failed(diag.Diagnostic) {}
