package split

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
)

// needsNoProvider reports whether only the other half uses a provider. A module that cannot be read may use any, and
// the root's constraint then chooses the version.
func (w *writer) needsNoProvider(s side, name string) bool {
	uses := func(s side) bool {
		return slices.ContainsFunc(w.partsOf(s), func(p *part) bool { return p.usesProvider(name) })
	}
	mayUse := slices.ContainsFunc(w.partsOf(s), func(p *part) bool { return p.unread })
	return uses(s.other()) && !uses(s) && !mayUse
}

// pruneRequirements removes the required providers that a half does without.
func (w *writer) pruneRequirements(doc *edit.Doc, s side) {
	for _, terraform := range syntax.Blocks(doc.Body(), "terraform") {
		for _, required := range syntax.Blocks(terraform.Body, "required_providers") {
			idle := slices.DeleteFunc(syntax.Attributes(required.Body), func(entry *hclsyntax.Attribute) bool {
				return !w.needsNoProvider(s, entry.Name)
			})
			switch {
			case len(idle) < len(required.Body.Attributes):
				for _, entry := range idle {
					doc.Remove(entry.SrcRange)
				}
			case len(terraform.Body.Attributes)+len(terraform.Body.Blocks) > 1:
				doc.Remove(required.Range())
			default:
				doc.Remove(terraform.Range())
				doc.DropIfEmpty = true
			}
		}
	}
}

// pruneLockFiles removes the providers that init would, since -lockfile=readonly refuses a file that has too many.
func (w *writer) pruneLockFiles(s side) {
	dirs := []string{w.options.dir(s)}
	if !w.inPlace() && w.earlier == nil {
		dirs = append(dirs, w.modules[s])
	}
	for _, dir := range dirs {
		name := path.Join(dir, workcopy.LockFile)
		if w.now.Tree.Lstat(name) != tree.File || !w.now.Tree.Tracked(name) {
			continue
		}
		doc := w.draft.File(name)
		for _, locked := range doc.Blocks("provider") {
			if w.needsNoProvider(s, w.localName(path.Base(syntax.Label(locked)))) {
				doc.Remove(locked.Range())
			}
		}
	}
}
