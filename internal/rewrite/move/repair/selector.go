package repair

import (
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// The selectors: expressions that can tell a shared file's units apart.
const (
	fromInclude  = "path_relative_to_include()"
	fromRoot     = "get_path_from_repo_root()"
	originalUnit = `trimprefix(get_original_terragrunt_dir(), "${get_repo_root()}/")`
)

// Selectors lists them, the plainest first.
var Selectors = []string{fromInclude, fromRoot, originalUnit}

// selectorOf gives the first selector whose value after the move differs for each unit that sees the file, and
// those values. It gives "" if there is none.
func selectorOf(f *file) (string, map[*view]string) {
	selectors := []string{fromInclude}
	if inGit(f.move) {
		selectors = append(selectors, fromRoot, originalUnit)
	}
	for _, selector := range selectors {
		if keys, ok := keysOf(f, selector); ok {
			return selector, keys
		}
	}
	return "", nil
}

func keysOf(f *file, selector string) (map[*view]string, bool) {
	expr, _ := syntax.ParseExpression(f.Path, []byte(selector))
	keys, owners := map[*view]string{}, map[string]string{}
	for _, v := range f.viewers {
		if v.config == nil {
			return nil, false
		}
		key := eval.Text(v.after(expr))
		// Under read_terragrunt_config("../vpc/terragrunt.hcl"), only one selector still gives the reader's path.
		subject := v.dir
		if selector == originalUnit {
			subject = v.unit.Dir
		}
		owner, taken := owners[key]
		if key == "." || !eval.KnownText(key) || taken && owner != subject || v.graph.Unit(subject) == nil {
			return nil, false
		}
		keys[v.view] = key
		owners[key] = subject
	}
	return keys, true
}
