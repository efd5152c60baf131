package repath

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
)

// kind is what must hold of an expression's value.
type kind uint8

const (
	// free values may change. Only the files that they read must be the same.
	free kind = iota
	// text must stay, apart from the paths inside it.
	text
	// onePath must lead to the same place.
	onePath
	// exact must stay, paths and all.
	exact
)

// base is where a relative path starts.
type base uint8

const (
	noBase base = iota
	unitDir
	fileDir
	// workDir is where Terraform runs, and commandDir is that as the author of a command meant it.
	workDir
	commandDir
)

// role is what an expression is for.
type role struct {
	kind kind
	base base
	// strict keeps the spelling of a path, since Terraform may store it.
	strict bool
	// toUnit marks a path that names a unit.
	toUnit bool
	// source marks terraform.source.
	source bool
	// relative marks a path that is put behind a directory, and so may not become absolute.
	relative bool
	// stay marks a path that must lead to the old place.
	stay bool
	// pin marks a state key, and backend a value whose state keys are to be found.
	pin, backend bool
	// settings marks an object whose entries are a backend's own.
	settings bool
	// optional marks a place where a missing file is no error, and settled one that has a fallback for that.
	optional, settled bool
	// input marks a value that a unit could override.
	input bool
	// workingDir is where a hook runs, if it says.
	workingDir hclsyntax.Expression
}

var (
	valueRole   = role{kind: text, strict: true}
	dataRole    = role{kind: text, strict: true, base: workDir}
	commandRole = role{kind: text, base: commandDir}
	pathRole    = role{kind: onePath, base: unitDir}
	unitRole    = role{kind: onePath, base: unitDir, toUnit: true}
	varFileRole = role{kind: onePath, base: commandDir}
)

// as gives the role of an operand, which keeps only what its surroundings decide.
func (r role) as(k kind) role {
	return role{kind: k, optional: r.optional, settled: r.settled, input: r.input, backend: r.backend}
}

// KeySettings are the backend settings that name one state among others. Only they are pinned.
var KeySettings = []string{"key", "prefix", "path", "address", "lock_address", "unlock_address", "name", "schema_name", "table_name", "secret_suffix"}

// field gives the role of one entry of an object.
func (r role) field(name string) role {
	switch {
	case !r.backend:
	case slices.Contains(KeySettings, name):
		r.pin = true
	case name == "generate" || r.settings && name != "config" && name != "workspaces":
		r.backend = false
	}
	return r
}

func (v viewer) matcher(r role) Matcher {
	c := Matcher{move: v.move, whole: r.kind == onePath, exact: r.kind == exact, strict: r.strict, source: r.source, stay: r.stay || r.pin}
	switch {
	case r.toUnit:
		c.base, c.region = fixed(v.dir), v.move.Unit(v.dir).region
	case r.workingDir != nil:
		c = v.move.Command(v.unit, eval.Text(v.before(r.workingDir)))
	case r.pin && v.unit.Backend.Type == "local" && r.kind == text:
		c.base, c.strict = fixed(v.unit.Dir), false
	case r.base == unitDir:
		c.base = fixed(v.dir)
	case r.base == fileDir:
		c.base = fixed(v.fileDir)
	case r.base != noBase:
		c.base = v.move.workDir(v.unit, r.base == commandDir)
	}
	return c
}

// attributeRole gives the role of an attribute of a Terragrunt file, by the type of the block that holds it.
func attributeRole(block, name string) role {
	switch block + "." + name {
	case "terraform.source":
		return role{kind: onePath, base: unitDir, source: true}
	case "include.path", ".download_dir", "engine.source":
		return pathRole
	case "dependency.config_path", "dependencies.paths":
		return unitRole
	case "extra_arguments.required_var_files":
		return varFileRole
	case "extra_arguments.optional_var_files":
		return role{kind: onePath, base: commandDir, optional: true}
	case "extra_arguments.arguments", "extra_arguments.env_vars", ".terraform_binary":
		return commandRole
	case ".inputs":
		return role{kind: text, strict: true, base: workDir, input: true}
	case "generate.contents", ".generate":
		return dataRole
	case "remote_state.config", ".remote_state":
		return role{kind: text, backend: true, settings: true}
	}
	if strings.HasSuffix(block, "_hook") && (name == "execute" || name == "working_dir") {
		return commandRole
	}
	return valueRole
}

// Attribute matches the values of an attribute of a Terragrunt file, by the type of the block that holds it.
func (m *Move) Attribute(u *graph.Unit, block, name string) Matcher {
	return viewer{view: &view{repairer: &repairer{move: m}, unit: u, dir: u.Dir}}.matcher(attributeRole(block, name))
}

// Command matches the words of a hook that runs in a directory of its own choice.
func (m *Move) Command(u *graph.Unit, workingDir string) Matcher {
	return Matcher{move: m, base: fixed(m.Before.Join(u.Dir, workingDir)), bare: true}
}

// WorkingDir gives the directory that a hook chooses for an attribute that is its command, or nil.
func WorkingDir(block *hclsyntax.Body, attr *hclsyntax.Attribute) hclsyntax.Expression {
	if dir, ok := block.Attributes["working_dir"]; ok && attr.Name == "execute" {
		return dir.Expr
	}
	return nil
}

// argumentRole gives the role of an argument that a function takes as a path or a command.
func argumentRole(call *hclsyntax.FunctionCallExpr, i int, outer role) (role, bool) {
	r := outer.as(onePath)
	r.input, r.backend = false, false
	switch {
	case call.Name == "run_cmd":
		r.kind, r.base, r.optional = text, unitDir, false
	case i > 0:
		return r, false
	case call.Name == "read_terragrunt_config":
		r.base, r.optional = unitDir, r.optional || len(call.Args) > 1
	case call.Name == "read_tfvars_file" || call.Name == "sops_decrypt_file":
		r.base = unitDir
	case call.Name == "abspath":
		r.base, r.optional, r.pin, r.stay = fileDir, false, outer.pin, outer.stay
	case eval.ReadsFile(call.Name):
		r.base, r.optional = fileDir, call.Name != "fileset" && (r.optional || call.Name == "fileexists")
	default:
		return r, false
	}
	return r, true
}

// passesOn reports whether a function's result is made of its arguments as they are, so that they share its role.
func passesOn(name string) bool {
	return slices.Contains([]string{"try", "coalesce", "coalescelist", "concat", "merge", "flatten", "compact", "distinct",
		"tolist", "toset", "tomap", "tostring", "sensitive", "mark_as_read", "jsonencode", "yamlencode"}, name)
}
