package deliver

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// ignoredAmong gives both paths of each copy whose original git ignores.
func (d *delivery) ignoredAmong(copies []inplace.Copy) (names []string) {
	for _, c := range copies {
		if d.Tree.Ignored(c.From) {
			names = append(names, c.From, c.To)
		}
	}
	return names
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// keepIgnored stops a move from offering a secret to the next `git add`: a pattern may name the old
// path only, or sit in a .gitignore that has moved away from the original.
func keepIgnored(ctx context.Context, p git.Place, names []string) diag.List {
	ignored := p.WouldIgnore(ctx, names)
	slices.Sort(ignored)
	exposed := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(ignored, name)
		return found
	})
	if len(exposed) == 0 {
		return nil
	}
	done := "They were added to .git/info/exclude, which protects this clone only."
	if err := exclude(p, exposed); err != nil {
		done = "Take care not to commit them: " + err.Error() + "."
	}
	return diag.List{diag.Warnf("no-longer-ignored", "No .gitignore covers these files after the move",
		"%s\n%s Add them to a .gitignore.", git.Listed(exposed), done)}
}

func exclude(p git.Place, names []string) error {
	text := "\n# Added by tfrewire: ignored files whose directory moved.\n"
	for _, name := range names {
		text += "/" + patternEscaper.Replace(name) + "\n"
	}
	dir := filepath.Join(p.CommonDir, "info")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, "exclude"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
