package emit

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// AdoptedUnit is the terragrunt.hcl of one run of a plain root. What is empty is left out.
type AdoptedUnit struct {
	Dir string
	// Like is a file whose line endings and indentation it takes.
	Like string
	// Binary is terraform_binary, Source terraform.source, and Include terraform.include_in_copy.
	Binary, Source string
	Include        []string
	// Cache is download_dir, from the unit.
	Cache string
	// Nested are the blocks inside the terraform block, and Items the blocks and attributes below it, as HCL.
	Nested, Items []string
}

// Write makes the file.
func (u AdoptedUnit) Write(d *draft.Draft) {
	items := []string{unit.AdoptionMarker}
	if u.Binary != "" {
		items = append(items, "terraform_binary = "+spell.Quote(u.Binary))
	}
	if u.Cache != "" {
		const why = "# The code reads its own path, in which a cache inside this directory would repeat names.\n"
		items = append(items, why+"download_dir = "+fromUnit(u.Cache))
	}
	var attributes []string
	if u.Source != "" {
		attributes = append(attributes, "source = "+spell.Quote(u.Source))
	}
	if len(u.Include) > 0 {
		attributes = append(attributes, "include_in_copy = "+list(u.Include))
	}
	inside := u.Nested
	if len(attributes) > 0 {
		inside = append([]string{strings.Join(attributes, "\n")}, inside...)
	}
	if len(inside) > 0 {
		items = append(items, block("terraform", strings.Join(inside, "\n\n")))
	}
	items = append(items, u.Items...)
	d.FileLike(path.Join(u.Dir, "terragrunt.hcl"), u.Like).Append(strings.Join(items, "\n\n"))
}

// SetCopy gives a unit's own file a source, unless that is "", and an include_in_copy, unless that is empty.
func SetCopy(d *draft.Draft, u *graph.Unit, source string, include []string) {
	doc := d.File(u.Own.File.Path)
	values := map[string]string{}
	if source != "" {
		values["source"] = spell.Quote(source)
	}
	if len(include) > 0 {
		values["include_in_copy"] = list(include)
	}
	blocks := doc.Blocks("terraform")
	var added []string
	for _, name := range []string{"source", "include_in_copy"} {
		switch value, set := values[name]; {
		case !set:
		case len(blocks) > 0 && blocks[0].Body.Attributes[name] != nil:
			doc.Replace(blocks[0].Body.Attributes[name].Expr.Range(), string(edit.Format([]byte(value))))
		default:
			added = append(added, name+" = "+value)
		}
	}
	switch {
	case len(added) == 0:
	case len(blocks) == 0:
		doc.Append(block("terraform", added...))
	default:
		lines := edit.Format([]byte(strings.Join(added, "\n")))
		doc.AddAttribute(blocks[0], blocks[0].Body.Attributes["source"], string(lines))
	}
}

// list spells texts on one line, or on one line each where that would be long.
func list(texts []string) string {
	const longest = 80
	if line := spell.List(texts); len(line) <= longest {
		return line
	}
	lines := "[\n"
	for _, text := range texts {
		lines += spell.Quote(text) + ",\n"
	}
	return lines + "]"
}

// LocalState is the remote_state block that keeps a local state in the checkout.
type LocalState struct {
	// Path is the state's file and Workspaces, if set, the directory of the workspaces. Both start at the unit.
	Path, Workspaces string
	// Generate names the file that Terragrunt writes the backend block to, where it finds none in the code.
	Generate string
}

// Block spells the block.
func (s LocalState) Block() string {
	config := []string{"path = " + fromUnit(s.Path)}
	if s.Workspaces != "" {
		config = append(config, "workspace_dir = "+fromUnit(s.Workspaces))
	}
	lines := []string{`backend = "local"`, block("config =", config...)}
	if s.Workspaces != "" {
		// A dependency block would otherwise read the default workspace.
		lines = append(lines, "disable_dependency_optimization = true")
	}
	if s.Generate != "" {
		generate := block("generate =", "path = "+spell.Quote(s.Generate), `if_exists = "overwrite_terragrunt"`)
		lines = append(lines, generate)
	}
	return "# Terragrunt runs a copy of the code. The state stays in the checkout.\n" + block("remote_state", lines...)
}

// Placeholder spells the generate block of a file that holds no code.
func Placeholder(name string) string {
	return "# Terragrunt 0.67 refuses a module that has only .tofu files.\n" + block(`generate "placeholder"`,
		"path = "+spell.Quote(name), `if_exists = "overwrite_terragrunt"`, `contents = ""`)
}

// Shield keeps Terragrunt's own files out of a fileset or an archive.
func Shield(d *draft.Draft, shield workcopy.Shield) {
	doc := d.File(shield.File)
	if shield.Call != nil {
		before, after := workcopy.Filter(shield.Iterated)
		doc.Wrap(shield.Call.Range(), before, after)
		return
	}
	entry := spell.Quote(workcopy.OwnFilesGlob)
	attributes := shield.Archive.Body.Attributes
	excludes := attributes["excludes"]
	if excludes == nil {
		doc.AddAttribute(shield.Archive, attributes["source_dir"], "excludes = ["+entry+"]")
		return
	}
	entries, isList := excludes.Expr.(*hclsyntax.TupleConsExpr)
	switch {
	case !isList:
		// The value may be a list, a set or null.
		doc.Wrap(excludes.Expr.Range(), "setunion(coalesce(", ", []), ["+entry+"])")
	case len(entries.Exprs) == 0:
		doc.Wrap(entries.OpenRange, "", entry)
	case entries.Exprs[0].Range().Start.Line == entries.OpenRange.Start.Line:
		doc.Wrap(entries.OpenRange, "", entry+", ")
	default:
		doc.Wrap(entries.OpenRange, "", "\n  "+entry+",")
	}
}
