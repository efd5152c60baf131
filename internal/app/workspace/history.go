package workspace

import (
	"context"
	"sync"

	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// history reads the files that once declared lookups, when first asked. Where git has no history to give, as in a
// shallow clone, there are none, and whatever needed them says so.
func (w *Workspace) history(ctx context.Context) func() []convert.FormerFile {
	return sync.OnceValue(func() []convert.FormerFile {
		if !w.checkout.InGit() {
			return nil
		}
		found, err := w.checkout.Repo().Formerly(ctx, `"`+module.RemoteState+`"`, "*.tf", "*.tofu")
		if err != nil {
			return nil
		}
		files := make([]convert.FormerFile, len(found))
		for i, file := range found {
			files[i] = convert.FormerFile(file)
		}
		return files
	})
}
