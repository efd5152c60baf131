package rewrite

import (
	"context"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/pkg/graph"
)

// Adoption holds the flags of `tfrewire adopt`.
type Adoption struct {
	// Only holds globs of roots, or of their units.
	Only []string
}

// Adopted is a unit that is made of the plain root in Root.
type Adopted struct{ Dir, Root string }

// LeftRoot is a plain root that is not adopted.
type LeftRoot struct {
	// Reason is one of the codes in docs/adopt.md, and Detail gives the cause and the remedy.
	Root, Reason, Detail string
	File                 string
	// Line is 0 for a whole file.
	Line int
	// Config holds the lines of .tfrewire.hcl that would settle it, or "".
	Config string
}

// AdoptContext plans to give plain roots a terragrunt.hcl. A root that cannot have one is no error, and is among the
// result's Left.
func AdoptContext(ctx context.Context, g *graph.Graph, adoption Adoption) (*Result, error) {
	options := workspace.AdoptOptions{Only: adoption.Only}
	w := (*workspace.Workspace)(g)
	planned, err := w.Adopt(ctx, options)
	if err != nil {
		return nil, workspace.Itemise(err)
	}
	again := func(ctx context.Context, w *workspace.Workspace, _ workspace.WriteOptions) (workspace.Change, error) {
		planned, err := w.Adopt(ctx, options)
		return planned.Change, err
	}
	result := newResult(w, again, planned.Change)
	result.Diagnostics = planned.Diagnostics
	result.Adopted, result.Left = adoptedUnits(planned.Units), leftRoots(planned.Left)
	return result, nil
}

func adoptedUnits(units []workspace.AdoptedUnit) []Adopted {
	var all []Adopted
	for _, u := range units {
		all = append(all, Adopted{Dir: u.Dir, Root: u.Root})
	}
	return all
}

func leftRoots(roots []workspace.LeftRoot) []LeftRoot {
	var all []LeftRoot
	for _, left := range roots {
		all = append(all, LeftRoot{
			Root:   left.Root,
			Reason: string(left.Reason),
			Detail: left.Detail,
			File:   left.File,
			Line:   left.Line,
			Config: left.Config,
		})
	}
	return all
}
