package convert

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// The comments that start the tables of terraform-docs: its own, and that of the hook in pre-commit-terraform.
const (
	docsMarker     = "BEGIN_TF_DOCS"
	docsHookMarker = "BEGINNING OF PRE-COMMIT-TERRAFORM DOCS HOOK"
)

// staleDocs names the files whose generated tables a plan leaves behind their modules, and how to refresh each.
func staleDocs(before, after *graph.Graph) diag.List {
	var files, commands []string
	for _, dir := range slices.Sorted(maps.Keys(after.Modules)) {
		was, now := before.Modules[dir], after.Modules[dir]
		if was == nil || was == now || source.Mounted(dir) {
			continue
		}
		for _, entry := range after.Tree.List(dir) {
			name := path.Join(dir, entry.Name)
			if command := refreshCommand(after.Tree, name); command != "" && !slices.Equal(tables(was), tables(now)) {
				files, commands = append(files, name), union(commands, []string{command})
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	return diag.List{diag.Warnf("stale-docs", "Tables of terraform-docs are out of date",
		"These files describe modules that change:\n  %s\nRefresh them from the repository's root:\n  %s",
		strings.Join(files, "\n  "), strings.Join(commands, "\n  ")).With(diag.Note)}
}

// tables lists what terraform-docs shows of a module, of all that a conversion can change.
func tables(m *module.Module) []string {
	rows := slices.Concat(slices.Collect(maps.Keys(m.Resources())), slices.Collect(maps.Keys(m.Outputs())))
	for _, lookup := range m.Lookups {
		rows = append(rows, "lookup "+lookup.Name)
	}
	for _, call := range m.Calls {
		rows = append(rows, call.Name+" "+call.Source("source"))
	}
	for name, v := range m.Variables() {
		rows = append(rows, strings.Join([]string{name, v.Source("type"), v.Source("default"), v.Source("description")}, " "))
	}
	slices.Sort(rows)
	return rows
}

// refreshCommand gives the command that writes a file's tables, or "" where it has none.
func refreshCommand(files *tree.Tree, name string) string {
	format := map[string]string{".md": "markdown", ".adoc": "asciidoc"}[strings.ToLower(path.Ext(name))]
	if format == "" {
		return ""
	}
	// A file that cannot be read shows no tables.
	text, _ := files.Read(name)
	dir, base := path.Dir(name), path.Base(name)
	switch config := docsConfig(files, dir); {
	case bytes.Contains(text, []byte(docsHookMarker)):
		return "pre-commit run terraform_docs --all-files"
	case !bytes.Contains(text, []byte(docsMarker)):
		return ""
	case config != "":
		return words.Command("terraform-docs", "--config", config, "--output-file", base, dir)
	}
	return words.Command("terraform-docs", format, "table", "--output-file", base, dir)
}

// docsConfig finds the nearest settings of terraform-docs, or gives "".
func docsConfig(files *tree.Tree, dir string) string {
	for ; ; dir = path.Dir(dir) {
		for _, name := range []string{".terraform-docs.yml", ".terraform-docs.yaml", ".config/.terraform-docs.yml"} {
			if files.Stat(path.Join(dir, name)) == tree.File {
				return path.Join(dir, name)
			}
		}
		if dir == "." || dir == path.Dir(dir) {
			return ""
		}
	}
}
