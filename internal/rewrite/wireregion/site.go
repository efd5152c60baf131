package wireregion

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
)

// siteKind is what sort of edit a site is.
type siteKind uint8

const (
	// expression replaces an expression of a Terragrunt file.
	expression siteKind = iota
	// templateText replaces the region's name in the text of a template.
	templateText
	// input sets a variable in a file's inputs, over whatever they say.
	input
	// flag sets a variable by -var, which no var file can override.
	flag
	// varFileLine removes a variable from a var file.
	varFileLine
	// code has an expression of Terraform code read a variable.
	code
	// fixed replaces an expression that follows the directory, and must not, with old.
	fixed
)

// site is one edit. Units that need the same edit give equal sites.
type site struct {
	kind siteKind
	// file has its links resolved. start and end are the bytes that are replaced, if any are.
	file       string
	start, end int
	// variable is the one that is set, removed or read. It is empty for a provider's argument in a template.
	variable string
	form     form
	// old is source that gives what the site says today, or "" where it says nothing.
	old string

	// For code, name is what holds the expression, and declares says that the variable is a new one.
	name     compare.Name
	declares bool
}

// way is the sites that together make a carrier follow.
type way []site

func (st site) span() hcl.Range {
	return hcl.Range{Filename: st.file, Start: hcl.Pos{Byte: st.start}, End: hcl.Pos{Byte: st.end}}
}

func (s *survey) expressionSite(in *unit.Config, expr hclsyntax.Expression, f form) site {
	where := syntax.Bare(expr).Range()
	return site{
		kind: expression, file: s.resolved(in.File.Path), start: where.Start.Byte, end: where.End.Byte,
		form: f, old: in.File.Text(where),
	}
}

// form is how a value is made of the region. The zero form is the region itself.
type form struct {
	// suffix makes a zone of it.
	suffix string
	// display is another spelling of the one region that is called exact, as "West Europe" is of westeurope.
	display, exact string
	// env is an environment variable that overrides it.
	env string
}

// formOf gives the form of a value that names a home's region.
func formOf(value string, h *home) form {
	if suffix, starts := strings.CutPrefix(value, h.value); starts {
		return form{suffix: suffix}
	}
	// The spelling may be part of a name or a tag, so it must stay.
	return form{display: value, exact: h.value}
}

func (f form) isPlain() bool { return f == form{} }

// spell gives the source of the value, from that of the region.
func (f form) spell(region string) string {
	source := region
	switch {
	case f.suffix != "":
		source = `"${` + region + `}` + f.suffix + `"`
	case f.display != "":
		source = fmt.Sprintf("%s == %s ? %s : %s", region, spell.Quote(f.exact), spell.Quote(f.display), region)
	}
	if f.env != "" {
		return fmt.Sprintf("get_env(%s, %s)", spell.Quote(f.env), source)
	}
	return source
}
