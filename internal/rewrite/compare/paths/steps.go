package paths

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// carriers are the operations whose result holds the texts of their operands whole, so that a path stays a path.
// Any other may take a path apart, and then gives something else after a move:
//
//	trimprefix(get_terragrunt_dir(), "${local.top}/")
var carriers = []string{
	"if", "for", "splat", "index", "element", "entry", "each.value", "deep", "var", "null", "try", "lookup",
	"merge", "concat", "coalesce", "coalescelist", "compact", "distinct", "flatten", "values", "zipmap", "slice",
	"reverse", "sort", "one", "chunklist", "setunion", "setproduct", "tolist", "toset", "tomap", "tostring",
	"sensitive", "nonsensitive", "format", "formatlist", "join", "indent", "chomp", "trimspace", "abspath",
	"pathexpand", "jsonencode", "jsondecode", "yamlencode", "yamldecode", "templatestring",
}

// counters are the operations that look at the shape of a collection, and not at the texts in it.
var counters = []string{"key", "each.key", "count.index", "keys", "length", "can"}

// readsPath reports whether a function gives what lies at the path in its first argument.
func readsPath(name string) bool {
	return eval.ReadsFile(name) ||
		slices.Contains([]string{"read_terragrunt_config", "read_tfvars_file", "sops_decrypt_file"}, name)
}

// sameStep compares two unknowns by how they are worked out.
func (c Matcher) sameStep(was, now eval.Step) bool {
	if was.Operation != now.Operation || len(was.Operands) != len(now.Operands) {
		return false
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(was.Operation, "maybe "), " ")
	name = strings.TrimSuffix(name, "...")
	carries := slices.Contains(carriers, name) || readsPath(name) || strings.HasPrefix(name, "module.")
	for i, operand := range was.Operands {
		inner := c.as(Exact)
		switch {
		case i == 0 && readsPath(name), slices.Contains(counters, name), comparesWithNull(was):
			inner = c.as(Text)
		case carries:
			inner = c.carried()
		}
		if !inner.Same(operand, now.Operands[i]) && (i > 0 || !c.sameFile(was, now)) {
			return false
		}
	}
	return true
}

// sameFile reports whether two steps read one file, also by a path that starts with an unknown.
func (c Matcher) sameFile(was, now eval.Step) bool {
	return readsPath(was.Operation) && c.as(Path).Same(was.Operands[0], now.Operands[0])
}

// comparesWithNull reports whether a step only asks if a value is set, as in local.script != null.
func comparesWithNull(step eval.Step) bool {
	if step.Operation != "==" && step.Operation != "!=" {
		return false
	}
	return slices.ContainsFunc(step.Operands, func(operand cty.Value) bool {
		text, isText := eval.String(operand)
		return operand.IsNull() || isText && text == ""
	})
}

// as gives the matcher of an operand, whose relative paths start where the value's do.
func (c Matcher) as(kind Kind) Matcher {
	c.Kind, c.Stay, c.region = kind, false, ""
	return c
}

// carried matches an operand that becomes part of the value.
func (c Matcher) carried() Matcher {
	switch {
	case c.Kind == Exact || c.Stay:
		return c.as(Exact)
	case c.IsPath():
		return c.as(Text)
	}
	return c
}
