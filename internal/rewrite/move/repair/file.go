package repair

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// file is one file under repair, and all who see it.
type file struct {
	code
	move     *paths.Move
	viewers  []viewer
	readOnly bool
	options  Options

	// localRoles holds the roles that locals get from their uses, and locals their repairs.
	localRoles map[string]role
	locals     map[*hclsyntax.Attribute]patches
	tables     pinTables
	// broken are the paths for which no repair holds.
	broken []hcl.Range
	// spared names the accepted values whose repairs were left out.
	spared []string
	// spellings holds the answer of spellingsOfLocals.
	spellings []localsSpelling
}

func newFile(parsed *syntax.File, move *paths.Move, readOnly bool) *file {
	return &file{
		code:       code{parsed},
		move:       move,
		readOnly:   readOnly,
		localRoles: map[string]role{},
		locals:     map[*hclsyntax.Attribute]patches{},
		tables:     pinTables{file: parsed},
	}
}

// isOwn reports whether the file belongs to one unit, and cannot come to serve others.
func (f *file) isOwn() bool {
	v := f.viewers[0]
	return len(f.viewers) == 1 && (v.config == nil || v.config == v.unit.Own)
}

// goal asks that an expression keep its role for all the file's viewers.
func (f *file) goal(r role) goal { return goal{file: f, role: r, viewers: f.viewers} }

// repairs holds the patches of each attribute of a file.
type repairs map[*hclsyntax.Attribute]patches

func (f *file) repair() repairs {
	if f.Err != nil {
		return nil
	}
	all := repairs{}
	for _, attr := range attributes(f.Body(), "") {
		switch {
		case attr.block == "locals":
			all[attr.Attribute] = f.repairLocal(attr.Attribute)
		case f.JSON:
			all[attr.Attribute] = f.withoutAccepted(fixJSON(f, attr.Expr, roleIn(f, attr)))
		default:
			all[attr.Attribute] = f.withoutAccepted(f.goal(roleIn(f, attr)).fix(attr.Expr))
		}
	}
	return all
}

// attribute is one at any depth of a file, with the type and the body of the block that holds it.
type attribute struct {
	*hclsyntax.Attribute
	block string
	body  *hclsyntax.Body
}

func attributes(body *hclsyntax.Body, block string) []attribute {
	var all []attribute
	for _, attr := range syntax.Attributes(body) {
		all = append(all, attribute{attr, block, body})
	}
	for _, nested := range body.Blocks {
		all = append(all, attributes(nested.Body, nested.Type)...)
	}
	return all
}
