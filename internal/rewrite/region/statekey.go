package region

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// keySettings name a state among the others of its backend. One that has several prefers the earlier.
var keySettings = []string{"key", "prefix", "path", "name", "schema_name", "secret_suffix"}

// separateStates puts the new region's name into each key that a copy would share with its original.
func separateStates(d *draft.Draft, g *graph.Graph, o *originals) {
	done := map[string]bool{}
	for _, p := range o.pairs {
		if !sharesState(g, p) {
			continue
		}
		site, condition, found := o.editableSetting(g, p, done, keySettings...)
		if !found {
			continue
		}
		part := o.layout.to + site.separator()
		if condition != "" {
			part = fmt.Sprintf(`${%s ? %s : ""}`, condition, spell.Quote(part))
		}
		site.insert(d.File(site.target), part, tree.Rel(o.layout.dirOf(p.from), p.from))
	}
}

// keepBucketRegion has the copies look for the first region's bucket where it is, in a root that says
//
//	config = { bucket = "acme-state", region = local.region_vars.locals.aws_region }
func keepBucketRegion(d *draft.Draft, g *graph.Graph, o *originals) {
	done := map[string]bool{}
	for _, p := range o.pairs {
		original := g.Unit(p.from)
		if !losesBucket(original, g.Unit(p.to)) || !eval.KnownText(bucketRegion(original)) {
			continue
		}
		site, condition, found := o.editableSetting(g, p, done, "region")
		if !found {
			continue
		}
		needsAnother := func(u *graph.Unit) bool {
			reads := slices.Contains(u.Paths(), site.target) || site.target != site.file.Path
			return reads && (u.CallsGetEnv || bucketRegion(u) != bucketRegion(original))
		}
		value := spell.Quote(bucketRegion(original))
		if condition != "" && slices.ContainsFunc(o.graph.Units, needsAnother) {
			value = fmt.Sprintf("%s ? %s : %s", condition, value, site.file.Text(site.where()))
			if site.generated {
				value = `"${` + value + `}"`
			}
		}
		d.File(site.target).Replace(site.where(), value)
	}
}

// editableSetting finds a setting of a copy's backend, unless it is done. Where existing units have the same file, it
// also gives the condition under which an edit must apply.
func (o *originals) editableSetting(
	g *graph.Graph, p pair, done map[string]bool, names ...string,
) (site settingSite, condition string, found bool) {
	site, found = findSetting(g, g.Unit(p.to), names...)
	if !found {
		return site, "", false
	}
	site.target, _ = g.Tree.Resolve(site.file.Path)
	if !emit.MayEdit(g, site.target) {
		return site, "", false
	}
	if isShared := o.graph.Tree.Lstat(site.target) != tree.Missing; isShared {
		if !site.byTerragrunt || site.file.JSON {
			return site, "", false
		}
		condition = o.layout.inNewRegion(site.file.Path, g.Unit(p.to), p)
	}
	identity := fmt.Sprint(site.target, ":", site.where().Start.Byte)
	found = !done[identity]
	done[identity] = true
	return site, condition, found
}

func (s settingSite) separator() string {
	switch s.setting {
	case "name", "secret_suffix":
		return "-"
	case "schema_name":
		return "_"
	}
	return "/"
}

// insert puts a part into the key where a person would: before the unit's name, as in stage/us-west-2/app.tfstate.
func (s settingSite) insert(doc *edit.Doc, part, unitName string) {
	if use, isPinned := pins.UseOf(s.expr); isPinned {
		s.expr = use.Original
	}
	where := s.where()
	text := s.file.Text(where)
	switch {
	case strings.HasPrefix(text, `"`) && (s.file.JSON || isTemplate(s.expr)):
		where.Start.Byte += s.offsetIn(text, unitName)
		where.End = where.Start
		doc.Replace(where, part)
	case s.setting == "path":
		// The path may be absolute.
		doc.Replace(where, fmt.Sprintf(`"${dirname(%s)}/%s${basename(%s)}"`, text, part, text))
	default:
		doc.Wrap(where, `"`+part+"${", `}"`)
	}
}

func isTemplate(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		return true
	}
	return false
}

// offsetIn chooses among the starts of the key's parts. text is a quoted template.
func (s settingSite) offsetIn(text, unitName string) int {
	starts, depth := []int{1}, 0
	for i, c := range text {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == '/' && depth == 0:
			starts = append(starts, i+1)
		}
	}
	for _, start := range starts {
		rest, named := strings.CutPrefix(text[start:], unitName)
		if named && !startsWord(rest) || strings.HasPrefix(text[start:], "${basename(get_terragrunt_dir") {
			return start
		}
	}
	if s.setting == "path" {
		// What comes first may be the repository's root, or "..".
		return starts[len(starts)-1]
	}
	return starts[0]
}
