package compare

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// reads compares the files that a module reads, in a step that moves nothing. The step may have rewritten code that
// a module also takes as data:
//
//	triggers_replace = filemd5("${path.module}/main.tf")
func (in *instance) reads() {
	for _, file := range in.was.Module.Files {
		if !file.MayReadFile() {
			continue
		}
		for _, block := range file.Body().Blocks {
			syntax.Visit(block, func(node hclsyntax.Node) {
				if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && eval.ReadsFile(call.Name) && len(call.Args) > 0 {
					in.read(block, call)
				}
			})
		}
	}
}

func (in *instance) read(block *hclsyntax.Block, call *hclsyntax.FunctionCallExpr) {
	// A template's values may be ones that the step rewrites, so only its text is compared. So is that behind a hash.
	reader, arguments := &hclsyntax.FunctionCallExpr{Name: "filebase64"}, call.Args[:1]
	if call.Name == "fileset" || call.Name == "fileexists" {
		reader, arguments = call, call.Args
	}
	instances, _ := in.was.Expand(repetitionOf(block))
	for _, each := range instances {
		var values []cty.Value
		for _, argument := range arguments {
			values = append(values, in.was.Eval(argument, each))
		}
		if !eval.Known(cty.TupleVal(values)) {
			continue
		}
		was, wasErr := in.was.Function(reader, values)
		now, nowErr := in.now.Function(reader, values)
		if (wasErr == nil) != (nowErr == nil) || wasErr == nil && !was.RawEquals(now) {
			name := in.before.Tree.Join(in.root.was.ModuleDir(), eval.Text(values[0]))
			in.differNamed(OfCode, name, "what "+in.was.Address()+addressOf(block)+" reads from "+name, call.Range())
			return
		}
	}
}
