package repair

import (
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// role is what an expression is for.
type role struct {
	paths.Rule
	// relative marks a path that is put behind a directory, and so may not become absolute.
	relative bool
	// pin marks a state key, and backend a value whose state keys are to be found.
	pin, backend bool
	// settings marks an object whose entries are a backend's own.
	settings bool
	// optional marks a place where a missing file is no error, and hasFallback one that has a fallback for that.
	optional, hasFallback bool
	// input marks a value that a unit could override.
	input bool
	// unneeded marks a part of a local that may change, since nothing that reads it would. Only its reads are repaired.
	unneeded bool
	// workingDir is where a hook runs, if it says.
	workingDir hclsyntax.Expression
}

var (
	dataRole  = role{Rule: paths.DataRule}
	exactRole = role{Rule: paths.Rule{Kind: paths.Exact}}
	// localStateRole is that of a relative path to a local state, which does not move with its unit.
	localStateRole = role{Rule: paths.Rule{Kind: paths.Path, Base: paths.UnitDir, Stay: true}}
)

func pathRole(base paths.Base) role { return role{Rule: paths.Rule{Kind: paths.Path, Base: base}} }

// as gives the role of an operand, which keeps only what its surroundings decide.
func (r role) as(kind paths.Kind) role {
	unneeded := r.unneeded && r.Kind == paths.Free
	if unneeded && kind != paths.Path {
		kind = paths.Free
	}
	return role{
		Rule:     paths.Rule{Kind: kind},
		unneeded: unneeded,
		optional: r.optional, hasFallback: r.hasFallback, input: r.input, backend: r.backend,
	}
}

// namesPlaces reports whether a value is a path, a command, or the settings of a backend.
func (r role) namesPlaces() bool { return r.IsPath() || r.backend || r.Base == paths.CommandDir }

// field gives the role of one entry of an object.
func (r role) field(name string) role {
	switch {
	case !r.backend:
	case slices.Contains(paths.KeySettings, name):
		r.pin = true
	case name == "generate" || r.settings && name != "config" && name != "workspaces":
		// bucket = "states-${basename(get_terragrunt_dir())}" is no key, and keeps its value for good.
		r.backend = false
	}
	return r
}

func (v viewer) matcher(r role) speller {
	rule := r.Rule
	rule.Stay = r.Stay || r.pin
	place := paths.Place{Unit: v.unit, Dir: v.dir, FileDir: v.fileDir}
	switch {
	case r.workingDir != nil:
		return speller{v.move.Command(v.unit, eval.Text(v.before(r.workingDir))), v.move}
	case r.pin && v.unit.Backend.Type == "local" && (r.Kind == paths.Text || r.Kind == paths.Data):
		// The key of a local state is a path from the unit.
		rule.Kind, rule.Base = paths.Text, paths.UnitDir
		place.Dir = v.unit.Dir
	}
	return speller{v.move.Matcher(rule, place), v.move}
}

// roleIn gives the role of an attribute of any file.
func roleIn(f *file, attr attribute) role {
	if f.viewers[0].config == nil {
		return moduleRole(attr)
	}
	r := attributeRole(attr.block, attr.Name)
	r.workingDir = paths.WorkingDir(attr.body, attr.Name)
	if _, renders := attr.Expr.(*hclsyntax.FunctionCallExpr); renders && r == dataRole {
		// contents = templatefile("backend.tftpl", { key = path_relative_to_include() })
		r.backend = slices.ContainsFunc(f.viewers, func(v viewer) bool { return v.generatesBackend(attr.Expr) })
	}
	return r
}

// attributeRole gives the role of an attribute of a Terragrunt file, by the type of the block that holds it.
func attributeRole(block, name string) role {
	r := role{Rule: paths.RuleOf(block, name)}
	switch block + "." + name {
	case "extra_arguments.optional_var_files":
		r.optional = true
	case ".inputs":
		r.input = true
	case "remote_state.config", ".remote_state":
		r.backend, r.settings = true, true
	}
	return r
}

// argumentRole gives the role of an argument that a function takes as a path or a command.
func argumentRole(call *hclsyntax.FunctionCallExpr, i int, outer role) (role, bool) {
	r := outer.as(paths.Path)
	r.input, r.backend = false, false
	switch {
	case call.Name == "run_cmd":
		r.Kind, r.Base, r.optional = paths.Text, paths.UnitDir, false
	case i > 0:
		return r, false
	case call.Name == "read_terragrunt_config":
		// A second argument is the default for a missing file.
		r.Base, r.optional = paths.UnitDir, r.optional || len(call.Args) > 1
	case call.Name == "read_tfvars_file" || call.Name == "sops_decrypt_file":
		r.Base = paths.UnitDir
	case call.Name == "abspath":
		r.Base, r.optional, r.pin, r.Stay = paths.FileDir, false, outer.pin, outer.Stay
	case eval.ReadsFile(call.Name):
		r.Base, r.optional = paths.FileDir, call.Name != "fileset" && (r.optional || call.Name == "fileexists")
	default:
		return r, false
	}
	return r, true
}

// passesOn reports whether a function's result is made of its arguments as they are, so that they share its role.
func passesOn(name string) bool {
	return slices.Contains([]string{
		"try", "coalesce", "coalescelist", "concat", "merge", "flatten",
		"compact", "distinct", "tolist", "toset", "tomap", "tostring", "sensitive", "mark_as_read",
		"jsonencode", "yamlencode",
	}, name)
}

// moduleRole gives the role of an attribute in Terraform's code.
func moduleRole(attr attribute) role {
	switch {
	case attr.block == "backend" && isOutside(attr.Expr):
		// backend "local" { path = "../states/app.tfstate" }
		return localStateRole
	case attr.block == "backend", attr.block == "module" && attr.Name == "source":
		// Package move pins the one and respells the other.
		return role{}
	case attr.Name == "description", attr.Name == "type", attr.Name == "depends_on":
		return role{}
	}
	return dataRole
}

// isOutside reports whether a constant path leaves its directory. A state inside is pinned by an override file.
func isOutside(expr hclsyntax.Expression) bool {
	value, err := eval.Constant(expr)
	return err == nil && tree.Outside(path.Clean(eval.Text(value)))
}

var backendBlock = regexp.MustCompile(`\bbackend\s+"|"backend"\s*:`)

func (v viewer) generatesBackend(contents hclsyntax.Expression) bool {
	return v.move.Moves(v.unit.Dir) && backendBlock.MatchString(eval.Text(v.before(contents)))
}
