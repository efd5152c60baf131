package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// siteProblem says why a site's code cannot be rewritten, for any unit.
func (x *index) siteProblem(s *site) *graph.Problem {
	for _, m := range s.members {
		if m.module.Broken != nil {
			return graph.Unparsable(m.module.Broken)
		}
		if where := m.usage.Unsupported; where != nil {
			return graph.Problemf(UnsupportedUse,
				"%s uses more of the block than its outputs. "+
					"Refer to .outputs there, and to the block's settings directly.", position(*where))
		}
		if problem := x.choiceProblem(m); problem != nil {
			return problem
		}
		if problem := x.memberProblem(s, m); problem != nil && !s.bridged {
			return problem
		}
	}
	return nil
}

func (x *index) memberProblem(s *site, m *member) *graph.Problem {
	first := s.members[0].block
	if problem := cmp.Or(blockProblem(m), x.filesProblem(m)); problem != nil || !s.used() {
		return problem
	}
	if m.block.Repetition().Repeat != first.Repetition().Repeat ||
		m.block.Source("defaults") != first.Source("defaults") {
		return graph.Problemf(GeneratedCode,
			"%s and %s give the same references blocks that differ in count, for_each or defaults. "+
				"Make them alike.",
			position(first.Range()), position(m.block.Range()))
	}
	return cmp.Or(defaultsProblem(m), x.cannotWrite(x.modules.FileFor(m.module.Dir, "variable")))
}

// blockProblem finds what a block does besides reading a state.
func blockProblem(m *member) *graph.Problem {
	declaration := m.block.Decls[0]
	if !slices.Contains(declaration.File.Body().Blocks, declaration.Block) {
		return graph.Problemf(UnsupportedUse,
			"The block is scoped to a check block, where a failure is only a warning. "+
				"Move it to the top level, or keep it.")
	}
	if i := slices.IndexFunc(m.uses, func(use module.Use) bool { return inCapturingBlock(use.Ref) }); i >= 0 {
		return graph.Problemf(UnsupportedUse,
			"The dynamic block around %s calls its iterator var or local, which would hide the new variable. "+
				"Rename the iterator.", position(m.uses[i].Expr.SrcRange))
	}
	if m.block.Switched() {
		return graph.Problemf(UnsupportedUse,
			"The block has lifecycle { enabled }, which OpenTofu does not allow beside the count of a bridge. "+
				"Switch it with count, and read it with one().")
	}
	if len(syntax.Blocks(declaration.Block.Body, "lifecycle")) > 0 {
		return graph.Problemf(UnsupportedUse,
			"The block has a lifecycle condition, which would go with it. "+
				"Move the condition to a resource or an output.")
	}
	return nil
}

func (x *index) filesProblem(m *member) *graph.Problem {
	for _, file := range m.files {
		if problem := x.cannotEdit(file); problem != nil {
			return problem
		}
		if file.Origin == module.Generated && !mirrors(emit.Open(x.unedited, file), file, m.block.Name) {
			return graph.Problemf(GeneratedCode,
				"The generate block %q in %s computes the lookup's name or its references, or writes them only "+
					"sometimes. Write them out.", file.Label, file.Host)
		}
		if file.Shadowed && !sameOutputs(m, file) {
			return graph.Problemf(NotEditable,
				"%s is shadowed by a .tofu file that differs from it in this lookup. "+
					"Make the two agree, or delete one.", file.Path)
		}
	}
	return nil
}

// mirrors reports whether a template holds, written out, just the declaration and references that it generates.
func mirrors(template *edit.Doc, generated *module.File, name string) bool {
	written := template.RefsTo("data", module.RemoteState, name)
	return (declares(template.File, name) != nil) == (declares(generated.File, name) != nil) &&
		slices.EqualFunc(written, generated.RefsTo("data", module.RemoteState, name), func(a, b *syntax.Ref) bool {
			return slices.EqualFunc(a.Chain(3).Steps, b.Chain(3).Steps, func(x, y syntax.Step) bool {
				return x.Kind == y.Kind
			}) &&
				parseRef(a, module.Single).output == parseRef(b, module.Single).output &&
				parseRef(a, module.Count).output == parseRef(b, module.Count).output
		})
}

// sameOutputs reports whether Terraform, which reads the shadowed file, would reach the same state as OpenTofu.
func sameOutputs(m *member, shadowed *module.File) bool {
	block := declares(shadowed.File, m.block.Name)
	if block == nil {
		return true
	}
	active := m.block.Decls[0]
	unspaced := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return unspaced(shadowed.Text(block.Range())) == unspaced(active.File.Text(active.Block.Range()))
}

// defaultsProblem refuses defaults that cannot be copied into a local.
func defaultsProblem(m *member) *graph.Problem {
	defaults := m.block.Expr("defaults")
	if defaults == nil {
		return nil
	}
	source := m.block.Source("defaults")
	if strings.Contains(source, "<<") || !eval.KnownText(source) ||
		slices.ContainsFunc(syntax.RefsIn(defaults), func(ref *syntax.Ref) bool {
			return ref.Is("each") || ref.Is("count") || ref.Is("data", module.RemoteState)
		}) {
		return graph.Problemf(UnsupportedUse,
			"The defaults at %s hold a heredoc, or depend on the instance or on another lookup. "+
				"Move them into a local that does not.", position(defaults.Range()))
	}
	return nil
}

// cannotWrite says why this run may not change a path, or gives nil.
func (x *index) cannotWrite(name string) *graph.Problem {
	if mount := source.MountOf(name); mount != "" {
		if why, frozen := x.options.Refs.Frozen[mount]; frozen {
			return graph.Problemf(PinnedSource, "%s would have to change, but %s", name, why)
		}
		return nil
	}
	switch emit.ObstacleTo(x.graph, name) {
	case emit.Outside:
		return graph.Problemf(NotEditable,
			"%s lies outside the repository. Move the module inside, or pin it and pass --source-map.", name)
	case emit.Excluded:
		return graph.Problemf(NotEditable,
			"%s would have to change, but the config excludes it. Take it out of exclude, or keep the lookup.",
			name)
	case emit.Uncommittable:
		return graph.Problemf(NotEditable,
			"%s would have to change, but it is ignored, untracked, a link, or in another repository. "+
				"Commit it here as a file of its own.", name)
	default:
		return nil
	}
}

func (x *index) mayEdit(name string) bool { return x.cannotWrite(name) == nil }

// cannotEdit says why a module's file cannot be edited, or gives nil.
func (x *index) cannotEdit(file *module.File) *graph.Problem {
	if file.JSON {
		return jsonProblem(file.Path)
	}
	if problem := x.cannotWrite(file.Path); problem != nil || file.Origin != module.Generated {
		return problem
	}
	if doc := emit.Open(x.unedited, file); doc == nil || doc.Err != nil {
		return graph.Problemf(GeneratedCode,
			"The generate block %q in %s computes its code, or has it in a quoted string. "+
				"Write its contents as one heredoc or one file.", file.Label, file.Host)
	}
	return nil
}

func jsonProblem(what string) *graph.Problem {
	return graph.Problemf(JSONSyntax,
		"%s is JSON, which is usually written by a program. "+
			"Change that program, or rewrite the file in native syntax.", what)
}
