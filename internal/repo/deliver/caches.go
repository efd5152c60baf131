package deliver

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// staleCaches gives the command that clears the directories which the renames have left holding only caches.
func staleCaches(root string, changes []FileChange) diag.List {
	var dirs []string
	stale := map[string]bool{}
	for _, change := range changes {
		for dir := path.Dir(change.From); dir != "."; dir = path.Dir(dir) {
			if _, seen := stale[dir]; seen {
				break
			}
			stale[dir] = holdsOnlyCaches(filepath.Join(root, dir))
			dirs = append(dirs, dir)
		}
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !stale[dir] || stale[path.Dir(dir)] })
	if len(dirs) == 0 {
		return nil
	}
	slices.Sort(dirs)
	return diag.List{diag.Warnf("stale-caches", "Some old directories hold only caches",
		"To clear them, from the repository's root:\n\n  %s",
		words.Command(append([]string{"rm", "-rf", "--"}, dirs...)...)).With(diag.Note)}
}

func holdsOnlyCaches(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		isCache := tree.IsCache(entry.Name())
		return !entry.IsDir() || !isCache && !holdsOnlyCaches(filepath.Join(dir, entry.Name()))
	})
}
