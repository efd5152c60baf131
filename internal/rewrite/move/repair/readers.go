package repair

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// This file follows a value through locals, includes and read configs, to where it is used.

// tracer finds the uses of values. It visits each part of a local once.
type tracer struct {
	seen map[string]bool
	uses []use
}

// usesAt lists the uses of the expression in a range of a file.
func usesAt(f *file, where hcl.Range) []use {
	t := &tracer{seen: map[string]bool{}}
	t.from(f, where, nil)
	return t.uses
}

// usesOfLocal lists the uses of a local, or of a part of it: "where", "env" for local.where.env.
func usesOfLocal(f *file, names ...string) []use {
	t := &tracer{seen: map[string]bool{}}
	t.local(f, names)
	return t.uses
}

// from follows the value in a range, or its part that the names lead to.
func (t *tracer) from(f *file, where hcl.Range, names []string) {
	s, found := siteOf(f, where, names)
	switch {
	case !found:
	case s.isInPath():
		t.add(use{purpose: forPath})
	case s.isLocal():
		t.local(f, append([]string{s.attr.Name}, s.names...))
	default:
		t.add(s.use())
	}
}

func (t *tracer) add(found use) {
	if !slices.Contains(t.uses, found) {
		t.uses = append(t.uses, found)
	}
}

// deepest ends the search where locals are defined by each other.
const deepest = 12

func (t *tracer) local(f *file, names []string) {
	key := f.Path + "\n" + strings.Join(names, "\n")
	if t.seen[key] || len(names) > deepest {
		return
	}
	t.seen[key] = true
	for _, from := range f.spellingsOfLocals() {
		wanted := slices.Concat(from.names, names)
		for _, ref := range from.file.RefsTo(from.names[0]) {
			if rest, reads := overlap(ref.Expr.Traversal, wanted); reads {
				t.from(from.file, ref.Expr.Range(), rest)
			}
		}
	}
}

// overlap reports whether a reference reads what the names lead to. If it reads more, rest leads on from it.
func overlap(traversal hcl.Traversal, names []string) (rest []string, reads bool) {
	for i, step := range traversal[:min(len(traversal), len(names))] {
		name := syntax.StepName(step)
		if index, ok := step.(hcl.TraverseIndex); ok {
			name = eval.Text(index.Key)
		}
		if name != names[i] {
			return nil, false
		}
	}
	return names[min(len(traversal), len(names)):], true
}

// localsSpelling is how one file refers to the locals of another, or to its own: include, root, locals.
type localsSpelling struct {
	file  *file
	names []string
}

// spellingsOfLocals lists the files that can read this one's locals.
func (f *file) spellingsOfLocals() []localsSpelling {
	if f.spellings != nil {
		return f.spellings
	}
	seen := map[string]bool{}
	add := func(in *file, names ...string) {
		key := in.Path + "\n" + strings.Join(names, "\n")
		if !seen[key] {
			seen[key] = true
			f.spellings = append(f.spellings, localsSpelling{in, names})
		}
	}
	add(f, "local")
	for _, v := range f.viewers {
		switch {
		case v.config == nil:
			for _, sibling := range v.siblingsOf(f) {
				add(sibling, "local")
			}
		case v.config.Via != nil && v.config.Via.Label == "":
			add(v.open(v.config.Via.From.File.Path), "include", "locals")
		case v.config.Via != nil:
			add(v.open(v.config.Via.From.File.Path), "include", v.config.Via.Label, "locals")
		case v.config != v.unit.Own:
			for _, from := range v.localsThatRead(f) {
				add(from.file, from.names...)
			}
		}
	}
	return f.spellings
}

// siblingsOf lists the files of the module that holds f.
func (v *view) siblingsOf(f *file) []*file {
	var files []*file
	if in, ok := v.names.(*module.Instance); ok {
		for _, own := range in.Module.Files {
			if own.Origin == module.Own && own.Path != f.Path {
				files = append(files, v.open(own.Path))
			}
		}
	}
	return files
}

// localsThatRead finds the locals of a unit that hold the config f:
//
//	locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }
func (v *view) localsThatRead(f *file) []localsSpelling {
	var found []localsSpelling
	for _, config := range v.unit.Configs() {
		reader := v.open(config.File.Path)
		for _, block := range reader.Blocks("locals") {
			for _, attr := range syntax.Attributes(block.Body) {
				expr, names := attr.Expr, []string{"local", attr.Name, "locals"}
				if picked, ok := expr.(*hclsyntax.RelativeTraversalExpr); ok && len(picked.Traversal) == 1 {
					// env = read_terragrunt_config("env.hcl").locals
					expr, names = picked.Source, names[:2]
				}
				call, isCall := expr.(*hclsyntax.FunctionCallExpr)
				if !isCall || call.Name != "read_terragrunt_config" || len(call.Args) == 0 {
					continue
				}
				target, _ := v.graph.Tree.Resolve(v.graph.Tree.Join(config.Dir, eval.Text(config.Eval(call.Args[0]))))
				if target == f.Path {
					found = append(found, localsSpelling{reader, names})
				}
			}
		}
	}
	return found
}
