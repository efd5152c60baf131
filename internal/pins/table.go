package pins

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// Version is the newest format of pins and records that this build reads.
const Version = 1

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

// Wrap makes an expression give the table's entry for the units that have one.
func Wrap(table, selector, original string) string {
	return fmt.Sprintf("lookup(local.%s, %s, %s)", table, selector, original)
}

// Use is one place where a state key reads a table.
type Use struct {
	Table              string
	Call               *hclsyntax.FunctionCallExpr
	Selector, Original hclsyntax.Expression
}

// UseOf recognises what Wrap wrote.
func UseOf(expr hclsyntax.Node) (Use, bool) {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	if !ok || call.Name != "lookup" || len(call.Args) != 3 {
		return Use{}, false
	}
	name, _ := syntax.NameUnder("local", call.Args[0])
	return Use{name, call, call.Args[1], call.Args[2]}, IsTable(name)
}

// Uses lists the places in a file that read a table.
func Uses(file *syntax.File) []Use {
	if !strings.Contains(string(file.Src), tablePrefix) {
		return nil
	}
	var uses []Use
	for _, ref := range file.RefsTo("local") {
		if use, ok := UseOf(ref.Parents[len(ref.Parents)-1]); ok && use.Call.Args[0] == ref.Expr {
			uses = append(uses, use)
		}
	}
	return uses
}

// table finds a table's attribute, and the block that holds it.
func table(file *syntax.File, name string) (*hclsyntax.Block, *hclsyntax.Attribute, *hclsyntax.ObjectConsExpr) {
	for _, block := range file.Blocks("locals") {
		if attr, ok := block.Body.Attributes[name]; ok {
			if object, ok := attr.Expr.(*hclsyntax.ObjectConsExpr); ok {
				return block, attr, object
			}
		}
	}
	return nil, nil, nil
}

// Add writes entries, which map a selector's value to the source of the old value, into tables by name.
func Add(doc *edit.Doc, tables map[string]map[string]string) {
	var fresh []string
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(tables[name])) {
			lines = append(lines, edit.Quote(key)+" = "+tables[name][key])
		}
		if _, _, object := table(doc.File, name); object != nil {
			doc.AddEntries(object, strings.Join(lines, "\n"))
			continue
		}
		fresh = append(fresh, fmt.Sprintf("# tfrewire pins, version %d: these units have moved, and their state has not.\n"+
			"# Only a state key may read this. `tfrewire state move` removes it.\n%s = {\n  %s\n}", Version, name, strings.Join(lines, "\n  ")))
	}
	if len(fresh) > 0 {
		addLocals(doc, string(edit.Format([]byte(strings.Join(fresh, "\n\n")))))
	}
}

// addLocals uses the file's locals block if it has one, since Terragrunt allows no second.
func addLocals(doc *edit.Doc, text string) {
	blocks := syntax.Blocks(doc.Body(), "locals")
	if len(blocks) == 0 {
		doc.Append("locals {\n" + text + "\n}")
		return
	}
	last := syntax.LastAttribute(blocks[0].Body)
	if last != nil {
		text = "\n" + text
	}
	doc.AddAttribute(blocks[0], last, text)
}

// Override is the content of an OverrideFile. The paths start from the unit, and workspaces may be empty.
func Override(state, workspaces string) string {
	settings := "path = " + edit.Quote(state)
	if workspaces != "" {
		settings += "\nworkspace_dir = " + edit.Quote(workspaces)
	}
	return string(edit.Format(fmt.Appendf(nil, "# tfrewire pins, version %d: this unit has moved, and its state has not.\n"+
		"# `tfrewire state move` removes this file.\nterraform {\nbackend \"local\" {\n%s\n}\n}\n", Version, settings)))
}

func checkVersion(name string, src []byte) error {
	for _, match := range stamp.FindAllSubmatch(src, -1) {
		if version, err := strconv.Atoi(string(match[1])); err != nil || version > Version {
			return diag.Errorf("pins", "The pins are newer than this tfrewire",
				"They have version %s, and this build reads %d. Upgrade tfrewire.", match[1], Version).In(name, 0)
		}
	}
	return nil
}
