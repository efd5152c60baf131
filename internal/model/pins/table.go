package pins

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Version is the format of a table in the locals, and of an override file. InlineVersion is that of a table in the
// key itself, and the newest that this build reads.
const (
	Version       = 1
	InlineVersion = 2
)

// OverrideFile pins the local state of a unit whose backend Terragrunt does not set.
const OverrideFile = "tfrewire_pin_override.tf"

const tablePrefix = "pinned_state"

var (
	tableName = regexp.MustCompile(`^` + tablePrefix + `(_\d+)?$`)
	stamp     = regexp.MustCompile(`# tfrewire pins, version (\d+)`)
)

// IsTable reports whether a local of this name holds pins.
func IsTable(name string) bool { return tableName.MatchString(name) }

// TableName gives the name of a file's n-th table, counting from 1.
func TableName(n int) string {
	if n == 1 {
		return tablePrefix
	}
	return tablePrefix + "_" + strconv.Itoa(n)
}

// Use is one place where a state key reads a table.
type Use struct {
	Table              string
	Call               *hclsyntax.FunctionCallExpr
	Selector, Original hclsyntax.Expression
	// Inline is the table, where the key holds it and no local does.
	Inline *hclsyntax.ObjectConsExpr
}

// UseOf recognises a read of a table.
func UseOf(expr hclsyntax.Node) (Use, bool) {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	if !ok || call.Name != "lookup" || len(call.Args) != 3 {
		return Use{}, false
	}
	use := Use{Call: call, Selector: call.Args[1], Original: call.Args[2]}
	use.Table, _ = syntax.NameUnder("local", call.Args[0])
	// lookup({ pinned_state = { "stage/web" = "stage/app" } }.pinned_state, SELECTOR, ORIGINAL)
	if picked, ok := call.Args[0].(*hclsyntax.RelativeTraversalExpr); ok && len(picked.Traversal) == 1 {
		name := syntax.StepName(picked.Traversal[0])
		if item := syntax.Entry(picked.Source, name); item != nil {
			use.Table = name
			use.Inline, _ = item.ValueExpr.(*hclsyntax.ObjectConsExpr)
		}
	}
	return use, IsTable(use.Table)
}

// Uses lists the places in a file that read a table.
func Uses(file *syntax.File) []Use {
	if !strings.Contains(string(file.Src), tablePrefix) {
		return nil
	}
	var uses []Use
	syntax.Visit(file.Body(), func(node hclsyntax.Node) {
		if use, ok := UseOf(node); ok {
			uses = append(uses, use)
		}
	})
	slices.SortFunc(uses, func(a, b Use) int { return a.Call.NameRange.Start.Byte - b.Call.NameRange.Start.Byte })
	return uses
}

// Table finds a table's attribute, and the block that holds it. An inline table has neither.
func Table(file *syntax.File, name string) (*hclsyntax.Block, *hclsyntax.Attribute, *hclsyntax.ObjectConsExpr) {
	for _, block := range file.Blocks("locals") {
		if attr, ok := block.Body.Attributes[name]; ok {
			if object, ok := attr.Expr.(*hclsyntax.ObjectConsExpr); ok {
				return block, attr, object
			}
		}
	}
	for _, use := range Uses(file) {
		if use.Table == name && use.Inline != nil {
			return nil, nil, use.Inline
		}
	}
	return nil, nil, nil
}

func checkVersion(name string, src []byte) error {
	for _, match := range stamp.FindAllSubmatch(src, -1) {
		if version, err := strconv.Atoi(string(match[1])); err != nil || version > InlineVersion {
			return diag.Errorf("pins", "The pins are newer than this tfrewire",
				"They have version %s, and this build reads %d. Upgrade tfrewire.", match[1], InlineVersion).In(name, 0)
		}
	}
	return nil
}
