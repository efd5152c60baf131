package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// siteProblem says why a site's code cannot be rewritten, for any unit.
func (a *Analysis) siteProblem(s *site) *graph.Problem {
	for _, m := range s.members {
		if m.module.Broken != nil {
			return graph.Unparsable(m.module.Broken)
		}
		if where := m.usage.Unsupported; where != nil {
			return graph.Problemf(graph.UnsupportedUse, "%s uses more of the block than its outputs. Refer to .outputs there, and to the block's settings directly.", position(*where))
		}
		if problem := a.memberProblem(s, m); problem != nil && !s.bridged {
			return problem
		}
	}
	return nil
}

func (a *Analysis) memberProblem(s *site, m *member) *graph.Problem {
	first := s.members[0].block
	if problem := cmp.Or(blockProblem(m), a.filesProblem(m)); problem != nil || !s.used() {
		return problem
	}
	if m.block.Repetition().Repeat != first.Repetition().Repeat || m.block.Source("defaults") != first.Source("defaults") {
		return graph.Problemf(graph.GeneratedCode, "%s and %s give the same references blocks that differ in count, for_each or defaults. Make them alike.",
			position(first.Range()), position(m.block.Range()))
	}
	return cmp.Or(defaultsProblem(m), a.cannotWrite(a.variablesFile(m.module.Dir)))
}

// blockProblem finds what a block does besides reading a state.
func blockProblem(m *member) *graph.Problem {
	declaration := m.block.Decls[0]
	if !slices.Contains(declaration.File.Body().Blocks, declaration.Block) {
		return graph.Problemf(graph.UnsupportedUse, "The block is scoped to a check block, where a failure is only a warning. Move it to the top level, or keep it.")
	}
	if i := slices.IndexFunc(m.uses, func(use module.Use) bool { return inCapturingBlock(use.Ref) }); i >= 0 {
		return graph.Problemf(graph.UnsupportedUse, "The dynamic block around %s calls its iterator var or local, which would hide the new variable. Rename the iterator.", position(m.uses[i].Expr.SrcRange))
	}
	if len(syntax.Blocks(declaration.Block.Body, "lifecycle")) > 0 {
		return graph.Problemf(graph.UnsupportedUse, "The block has a lifecycle condition, which would go with it. Move the condition to a resource or an output.")
	}
	return nil
}

func (a *Analysis) filesProblem(m *member) *graph.Problem {
	for _, file := range m.files {
		if problem := a.cannotEdit(file); problem != nil {
			return problem
		}
		if file.Origin == module.Generated && !mirrors(a.files.open(file), file, m.block.Name) {
			return graph.Problemf(graph.GeneratedCode, "The generate block %q in %s computes the lookup's name or its references, or writes them only sometimes. Write them out.", file.Label, file.Host)
		}
		if file.Shadowed && !sameOutputs(m, file) {
			return graph.Problemf(graph.NotEditable, "%s is shadowed by a .tofu file that differs from it in this lookup. Make the two agree, or delete one.", file.Path)
		}
	}
	return nil
}

// mirrors reports whether a template holds, written out, just the declaration and references that it generates.
func mirrors(template *edit.Doc, generated *module.File, name string) bool {
	written := template.RefsTo("data", module.RemoteState, name)
	return (declares(template.File, name) != nil) == (declares(generated.File, name) != nil) &&
		slices.EqualFunc(written, generated.RefsTo("data", module.RemoteState, name), func(a, b *syntax.Ref) bool {
			return slices.EqualFunc(a.Chain(3).Steps, b.Chain(3).Steps, func(x, y syntax.Step) bool { return x.Kind == y.Kind }) &&
				parseRef(a, module.Single).output == parseRef(b, module.Single).output && parseRef(a, module.Count).output == parseRef(b, module.Count).output
		})
}

// sameOutputs reports whether Terraform, which reads the shadowed file, would reach the same state as OpenTofu.
func sameOutputs(m *member, shadowed *module.File) bool {
	block := declares(shadowed.File, m.block.Name)
	active := m.block.Decls[0]
	return block == nil || strings.Join(strings.Fields(shadowed.Text(block.Range())), "") == strings.Join(strings.Fields(active.File.Text(active.Block.Range())), "")
}

// defaultsProblem refuses defaults that cannot be copied into a local.
func defaultsProblem(m *member) *graph.Problem {
	defaults := m.block.Expr("defaults")
	if defaults == nil {
		return nil
	}
	source := m.block.Source("defaults")
	if strings.Contains(source, "<<") || !eval.KnownText(source) || slices.ContainsFunc(syntax.RefsIn(defaults), func(ref *syntax.Ref) bool {
		return ref.Is("each") || ref.Is("count") || ref.Is("data", module.RemoteState)
	}) {
		return graph.Problemf(graph.UnsupportedUse, "The defaults at %s hold a heredoc, or depend on the instance or on another lookup. Move them into a local that does not.", position(defaults.Range()))
	}
	return nil
}

// cannotWrite says why this run may not change a path, or gives nil.
func (a *Analysis) cannotWrite(name string) *graph.Problem {
	switch mount := graph.MountOf(name); {
	case mount != "":
		if why, frozen := a.options.Pins.Frozen[mount]; frozen {
			return graph.Problemf(graph.PinnedSource, "%s would have to change, but %s", name, why)
		}
	case tree.Outside(name):
		return graph.Problemf(graph.NotEditable, "%s lies outside the repository. Move the module inside, or pin it and pass --source-map.", name)
	case a.graph.Options.Config.Excludes(name):
		return graph.Problemf(graph.NotEditable, "%s would have to change, but the config excludes it. Take it out of exclude, or keep the lookup.", name)
	case !a.graph.Tree.Writable(name):
		return graph.Problemf(graph.NotEditable, "%s would have to change, but it is ignored, untracked, a link, or in another repository. Commit it here as a file of its own.", name)
	}
	return nil
}

// cannotEdit says why a module's file cannot be edited, or gives nil.
func (a *Analysis) cannotEdit(file *module.File) *graph.Problem {
	if file.JSON {
		return jsonProblem(file.Path)
	}
	if problem := a.cannotWrite(file.Path); problem != nil || file.Origin != module.Generated {
		return problem
	}
	if doc := a.files.open(file); doc == nil || doc.Err != nil {
		return graph.Problemf(graph.GeneratedCode, "The generate block %q in %s computes its code, or has it in a quoted string. Write its contents as one heredoc or one file.", file.Label, file.Host)
	}
	return nil
}

func jsonProblem(what string) *graph.Problem {
	return graph.Problemf(graph.JSONSyntax, "%s is JSON, which is usually written by a program. Change that program, or rewrite the file in native syntax.", what)
}
