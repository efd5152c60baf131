package paths

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// Kind is what must hold of a value.
type Kind uint8

// The kinds of value.
const (
	// Free values may change, as a local may when whatever reads it is judged instead.
	Free Kind = iota
	// Text must stay, apart from the paths inside it, which must lead to the same files.
	Text
	// Data is Text that Terraform may store. A path that still leads to its file must keep its spelling.
	Data
	// Words is Text in which even scripts/lint.sh is a path, as in a hook that sets its working_dir.
	Words
	// Path is one path, which must lead to the same place.
	Path
	// UnitPath is a Path that names a unit.
	UnitPath
	// Source is the Path of terraform.source, whose part before the double slash must lead to the same place too.
	Source
	// Exact must stay, paths and all.
	Exact
)

// Base is where a relative path starts.
type Base uint8

// The bases. With NoBase, only absolute paths are paths.
const (
	NoBase Base = iota
	UnitDir
	// FileDir is the directory of the file that holds the expression.
	FileDir
	// WorkDir is where Terraform runs, and CommandDir is that as the author of a command meant it.
	WorkDir
	CommandDir
)

// Rule is what a value is for.
type Rule struct {
	Kind Kind
	Base Base
	// Stay wants a path to lead to the old place, as that of a local state must.
	Stay bool
}

// IsPath reports whether the whole value is one path.
func (r Rule) IsPath() bool { return r.Kind == Path || r.Kind == UnitPath || r.Kind == Source }

// The rules that several attributes share.
var (
	DataRule    = Rule{Kind: Data, Base: WorkDir}
	commandRule = Rule{Kind: Text, Base: CommandDir}
)

// RuleOf gives the rule of an attribute of a Terragrunt file, by the type of the block that holds it.
// An attribute that it does not know is data in which no relative path may change.
func RuleOf(block, name string) Rule {
	switch block + "." + name {
	case "terraform.source":
		return Rule{Kind: Source, Base: UnitDir}
	case "include.path", ".download_dir", "engine.source":
		return Rule{Kind: Path, Base: UnitDir}
	case "dependency.config_path", "dependencies.paths":
		return Rule{Kind: UnitPath, Base: UnitDir}
	case "extra_arguments.required_var_files", "extra_arguments.optional_var_files":
		return Rule{Kind: Path, Base: CommandDir}
	case "extra_arguments.arguments", "extra_arguments.env_vars", ".terraform_binary":
		return commandRule
	case ".inputs", "generate.contents", ".generate":
		return DataRule
	case "remote_state.config", ".remote_state":
		return Rule{Kind: Text}
	}
	if strings.HasSuffix(block, "_hook") && (name == "execute" || name == "working_dir") {
		return commandRule
	}
	return Rule{Kind: Data}
}

// Place is where an expression is evaluated, before the move.
type Place struct {
	Unit *graph.Unit
	// Dir is where Terragrunt's paths start. It is another unit's directory in a config that Unit only reads.
	Dir string
	// FileDir is where the paths of Terraform's file functions start.
	FileDir string
}

// At is the place of a unit's own settings.
func At(u *graph.Unit) Place { return Place{Unit: u, Dir: u.Dir, FileDir: u.Dir} }

// Matcher applies a rule at a place.
func (m *Move) Matcher(rule Rule, at Place) Matcher {
	c := Matcher{Rule: rule, move: m, at: at}
	switch rule.Base {
	case UnitDir:
		c.base = fixed(at.Dir)
	case FileDir:
		c.base = fixed(at.FileDir)
	case WorkDir, CommandDir:
		c.base = m.workDir(at.Unit, rule.Base)
	case NoBase:
	}
	if rule.Kind == UnitPath {
		c.region = m.regionNear(at.Dir)
	}
	return c
}

// Exact matches only what is unchanged, apart from unknowns that come from the same place.
func (m *Move) Exact() Matcher { return Matcher{Rule: Rule{Kind: Exact}, move: m} }

// text matches text in which only absolute paths are paths.
func (m *Move) text() Matcher { return Matcher{Rule: Rule{Kind: Text}, move: m} }

// Command matches the words of a hook that sets its working_dir.
func (m *Move) Command(u *graph.Unit, workingDir string) Matcher {
	dir := m.Before.Join(u.Dir, workingDir)
	return Matcher{Rule: Rule{Kind: Words}, move: m, base: fixed(dir), at: Place{Unit: u, Dir: u.Dir, FileDir: dir}}
}

// WorkingDir gives the directory that a hook chooses for an attribute that is its command, or nil.
func WorkingDir(block *hclsyntax.Body, name string) hclsyntax.Expression {
	if dir, ok := block.Attributes["working_dir"]; ok && name == "execute" {
		return dir.Expr
	}
	return nil
}

// regionNear gives the region in which a unit would look for a producer of unknown name, or "".
func (m *Move) regionNear(dir string) string {
	switch {
	case m.Hint == nil:
	case m.Moves(dir):
		return m.RegionOf(dir)
	case len(m.Hint.Regions) == 1:
		return m.Hint.Regions[0]
	}
	return ""
}

// baseOf gives the directory that a relative path starts from, and false if the text is no path.
type baseOf func(text string) (dir string, isPath bool)

func fixed(dir string) baseOf {
	return func(string) (string, bool) { return dir, true }
}

// workDir resolves a path from where Terraform runs. For a unit with a source that is deep inside .terragrunt-cache.
func (m *Move) workDir(u *graph.Unit, base Base) baseOf {
	if u.Source.Text == "" {
		return fixed(u.Dir)
	}
	return func(text string) (string, bool) {
		files := m.Before
		leadsFrom := func(dir string) tree.Kind { return files.Stat(files.Join(dir, text)) }
		switch {
		case leadsFrom(CacheDir(u)) == tree.File:
			// "../../../../../common.tfvars" climbs out of the cache and back into the repository.
			return CacheDir(u), true
		case u.Module != nil && leadsFrom(u.Dir) == tree.Missing && leadsFrom(u.Module.Dir) != tree.Missing:
			// "../shared/policy.json" lies beside the module, and is copied with it wherever the unit is.
			return "", false
		}
		// "-var-file=../common.tfvars" was meant to start from the unit. In an input, the same text is just text.
		return u.Dir, base == CommandDir
	}
}

// CacheDir stands for the directory in which Terragrunt runs a unit. It has the right depth, and not the right hashes.
func CacheDir(u *graph.Unit) string {
	return path.Join(u.Dir, tree.TerragruntCache, "unit", "source", source.Parse(u.Source.Text).Subdir)
}

// KeySettings are the backend settings that name one state among others. Only they are pinned.
var KeySettings = []string{
	"key", "prefix", "path", "address", "lock_address", "unlock_address", "name", "schema_name", "table_name",
	"secret_suffix",
}
